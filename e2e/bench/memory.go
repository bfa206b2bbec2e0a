package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	maxServerMB = 300
	// flat is how much slower a call may be in the large book and still count as
	// not growing. It allows for deeper indexes; work for each trade would show as 100.
	flat = 1.5
)

// memoryCall is a row of the report. Its targets are multiples of the floor's median, and of its own in the small book.
type memoryCall struct {
	name            string
	toFloor, growth float64
	*probe
}

// measureMemory times the memory tools in a large book and a small one.
func measureMemory(ctx context.Context, b *bench) error {
	return b.compareBooks(ctx, "recall_memories", memoryCalls)
}

// compareBooks times the same calls in both books. The one named first must read a book whole, so its first time is given apart.
func (b *bench) compareBooks(ctx context.Context, first string, callsOf func(*harness.Session, int, *rand.Rand) []memoryCall) (err error) {
	server, err := b.serve("memory")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	large, err := b.loadBook(ctx, server, b.keptAccount(), b.Trades)
	if err != nil {
		return err
	}
	small, err := b.loadBook(ctx, server, harness.NewAccount(), b.Baseline)
	if err != nil {
		return err
	}
	loading, err := server.Memory()
	if err != nil {
		return err
	}
	// After a restart, nothing that the load left in the server's memory can help the first call.
	if err := server.Restart(); err != nil {
		return err
	}

	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	var calls [2][]memoryCall
	var cold [2]time.Duration
	var probes []*probe
	for i, book := range []book{large, small} {
		session, err := book.agent.On(server).Connect(ctx)
		if err != nil {
			return err
		}
		defer session.Close()
		calls[i] = callsOf(session, book.trades, random)
		for _, call := range calls[i] {
			if call.name == first {
				if cold[i], err = call.once(ctx); err != nil {
					return err
				}
			}
			probes = append(probes, call.probe)
		}
		// A brief does not wait for a large book's recall to load.
		if _, err := recallProbe(session, random, book.trades).once(ctx); err != nil {
			return err
		}
	}
	if err := interleave(ctx, random, b.Rounds, probes); err != nil {
		return err
	}
	serving, err := server.Memory()
	if err != nil {
		return err
	}

	b.reportCalls(calls[0], calls[1])
	fmt.Printf("\nThe first %s after a restart: %s, and %s at %d trades.\n", first, ms(milliseconds(cold[0])), ms(milliseconds(cold[1])), b.Baseline)
	peak := float64(max(loading.Peak, serving.Peak)) / 1e6
	fmt.Printf("The server's peak memory: %s.\n", b.atMost("the server's peak memory", peak, maxServerMB, "MB"))
	return nil
}

// memoryCalls lists the floor first.
func memoryCalls(session *harness.Session, trades int, random *rand.Rand) []memoryCall {
	nothing := func() harness.None { return harness.None{} }
	anyTrade := func() ledger.TradeRef { return ledger.TradeRef{TradeID: tradeID(random.IntN(trades))} }
	return []memoryCall{
		{"get_trade_reflection (the floor)", noTarget, flat, floorProbe(session, anyTrade)},
		{"remember_trade", 5, flat, rememberProbe(session, random)},
		{"get_strategy_performance", 3, flat, toolProbe(session, "get_strategy_performance", nothing,
			func(out ledger.PerformanceOutput) error {
				return atLeast("the trades reported on", out.TotalClosedTrades, trades)
			})},
		{"get_agent_state", 3, flat, stateProbe(session, trades)},
		{"get_behavioral_analysis", noTarget, flat, toolProbe(session, "get_behavioral_analysis", nothing,
			func(out ledger.BehaviorOutput) error { return atLeast("the behaviours", len(out.Behaviors), 1) })},
		{"recall_memories", 20, noTarget, recallProbe(session, random, trades)},
	}
}

func floorProbe(session *harness.Session, anyTrade func() ledger.TradeRef) *probe {
	return toolProbe(session, "get_trade_reflection", anyTrade,
		func(out tradememory.Reflection) error {
			return atLeast("the reasoning's length", len(out.Reasoning), 1)
		})
}

func stateProbe(session *harness.Session, trades int) *probe {
	return toolProbe(session, "get_agent_state", func() harness.None { return harness.None{} },
		func(out ledger.StateOutput) error {
			return atLeast("the trades behind the state", out.TradeCount, trades)
		})
}

func recallProbe(session *harness.Session, random *rand.Rand, trades int) *probe {
	return toolProbe(session, "recall_memories",
		func() recall.RecallInput { return inventRecall(random) },
		func(out recall.RecallOutput) error {
			return atLeast("the trades searched", out.TradesSearched, trades/2)
		})
}

func atLeast(what string, got, want int) error {
	if got < want {
		return fmt.Errorf("%s: got %d, want at least %d", what, got, want)
	}
	return nil
}

func (b *bench) reportCalls(large, small []memoryCall) {
	b.table(fmt.Sprintf("Call, at %d trades", b.Trades), "Median", "p99", "To the floor", fmt.Sprintf("Median at %d", b.Baseline), "Growth")
	floor := large[0].median()
	for i, call := range large {
		b.row(call.name, ms(call.median()), ms(call.percentile(99)),
			b.atMost(call.name+" to the floor", call.median()/floor, call.toFloor, "x"),
			ms(small[i].median()),
			b.atMost("the growth of "+call.name, call.median()/small[i].median(), call.growth, "x"))
	}
}
