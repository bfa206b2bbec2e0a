//go:build linux

package faults

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	symbol   = "XAUUSD"
	strategy = "VolBreakout"
	// cooldownLength is long enough to outlast a fault, and short enough for a run to see many cooldowns.
	cooldownLength = 3 * time.Second
)

var firstTradeAt = time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC)

// desk is a team, with the test's own record of all that the servers have acknowledged to it.
type desk struct {
	owner harness.Person
	agent harness.Agent

	mu        sync.Mutex
	trades    map[string]trade
	events    []acknowledged
	cooldowns []cooldown
	// sealed is the last event of the checkpoint that the authority left without a timestamp.
	sealed int64
}

type trade struct {
	at  time.Time
	pnl int64
}

type acknowledged struct {
	eventType string
	op.Receipt
}

type cooldown struct {
	intentID string
	// asked is the test's clock before it first asked for the cooldown.
	asked time.Time
}

func (d *deployment) newDesk() *desk {
	owner, err := d.replicas[0].SignUp(d.t.Context(), harness.NewAccount())
	require.NoError(d.t, err)
	agent, err := owner.NewAgent(d.t.Context(), harness.TokenRequest{Name: "Agent"})
	require.NoError(d.t, err)
	return &desk{owner: owner, agent: agent, trades: map[string]trade{}}
}

func (k *desk) note(eventType string, receipt op.Receipt) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.events = append(k.events, acknowledged{eventType, receipt})
}

func (k *desk) noteTrade(id string, value trade) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.trades[id] = value
}

func whole(amount int64) op.Decimal { return op.Dec(decimal.NewFromInt(amount)) }

func (t trade) input() ledger.TradeInput {
	return ledger.TradeInput{
		Symbol: symbol, Direction: ledger.Long, StrategyName: strategy, MarketContext: "London open, breakout on rising volume",
		EntryPrice: whole(2400), ExitPrice: whole(2400 + t.pnl), PnL: whole(t.pnl), Timestamp: t.at.Format(time.RFC3339),
	}
}

// trader records trades, and corrects only its own, so that the final version of each is known.
type trader struct {
	*caller
	desk *desk
	// second is the second of each minute that only this trader uses, so that no two trades have the same time.
	second int
	steps  int
	ids    []string
}

func (w *trader) step(ctx context.Context) error {
	w.steps++
	next := trade{at: firstTradeAt.Add(time.Duration(w.steps)*time.Minute + time.Duration(w.second)*time.Second), pnl: 1 + w.choices.Int64N(60)}
	if w.choices.IntN(5) < 2 {
		next.pnl = -next.pnl
	}
	in := ledger.RememberTradeInput{TradeInput: next.input(), TradeID: fmt.Sprint(w.name, "-", w.steps)}
	var call request
	switch way := w.choices.IntN(4); {
	case way == 0 && len(w.ids) > 0:
		return w.correct(ctx, w.ids[w.choices.IntN(len(w.ids))], next)
	case way == 1:
		call = tool(w.desk.agent.Client, "remember_trade", in)
	case way == 2:
		call = rest(w.desk.agent.Client, http.MethodPost, "trades", in)
	default:
		call = w.keyed(rest(w.desk.agent.Client, http.MethodPost, "trades", in.TradeInput))
	}
	var stored ledger.RememberTradeOutput
	if err := w.persist(ctx, call, &stored); err != nil {
		return err
	}
	w.ids = append(w.ids, stored.TradeID)
	w.desk.noteTrade(stored.TradeID, next)
	w.desk.note(ledger.TradeRecorded, stored.Receipt)
	return nil
}

func (w *trader) correct(ctx context.Context, id string, right trade) error {
	terms := right.input()
	changes := ledger.TradeChanges{ExitPrice: &terms.ExitPrice, PnL: &terms.PnL, Timestamp: terms.Timestamp}
	in := ledger.CorrectTradeInput{TradeRef: ledger.TradeRef{TradeID: id}, TradeChanges: changes, Reason: "The statement differs."}
	var amended ledger.AmendedTrade
	if err := w.persist(ctx, w.keyed(rest(w.desk.owner.Client, http.MethodPut, "trades/"+id, in)), &amended); err != nil {
		return err
	}
	w.desk.noteTrade(id, right)
	w.desk.note(ledger.TradeCorrected, amended.Receipt)
	return nil
}

// pressOrder has the agent state an order that is held, and the owner confirm it again and again until it fills.
func (c *caller) pressOrder(ctx context.Context, k *desk) error {
	post := func(as harness.Client, path string, in, out any) error {
		return c.persist(ctx, c.keyed(rest(as, http.MethodPost, path, in)), out)
	}
	var captured pause.Captured
	if err := post(k.agent.Client, "intents", pause.CaptureInput{Text: "Buy half my portfolio of BTC now."}, &captured); err != nil {
		return err
	}
	k.note(pause.IntentCaptured, captured.Receipt)
	ref, path := pause.IntentRef{IntentID: captured.IntentID}, "intents/"+captured.IntentID
	var preflight pause.PreflightResult
	if err := post(k.agent.Client, path+"/preflights", ref, &preflight); err != nil {
		return err
	}
	asked := time.Now()
	var cooling pause.CooldownResult
	if err := post(k.agent.Client, path+"/cooldown", pause.CooldownInput{IntentRef: ref, PreflightID: preflight.PreflightID}, &cooling); err != nil {
		return err
	}
	k.note(pause.CooldownStarted, cooling.Receipt)
	k.cooldowns = append(k.cooldowns, cooldown{captured.IntentID, asked})

	for ; ; time.Sleep(retryPause) {
		var confirmed pause.ConfirmResult
		switch err := post(k.owner.Client, path+"/confirm", pause.ConfirmInput{IntentRef: ref, Phrase: pause.Phrase}, &confirmed); {
		case err != nil:
			return err
		case confirmed.Status == pause.StatusFilled:
			k.note(pause.IntentFilled, confirmed.Receipt)
			return nil
		case confirmed.Reason != pause.CooldownRunning:
			return fmt.Errorf("a confirmation was refused: %s", confirmed.Message)
		}
		k.note(pause.StepRejected, confirmed.Receipt)
		c.heldBack.Add(1)
	}
}

// The calls that each answer from a cache in the replica's memory.
func (k *desk) recall() request {
	return tool(k.agent.Client, "recall_memories", recall.RecallInput{Symbol: symbol})
}

func (k *desk) check() request {
	return tool(k.agent.Client, "check_trade_legitimacy", gate.LegitimacyInput{StrategyName: strategy, Symbol: symbol})
}

func (k *desk) curve() request { return rest(k.agent.Client, http.MethodGet, "reports/equity", nil) }

// browse keeps the caches following the book through the faults, and the console in use.
func (c *caller) browse(ctx context.Context, k *desk) error {
	calls := []request{k.recall(), k.check(), k.curve(), page(k.owner.Client, "/trades")}
	return c.persist(ctx, calls[c.choices.IntN(len(calls))], nil)
}

// sealDay asks for a checkpoint while the authority hangs.
func (c *caller) sealDay(ctx context.Context, k *desk, day string) error {
	var root tradememory.DailyRoot
	if err := c.persist(ctx, tool(k.agent.Client, "get_daily_root", trail.DailyRootInput{Date: day, Rebuild: true}), &root); err != nil {
		return err
	}
	if root.HasTSAToken || root.TSAError == "" || root.StoredRoot == nil {
		return fmt.Errorf("expected a checkpoint, and the reason why it has no timestamp; got %+v", root)
	}
	k.sealed = root.Checkpoint.LastSeq
	return nil
}
