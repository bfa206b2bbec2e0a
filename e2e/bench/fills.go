package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// tradesPerPosition gives the large book its 1,000 open positions, and the small one 10.
	tradesPerPosition = 100
	// The two histories of one symbol that a file of two fills is imported after.
	longHistory, shortHistory = 20_000, 200
	// importShare is how many rounds of calls there are for each import.
	importShare = 5
)

// measureFills times the calls on fills in a large book and a small one, and a small import after a long history and a short one.
func measureFills(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("fills")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	var calls [2][]memoryCall
	var probes []*probe
	for i, trades := range []int{b.Trades, b.Baseline} {
		session, ids, err := b.loadFills(ctx, server, trades)
		if err != nil {
			return err
		}
		defer session.Close()
		calls[i] = fillCalls(session, ids, max(trades/tradesPerPosition, 1), random)
		for _, call := range calls[i] {
			probes = append(probes, call.probe)
		}
	}
	if err := interleave(ctx, random, b.Rounds, probes); err != nil {
		return err
	}
	b.reportCalls(calls[0], calls[1])
	return b.compareSmallImports(ctx, server, random)
}

func filledSymbol(i int) string {
	return fmt.Sprintf("NYSE:S%c%c%c", 'A'+i/676%26, 'A'+i/26%26, 'A'+i%26)
}

// inventFill is a fill of one share that happens now. Its stop is never reached.
func inventFill(symbol, side string, price int64) position.FillInput {
	return position.FillInput{
		FillID: op.NewID("bench"), Symbol: symbol, Side: side, Quantity: op.Dec(decimal.NewFromInt(1)), Price: op.Dec(decimal.New(price, -2)),
		StopLoss: new(op.Dec(decimal.NewFromInt(9))), Multiplier: new(op.Dec(decimal.NewFromInt(1))), StrategyName: "Breakout", Reasoning: "Above the range",
	}
}

// loadFills makes a book whose trades and open positions all come from fills, and returns the ids of some trades.
func (b *bench) loadFills(ctx context.Context, server *harness.Server, trades int) (*harness.Session, []string, error) {
	owner, err := server.SignUp(ctx, harness.NewAccount())
	if err != nil {
		return nil, nil, err
	}
	agent, err := owner.NewAgent(ctx, harness.TokenRequest{Name: "Benchmark"})
	if err != nil {
		return nil, nil, err
	}
	session, err := agent.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	const batchSize = 1000
	positions := max(trades/tradesPerPosition, 1)
	var batch position.RecordFillsInput
	var ids []string
	for i := range trades + positions {
		symbol := filledSymbol(i % positions)
		if batch.Fills = append(batch.Fills, inventFill(symbol, "buy", 1000)); i < trades {
			batch.Fills = append(batch.Fills, inventFill(symbol, "sell", 998+int64(i%5)))
		}
		if len(batch.Fills) < batchSize-1 && i < trades+positions-1 {
			continue
		}
		recorded, err := harness.Call[position.Recorded](ctx, session, "record_fills", batch)
		if err != nil {
			return nil, nil, err
		}
		for _, closed := range recorded.ClosedTrades {
			ids = append(ids, closed.TradeID)
		}
		batch.Fills = nil
	}
	return session, ids, atLeast("the trades that the fills closed", len(ids), trades)
}

// fillCalls lists the floor first. Each sale follows a purchase of its own, which is not timed, so that the book keeps its positions.
func fillCalls(session *harness.Session, tradeIDs []string, positions int, random *rand.Rand) []memoryCall {
	symbol := filledSymbol(0)
	record := func(side string, closes int) *probe {
		return toolProbe(session, "record_fills",
			func() position.RecordFillsInput {
				if side == "buy" {
					symbol = filledSymbol(random.IntN(positions))
				}
				return position.RecordFillsInput{Fills: []position.FillInput{inventFill(symbol, side, 1000)}}
			},
			func(out position.Recorded) error {
				return errors.Join(atLeast("the fills recorded", out.Recorded, 1), atLeast("the trades closed", len(out.ClosedTrades), closes))
			})
	}
	buy, sell := record("buy", 0), record("sell", 1)
	roundTrip := &probe{once: func(ctx context.Context) (time.Duration, error) {
		if _, err := buy.once(ctx); err != nil {
			return 0, err
		}
		return sell.once(ctx)
	}}
	return []memoryCall{
		{"get_trade_reflection (the floor)", noTarget, flat, floorProbe(session, func() ledger.TradeRef { return ledger.TradeRef{TradeID: pick(random, tradeIDs)} })},
		{"record_fills, one that opens", 3, flat, buy},
		{"record_fills, one that closes", 3, flat, roundTrip},
		{"get_positions, for one symbol", 2, flat, toolProbe(session, "get_positions",
			func() position.GetPositionsInput {
				return position.GetPositionsInput{Symbol: filledSymbol(random.IntN(positions))}
			},
			func(out position.Positions) error { return atLeast("the positions", len(out.Positions), 1) })},
	}
}

func (b *bench) compareSmallImports(ctx context.Context, server *harness.Server, random *rand.Rand) error {
	sizes := []int{min(longHistory, 2*b.Trades), shortHistory}
	var probes []*probe
	for _, fills := range sizes {
		owner, err := server.SignUp(ctx, harness.NewAccount())
		if err != nil {
			return err
		}
		at := time.Now().UTC().Truncate(time.Second).AddDate(-1, 0, 0)
		roundTrips := func(trades int) tradeFile {
			content := bytes.NewBufferString("time,symbol,side,quantity,price\n")
			for range trades {
				at = at.Add(2 * time.Second)
				fmt.Fprintf(content, "%s,AAPL,buy,1,100\n%s,AAPL,sell,1,101\n", at.Format(time.RFC3339), at.Add(time.Second).Format(time.RFC3339))
			}
			return tradeFile{content: content.Bytes(), trades: trades, net: decimal.NewFromInt(int64(trades))}
		}
		if _, _, err := importInto(ctx, owner.Client, roundTrips(fills/2)); err != nil {
			return err
		}
		probes = append(probes, &probe{once: func(ctx context.Context) (time.Duration, error) {
			_, took, err := importInto(ctx, owner.Client, roundTrips(1))
			return took, err
		}})
	}
	if err := interleave(ctx, random, max(b.Rounds/importShare, 1), probes); err != nil {
		return err
	}
	b.table("Importing two fills", fmt.Sprintf("After %d", sizes[0]), fmt.Sprintf("After %d", sizes[1]), "Growth")
	b.row("Median", ms(probes[0].median()), ms(probes[1].median()), b.atMost("the growth of a small import", probes[0].median()/probes[1].median(), flat, "x"))
	return nil
}
