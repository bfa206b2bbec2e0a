package ledger_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
)

func minute(n int) time.Time { return time.Date(2026, 3, 1, 0, n, 1, 0, time.UTC) }

// countingStore counts the entries and the spans that are read.
type countingStore struct {
	ledgerstore.Store
	entries, spans int
}

func (s *countingStore) EachEntry(ctx context.Context, bookID string, after, upTo ledger.Place, earlier func(ledger.Trade), visit func(ledger.Entry, *ledger.Trade)) error {
	return s.Store.EachEntry(ctx, bookID, after, upTo, earlier, func(e ledger.Entry, t *ledger.Trade) {
		s.entries++
		visit(e, t)
	})
}

func (s *countingStore) Spans(ctx context.Context, bookID string, level ledger.Level, after, upTo ledger.Place) ([]ledger.Span, error) {
	spans, err := s.Store.Spans(ctx, bookID, level, after, upTo)
	s.spans += len(spans)
	return spans, err
}

// inBook runs body under the book's lock, and returns what it read.
func (d desk) inBook(body func(context.Context, *ledger.Service, op.Book) error) *countingStore {
	d.t.Helper()
	store := &countingStore{}
	require.NoError(d.t, d.InTeam(func(ctx context.Context) error {
		book, err := store.BookByName(ctx, op.DefaultBook, true)
		require.NoError(d.t, err)
		return body(ctx, ledger.NewService(store, auditstore.Chain{}), book)
	}))
	return store
}

// addAll stores trades in one step, as an import does.
func (d desk) addAll(trades ...ledger.Trade) *countingStore {
	return d.inBook(func(ctx context.Context, service *ledger.Service, book op.Book) error {
		require.NoError(d.t, sourcestore.Store{}.AddTrades(ctx, book.ID, trades))
		return service.ApplyNew(ctx, book, trades)
	})
}

func closedTrade(at int, pnl int, position string) ledger.Trade {
	return ledger.Trade{ID: op.NewID("trade"), RecordedAt: minute(at), Fingerprint: []byte{}, Facts: ledger.Facts{
		Symbol: "XAUUSD", Direction: ledger.Long, Strategy: "s", Provenance: ledger.Live, PnL: decimal.NewFromInt(int64(pnl)),
		PositionID: position, EntryAt: new(minute(at - 1).Add(time.Duration(at) * time.Microsecond)), ExitAt: new(minute(at)),
	}}
}

// naiveState folds every entry up to a time, one by one.
func naiveState(ctx context.Context, t testing.TB, book op.Book, upTo time.Time) ledger.State {
	var entries []ledger.Entry
	trades := map[string]ledger.Trade{}
	require.NoError(t, ledgerstore.Store{}.EachTrade(ctx, book.ID, ledger.TradeFilter{Cell: ledger.Cell{Provenance: ledger.Live}}, func(trade ledger.Trade) {
		entries, trades[trade.ID] = append(entries, trade.Entry()), trade
	}))
	adjustments, err := ledgerstore.Store{}.Adjustments(ctx, book.ID)
	require.NoError(t, err)
	for _, a := range adjustments {
		if !a.Voided {
			entries = append(entries, a.Entry())
		}
	}
	slices.SortFunc(entries, func(a, b ledger.Entry) int { return a.Compare(b.Place) })
	state, positions := ledger.OpeningState(book), map[ledger.PositionKey]ledger.Observation{}
	for _, entry := range slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.At.After(upTo) }) {
		if trade, found := trades[entry.ID]; found {
			key := trade.PositionKey(book)
			is := positions[key].With(trade)
			is.Key = key
			state.Observe(positions[key], is)
			positions[key] = is
		}
		state.Apply(entry)
	}
	return state
}

// requireNaiveState compares the book's state, now and as of a time, with the naive one.
func (d desk) requireNaiveState(asOf time.Time, step string) {
	d.t.Helper()
	same := func(want, got ledger.State) {
		figures := func(s ledger.State) string {
			return fmt.Sprint(s.Last.At.UnixMicro(), s.Last.ID, s.Entries, s.Trades, s.Equity, s.Peak, s.ConsecutiveWins, s.ConsecutiveLosses, s.Holds, hex.EncodeToString(s.Recent.Bytes()[8:]))
		}
		require.Equal(d.t, figures(want), figures(got), step)
		require.InDelta(d.t, want.Confidence, got.Confidence, 1e-15, step)
	}
	d.inBook(func(ctx context.Context, service *ledger.Service, book op.Book) error {
		now, err := service.State(ctx, book)
		require.NoError(d.t, err)
		same(naiveState(ctx, d.t, book, time.Now().AddDate(1, 0, 0)), now)
		then, err := service.StateAt(ctx, book, asOf)
		same(naiveState(ctx, d.t, book, asOf), then)
		return err
	})
}

func TestTheStateIsTheNaiveFoldWhateverComesLateAndWhateverSpansAreLost(t *testing.T) {
	ledger.ShortenSpans(t)
	for seed, world := range []struct {
		name string
		// results are drawn from evenly, and a trade is a piece of one of so many positions if it draws one of the first 10.
		results   []int
		positions int
	}{
		{"wins and losses", []int{-90, -40, -10, 0, 20, 50, 80}, 40},
		{"long streaks", append(slices.Repeat([]int{7}, 80), -300), 60},
		{"mostly flat", append(make([]int, 12), 30, -30), 30},
		{"few positions", []int{-60, -5, 0, 10, 55}, 12},
	} {
		t.Run(world.name, func(t *testing.T) {
			d, random := newDesk(t), rand.New(rand.NewPCG(uint64(seed), 21))
			latest, ids, cash := 0, []string{}, []string{}
			invent := func(at int) ledger.Trade {
				position := ""
				if n := random.IntN(world.positions); n < 10 {
					position = fmt.Sprint("p", n, "-", at/(20+30*n))
				}
				return closedTrade(at, world.results[random.IntN(len(world.results))], position)
			}
			members := func(at int) string {
				trade := invent(at)
				return fmt.Sprintf(`"pnl":%s,"position_id":%q,"entry_timestamp":%q,"exit_timestamp":%q`,
					trade.PnL, trade.PositionID, trade.EntryAt.Format(time.RFC3339Nano), trade.ExitAt.Format(time.RFC3339))
			}
			take := func(from *[]string) string {
				i := random.IntN(len(*from))
				defer func() { *from = slices.Delete(*from, i, i+1) }()
				return (*from)[i]
			}
			for step := range 130 {
				past, kind := random.IntN(latest+1), random.IntN(20)
				switch {
				case kind < 3:
					latest++
					ids = append(ids, d.remember("%s", members(latest)).TradeID)
				case kind < 6:
					batch := make([]ledger.Trade, 1+random.IntN(20))
					for i := range batch {
						if batch[i] = invent(past + random.IntN(30)); kind < 5 {
							batch[i] = invent(latest + 30 + i)
						}
					}
					d.addAll(batch...)
					latest += 50
				case kind < 11 || len(ids) == 0:
					ids = append(ids, d.remember("%s", members(past)).TradeID)
				case kind < 13:
					must(d, ledger.CorrectTrade, fmt.Sprintf(`"trade_id":%q,"reason":"r","reflection":"%d",%s`, ids[random.IntN(len(ids))], step, members(past)))
				case kind < 15:
					must(d, ledger.VoidTrade, fmt.Sprintf(`"trade_id":%q,"reason":"r"`, take(&ids)))
				case kind < 17:
					moved := fmt.Sprintf(`"kind":%q,"amount":77.7,"reason":"r","timestamp":%q`, []string{"deposit", "withdrawal"}[kind%2], minute(past).Format(time.RFC3339))
					cash = append(cash, must(d, ledger.RecordCashMovement, moved).AdjustmentID)
				case kind == 17 && len(cash) > 0 && step%2 == 0:
					must(d, ledger.VoidCashMovement, fmt.Sprintf(`"adjustment_id":%q,"reason":"r"`, take(&cash)))
				case kind == 17:
					must(d, team.UpdateBook, fmt.Sprintf(`"starting_equity":%d,"reason":"r"`, 20000+step))
				case kind == 18:
					latest += 2
					d.SetTime(minute(latest))
					must(d, ledger.ResetPeak, `"reason":"r"`)
					d.SetTime(time.Now())
				default:
					loss := []string{
						"DELETE FROM state_spans", "DELETE FROM state_spans WHERE level = 1", "DELETE FROM state_spans WHERE extract(minute FROM last_at) < 15",
						"UPDATE state_spans SET summary = substr(summary, 1, 40) WHERE extract(minute FROM last_at) > 45", "UPDATE book_states SET open_spans = ''",
					}[random.IntN(5)]
					require.NoError(t, d.InTeam(func(ctx context.Context) error { return postgres.Tx(ctx).Exec(loss).Error }))
				}
				d.requireNaiveState(minute(random.IntN(latest+1)), fmt.Sprint("step ", step, ", of kind ", kind))
			}
		})
	}
}

func TestALateTradeReadsOnlyWhatIsNearIt(t *testing.T) {
	const n = 5000
	for name, result := range map[string]func(i int) int{
		"wins and losses": func(i int) int { return i*7%11 - 5 },
		"one streak":      func(int) int { return 1 },
	} {
		d, history := newDesk(t), make([]ledger.Trade, n)
		for i := range history {
			history[i] = closedTrade(10*i, result(i), "")
		}
		assert.Zero(t, d.addAll(history...).entries, name)
		// Ten fall among the others, and the rest come before them, newest first.
		var entries int
		for i := range 110 {
			read := d.addAll(closedTrade(max(5005*(9-i), -i), i%3-1, ""))
			assert.LessOrEqual(t, read.entries, 160, name)
			assert.LessOrEqual(t, read.spans, 80, name)
			entries += read.entries
		}
		assert.Less(t, entries, 110*60, "%s: most read only their own span", name)
		d.requireNaiveState(minute(7777), name)
	}
}
