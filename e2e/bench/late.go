package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// A late write may take so many times the floor, and a history that is sent newest first so many times as long as oldest first.
	mostLateToFloor, mostReversed = 10, 1.5
	// reversedShare of the large book's trades are sent in both orders.
	reversedShare = 5
)

// measureLate times writes that are dated before most of a large book, and a history that is sent backwards.
func measureLate(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("late")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if err := b.timeLateWrites(ctx, server); err != nil {
		return err
	}
	return b.compareOrders(ctx, server)
}

func (b *bench) timeLateWrites(ctx context.Context, server *harness.Server) error {
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return err
	}
	past := history{seed: b.Seed, trades: b.Trades, end: time.Now()}
	if err := past.importInto(ctx, owner.Client, 0, past.trades); err != nil {
		return err
	}
	agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	if err != nil {
		return err
	}
	session, err := agent.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	before, err := harness.REST[ledger.StateOutput](ctx, owner.Client, http.MethodGet, "state", nil)
	if err != nil {
		return err
	}
	equity, whole := before.CurrentEquity.Decimal, time.Duration(past.trades)*tradeSpacing
	// dated remembers trades that closed at most a span before the book's first, or after it.
	dated := func(span time.Duration) *probe {
		return toolProbe(session, "remember_trade",
			func() ledger.TradeInput {
				trade := inventTrade(random, pick(random, regimes), past.end.Add(-whole+time.Duration(random.Float64()*float64(span))))
				equity = equity.Add(trade.PnL.Decimal)
				return trade
			},
			func(out ledger.RememberTradeOutput) error { return atLeast("the event's seq", int(out.Seq), 1) })
	}
	floor := floorProbe(session, func() ledger.TradeRef { return ledger.TradeRef{TradeID: tradeID(random.IntN(past.trades))} })
	first, among := dated(-whole), dated(whole)
	if err := interleave(ctx, random, b.Rounds, []*probe{floor, first, among}); err != nil {
		return err
	}
	after, err := harness.REST[ledger.StateOutput](ctx, owner.Client, http.MethodGet, "state", nil)
	if err != nil {
		return err
	}
	if !after.CurrentEquity.Equal(equity) {
		return fmt.Errorf("the late trades should leave an equity of %s, not %s", equity, after.CurrentEquity)
	}
	b.table(fmt.Sprintf("Call, at %d trades", b.Trades), "Median", "p99", "To the floor")
	for _, call := range []memoryCall{
		{name: "get_trade_reflection (the floor)", probe: floor},
		{name: "remember_trade, dated before them all", toFloor: mostLateToFloor, probe: first},
		{name: "remember_trade, dated among them", toFloor: mostLateToFloor, probe: among},
	} {
		b.row(call.name, ms(call.median()), ms(call.percentile(99)), b.atMost(call.name+" to the floor", call.median()/floor.median(), call.toFloor, "x"))
	}
	return nil
}

// compareOrders sends one history to two teams in turn, from either end. Both must end in the same state.
func (b *bench) compareOrders(ctx context.Context, server *harness.Server) error {
	past := history{seed: b.Seed, trades: max(b.Trades/reversedShare, 1), end: time.Now()}
	var sessions [2]*harness.Session
	for i := range sessions {
		agent, err := newTeamsAgent(ctx, server)
		if err != nil {
			return err
		}
		if sessions[i], err = agent.Connect(ctx); err != nil {
			return err
		}
		defer sessions[i].Close()
	}
	var took [2]time.Duration
	for n := range past.trades {
		for i, index := range [2]int{n, past.trades - 1 - n} {
			trade, started := past.trade(index), time.Now()
			if _, err := harness.Call[harness.None](ctx, sessions[i], "remember_trade", trade); err != nil {
				return err
			}
			took[i] += time.Since(started)
		}
	}
	var states [2]string
	for i, session := range sessions {
		state, err := harness.Call[ledger.StateOutput](ctx, session, "get_agent_state", harness.None{})
		if err != nil {
			return err
		}
		// A halt follows the order in which the trades were learnt, and takes the place of the action.
		states[i] = fmt.Sprint(state.TradeCount, state.CurrentEquity, state.PeakEquity, state.ConfidenceLevel, state.ConsecutiveWins, state.ConsecutiveLosses)
	}
	if states[0] != states[1] {
		return fmt.Errorf("oldest first gave the state %s, and newest first %s", states[0], states[1])
	}
	b.table(fmt.Sprintf("%d trades", past.trades), "Oldest first", "Newest first", "Ratio")
	b.row("remember_trade", inSeconds(took[0]), inSeconds(took[1]), b.atMost("newest first to oldest first", took[1].Seconds()/took[0].Seconds(), mostReversed, "x"))
	return nil
}
