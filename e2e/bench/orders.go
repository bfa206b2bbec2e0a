package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// The open positions of the large book and of the small one.
const manyPositions, fewPositions = 1000, 10

// measureOrders times check_order, with its reservation, in a large book and a small one. It shares the memory scenario's data.
func measureOrders(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("memory")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	var calls [2][]memoryCall
	var probes []*probe
	for i, size := range []struct {
		account           harness.Account
		trades, positions int
	}{{b.keptAccount(), b.Trades, manyPositions}, {harness.NewAccount(), b.Baseline, fewPositions}} {
		book, err := b.loadBook(ctx, server, size.account, size.trades)
		if err != nil {
			return err
		}
		owner, err := server.SignIn(ctx, size.account)
		if err != nil {
			return err
		}
		if err := openForOrders(ctx, owner.Client, size.positions); err != nil {
			return err
		}
		session, err := book.agent.Connect(ctx)
		if err != nil {
			return err
		}
		defer session.Close()
		calls[i] = []memoryCall{memoryCalls(session, book.trades, random)[0], {"check_order", 3, flat, orderProbe(session, random, size.positions)}}
		probes = append(probes, calls[i][0].probe, calls[i][1].probe)
	}
	if err := interleave(ctx, random, b.Rounds, probes); err != nil {
		return err
	}
	b.reportCalls(calls[0], calls[1])
	return nil
}

func heldSymbol(n int) string { return fmt.Sprintf("HELD%c%c%c", 'A'+n/676, 'A'+n/26%26, 'A'+n%26) }

// openForOrders gives a book its positions and every floor, with room to spare, and clears any stop that its invented history ran into.
func openForOrders(ctx context.Context, owner harness.Client, positions int) error {
	fills := make([]map[string]any, positions)
	for n := range fills {
		fills[n] = map[string]any{"fill_id": "order-bench-" + heldSymbol(n), "symbol": heldSymbol(n), "side": "buy", "quantity": 0.01, "price": 100, "stop_loss": 99, "multiplier": 1}
	}
	call := func(method, path string, body any) error {
		_, err := harness.REST[harness.None](ctx, owner, method, path, body)
		return err
	}
	err := errors.Join(
		call(http.MethodPost, "cash-movements", map[string]any{"kind": ledger.Deposit, "amount": 1e7, "reason": "Room for the benchmark."}),
		call(http.MethodPost, "peak-resets", map[string]any{"reason": "Room for the benchmark."}),
		call(http.MethodPatch, "policy", map[string]any{"max_daily_loss": 1e7, "max_loss": 1e7, "max_orders_per_day": 100_000, "max_orders_per_minute": 100_000}),
		call(http.MethodPost, "fills", map[string]any{"fills": fills}),
	)
	inForce, listErr := harness.REST[halt.Listing](ctx, owner, http.MethodGet, "halts", nil)
	for _, h := range inForce.Halts {
		err = errors.Join(err, call(http.MethodPost, "halts/"+h.HaltID+"/lift", map[string]any{"reason": "Room for the benchmark."}))
	}
	return errors.Join(err, listErr)
}

// orderProbe adds to an open position under a named strategy. Each order must be allowed, and is released outside its timing.
func orderProbe(session *harness.Session, random *rand.Rand, positions int) *probe {
	var last order.Answer
	ask := toolProbe(session, "check_order",
		func() map[string]any {
			return map[string]any{
				"symbol": heldSymbol(random.IntN(positions)), "side": "buy", "quantity": 1, "price": 100, "stop_loss": 99,
				"strategy_name": "Orders", "client_order_id": op.NewID("bench"), "reasoning": "A pullback to support.",
			}
		},
		func(out order.Answer) error {
			if last = out; out.Decision != risk.Allow {
				return fmt.Errorf("the order got %s: %v", out.Decision, out.Reasons)
			}
			return nil
		})
	release := toolProbe(session, "release_order", func() order.Ref { return order.Ref{DecisionID: last.DecisionID} }, func(order.StepResult) error { return nil })
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		took, err := ask.once(ctx)
		if err == nil {
			_, err = release.once(ctx)
		}
		return took, err
	}}
}
