package gate_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func inventTrade(random *rand.Rand, id int, closed time.Time) ledger.Trade {
	r := pick(random, -1, -1, -0.5, 0, 1, 2.5)
	facts := ledger.Facts{
		Strategy: pick(random, "Breakout", "Fade"), Symbol: pick(random, "XAUUSD", "ES"), Regime: pick(random, "", "ranging", "volatile"),
		Direction: pick(random, ledger.Long, ledger.Short), Provenance: pick(random, ledger.Live, ledger.Live, ledger.Live, ledger.Paper, ledger.Mock),
		PnL: decimal.NewFromFloat(40 * r), PnLR: pick(random, &r, nil), LotSize: new(decimal.New(int64(1+random.IntN(3)), -1)), ExitAt: &closed,
	}
	// Some positions are closed in a few nearby pieces, and some in pieces all through the book.
	facts.PositionID = pick(random, "", "", "", fmt.Sprint("near", id/60), fmt.Sprint("near", id/60), fmt.Sprint("far", id%9))
	return ledger.Trade{ID: fmt.Sprint("t", id), Facts: facts, RecordedAt: today, Fingerprint: []byte{0}}
}

// write stores trades as an import or an amendment does: the rows, then one Refresh.
func (d *desk) write(stored map[string]ledger.Trade, trades ...ledger.Trade) (book op.Book) {
	require.NoError(d.t, d.InTeam(func(ctx context.Context) (err error) {
		if book, err = (teamstore.Books{}).BookByName(ctx, op.DefaultBook, true); err != nil {
			return err
		}
		touched := slices.Clone(trades)
		for _, trade := range trades {
			if old, exists := stored[trade.ID]; exists {
				touched, err = append(touched, old), ledgerstore.Store{}.UpdateTrade(ctx, book.ID, trade)
			} else {
				_, err = ledgerstore.Store{}.InsertTrade(ctx, book, trade, ledger.Cited{})
			}
			if err != nil {
				return err
			}
			stored[trade.ID] = trade
		}
		return d.ledger.Refresh(ctx, book, touched...)
	}))
	return book
}

// The book grows past the trades that a server can reorder in place, so changes fall on both sides of that line.
func TestTheToolsAgreeWithAReplayWhateverOrderTheBookWasWrittenIn(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(3, 4))
	stored := map[string]ledger.Trade{}
	hour := func(n int) time.Time { return today.Add(time.Duration(n-2000) * time.Hour) }
	for step := range 60 {
		n := len(stored)
		var written []ledger.Trade
		anyID, lateID := random.IntN(n+1), max(0, n-1-random.IntN(50))
		switch id := pick(random, anyID, lateID); {
		case step%15 == 0:
			for _, i := range random.Perm(250) {
				written = append(written, inventTrade(random, n+i, hour(n+i/2)))
			}
		case step%4 == 0 || id == n:
			written = append(written, inventTrade(random, n, hour(n)))
		case step%4 == 1:
			written = append(written, inventTrade(random, n, hour(id)))
		default:
			amended := inventTrade(random, id, hour(pick(random, id, n, anyID)))
			amended.Corrected, amended.Voided = step%4 == 2, step%4 == 3
			written = append(written, amended)
		}
		replay := gate.NewReplay(d.write(stored, written...))
		history := slices.SortedFunc(maps.Values(stored), func(a, b ledger.Trade) int { return a.Place().Compare(b.Place()) })
		history = slices.DeleteFunc(history, func(t ledger.Trade) bool { return t.Voided })
		last := map[ledger.PositionKey]string{}
		for _, trade := range history {
			last[trade.PositionKey(op.Book{})] = trade.ID
		}
		for _, trade := range history {
			if key := trade.PositionKey(op.Book{}); key != 0 && last[key] != trade.ID {
				replay.Part(trade)
			} else {
				replay.Trade(trade)
			}
		}

		asked := gate.Setup{Strategy: written[0].Strategy, Symbol: "XAUUSD", Regime: "ranging", Direction: ledger.Long}
		want := replay.Quality(gate.Proposal{Setup: asked, Lot: 0.1}, today)
		got := d.brief(`,"context_regime":"ranging","strategy_name":"` + asked.Strategy + `"`)
		require.Equal(t, want.Tier, got.Verdict, "step %d", step)
		require.Equal(t, replay.Legitimacy(asked, today).Tier, got.Legitimacy.Tier, "step %d", step)
		for edge, estimate := range map[*gate.Edge]struct {
			mean   float64
			trades int
		}{got.Evidence.Live: {want.Live.Mean, want.Live.Trades}, got.Evidence.WithSimulated: {want.WithSimulated.Mean, want.WithSimulated.Trades}} {
			require.Equal(t, estimate.trades, edge.StrategyTrades, "step %d", step)
			require.InDelta(t, estimate.mean, edge.MeanR, 0.000051, "step %d", step)
		}
	}
}

func TestVoidingAndCorrectingTradesChangesTheVerdict(t *testing.T) {
	d := newDesk(t)
	d.trade("", times(10, -1)...)
	require.Equal(t, gate.Skip, d.legitimacy("").Tier)

	must(d, ledger.VoidTrade, `"trade_id":"t3","reason":"not ours"`)
	assert.Equal(t, gate.Reduced, d.legitimacy("").Tier)
	must(d, ledger.CorrectTrade, usualTrade+`,"trade_id":"t4","pnl":30,"reason":"sign"`)
	assert.InDelta(t, 1.0/9, *d.legitimacy("").Context.WinRate, 1e-4)
}

func TestChecksThatRaceWithTradesEndUpCountingThemAll(t *testing.T) {
	d := newDesk(t)
	var agents sync.WaitGroup
	for range 4 {
		agents.Go(func() {
			for range 10 {
				_, err := try(d, d.Owner, ledger.RememberTrade, usualTrade+`,"pnl":5`)
				assert.NoError(t, err)
				_, err = try(d, d.Owner, gate.PreTradeBrief, setup)
				assert.NoError(t, err)
			}
		})
	}
	agents.Wait()
	assert.Equal(t, 40, d.legitimacy("").Context.TotalTrades)
}
