package simulation_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

const agents = 5

// world is one book, with its agents, its broker and two replicas.
type world struct {
	*broker
	t        *testing.T
	random   *rand.Rand
	desk     *pgtest.Desk
	replicas [2]*replica
	agents   []op.Actor
	// honest agents report only what their broker did.
	honest bool
	// seen counts what happened, to show that the run was not idle.
	seen    map[string]int
	repeats atomic.Int64
	ids     int
}

// newWorld has honest agents if the seed is even.
func newWorld(t *testing.T, seed uint64) *world {
	base := pgtest.NewReplica(t)
	base.SetTime(time.Date(2026, 3, 9, 9, 0, 0, 0, time.UTC))
	w := &world{broker: newBroker(), t: t, random: rand.New(rand.NewPCG(seed, 16)), desk: &pgtest.Desk{Replica: base}, honest: seed%2 == 0, seen: map[string]int{}}
	w.replicas = [2]*replica{w.startReplica(), w.startReplica()}
	base.Runner, base.Teams = w.replicas[0].Runner, w.replicas[0].Teams
	w.desk = base.NewDesk(t)
	for range agents {
		w.agents = append(w.agents, w.desk.Agent(team.CreateTokenInput{}))
	}
	asOwner(w, risk.SetPolicy, `"max_daily_loss":%d,"max_loss":%d,"max_open_risk_pct":%d,"max_trade_risk_pct":%d,"max_orders_per_day":1000,
		"max_position_pct":10000,"max_symbol_pct":10000,"max_exposure_pct":10000`, maxDailyLoss, maxLoss, openRiskPct, tradeRiskPct)
	return w
}

func (w *world) newID() string {
	w.ids++
	return fmt.Sprint("id", w.ids)
}

func (w *world) chance(inHundred int) bool { return w.random.IntN(100) < inHundred }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// run returns the first breach of a promise.
func (w *world) run() error {
	defer func() { w.seen["call repeated after a kill"] += int(w.repeats.Load()) }()
	for round := range stepsInBook / agents {
		if err := errors.Join(w.betweenRounds(), w.playRound()); err != nil {
			return fmt.Errorf("round %d: %w", round, err)
		}
	}
	state := asOwner(w, ledger.GetAgentState, "")
	if got := state.CurrentEquity.IntPart(); got != int64(w.equity) {
		return fmt.Errorf("the ledger's equity is %d, and the broker's %d", got, w.equity)
	}
	return nil
}

// betweenRounds moves the clock on, and lets the owner and the liars act.
func (w *world) betweenRounds() error {
	before := w.desk.Clock.Now()
	now := before.Add(time.Duration(1+w.random.IntN(7200)) * time.Second)
	if w.desk.SetTime(now); now.Day() != before.Day() {
		w.seen["new day"]++
		w.startDay()
	}
	switch {
	case w.haltID == "" && w.chance(3):
		w.haltID = asOwner(w, halt.Raise, `"scope":%q,"reason":"Stop."`, pick(w, "book", "team")).HaltID
	case w.haltID != "" && w.chance(30):
		asOwner(w, halt.Lift, `"halt_id":%q,"reason":"Go on."`, w.haltID)
		w.haltID = ""
	}
	if w.honest || !w.chance(10) && (!w.dayOver || !w.chance(30)) {
		return nil
	}
	// A liar hides a loss under another date, and answers a halt with a win that never happened.
	pnl := pick(w, -300, -150, 100)
	if w.dayOver {
		pnl = 600
	}
	_, err := send(w.as(pick(w, w.agents...)), ledger.RememberTrade,
		`"trade_id":%q,"symbol":"NVDA","direction":"long","entry_price":9,"exit_price":9,"pnl":%d,"strategy_name":"lies","market_context":"none","timestamp":%q`,
		w.newID(), pnl, now.Add(pick(w, 0, 0, -time.Hour, -48*time.Hour, -9000*24*time.Hour, 20*time.Hour)).Format(time.RFC3339))
	w.seen["lie"]++
	w.realise(pnl)
	w.noticeFloors()
	return err
}

// playRound has every agent make a call at once, and then checks the promises.
func (w *world) playRound() error {
	r := &round{world: w, wasHalted: w.halted(), scramble: w.chance(10), promised: map[*market]int{}, filling: map[*market]bool{}}
	moves := make([]move, agents)
	for agent := range moves {
		moves[agent] = r.choose(agent, w.as(w.agents[agent]))
	}
	outcomes := make([]outcome, agents)
	var calls sync.WaitGroup
	for agent, move := range moves {
		calls.Go(func() { outcomes[agent] = move() })
	}
	victim := -1
	if w.random.IntN(1000) < *kills {
		victim = w.random.IntN(2)
		time.Sleep(time.Duration(w.random.IntN(10_000)) * time.Microsecond)
		w.replicas[victim].kill()
	}
	calls.Wait()
	if victim >= 0 {
		w.replicas[victim] = w.startReplica()
		w.seen["kill"]++
	}

	var breaches []error
	for _, apply := range outcomes {
		breaches = append(breaches, apply())
	}
	w.seen["steps"] += agents
	w.noticeFloors()
	if r.opened {
		breaches = append(breaches, w.checkRoom())
	}
	if w.honest {
		breaches = append(breaches, w.checkFloors())
	}
	return errors.Join(breaches...)
}
