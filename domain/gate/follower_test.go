package gate

import (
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
)

// nthTrade closes a part of one of so many positions, which take turns. With none, it stands alone.
func nthTrade(n, positions int) ledger.Trade {
	trade := ledger.Trade{ID: fmt.Sprint("t", n), RecordedAt: time.Unix(int64(n), 0), Facts: ledger.Facts{
		Strategy: "Fade", Symbol: "ES", Direction: ledger.Long, Provenance: ledger.Live, PnL: decimal.NewFromInt(int64(n%7 - 3)),
	}}
	if positions > 0 {
		trade.PositionID = fmt.Sprint("p", n%positions)
	}
	return trade
}

func followerOf(t testing.TB, trades, positions int) *follower {
	f := newFollower(op.Book{})
	require.True(t, f.Apply(func(yield func(ledger.Trade) bool) {
		for n := 0; n < trades && yield(nthTrade(n, positions)); n++ {
		}
	}))
	return f
}

// history is a book in memory, which feeds a follower as the stream does.
type history struct {
	t      *testing.T
	trades []ledger.Trade
	*follower
}

func newHistory(t *testing.T, trades, positions int) *history {
	h := &history{t: t, follower: followerOf(t, trades, positions)}
	for n := range trades {
		h.trades = append(h.trades, nthTrade(n, positions))
	}
	return h
}

func inOrder(a, b ledger.Trade) int { return a.Place().Compare(b.Place()) }

// write returns how many trades had to be read again.
func (h *history) write(written ...ledger.Trade) (reread int) {
	for _, trade := range written {
		h.trades = append(slices.DeleteFunc(h.trades, func(old ledger.Trade) bool { return old.ID == trade.ID }), trade)
	}
	slices.SortFunc(h.trades, inOrder)
	if slices.SortFunc(written, inOrder); h.Apply(slices.Values(written)) {
		return 0
	}
	from := h.Rewind()
	later := slices.DeleteFunc(slices.Clone(h.trades), func(t ledger.Trade) bool { return t.ClosedAt().Before(from) })
	if h.Apply(slices.Values(later)) {
		return len(later)
	}
	h.follower = newFollower(op.Book{})
	require.True(h.t, h.Apply(slices.Values(h.trades)))
	return len(later) + len(h.trades)
}

func (h *history) restart() {
	restored := newFollower(op.Book{})
	require.NoError(h.t, restored.Restore(h.Save()))
	h.follower = restored
}

// requireExact compares the record, bit for bit, with a plain fold of the positions.
func (h *history) requireExact(when ...any) {
	want, evidence := newRecord(), slices.DeleteFunc(slices.Clone(h.trades), func(t ledger.Trade) bool { return !isEvidence(t) })
	for _, pieces := range ledger.Group(evidence, func(t ledger.Trade) ledger.PositionKey { return t.PositionKey(op.Book{}) }) {
		p := newObservation(op.Book{}, 0, evidence[pieces[0]])
		for _, i := range pieces {
			p.add(evidence[i])
		}
		want.observe(p.whole)
	}
	require.Equal(h.t, want, h.current.record, when...)
}

func TestTheRecordIsExactThroughChangesAtAnyDepthAndRestarts(t *testing.T) {
	rewound := 0
	for seed := range uint64(3) {
		h, random := newHistory(t, 6000, 0), rand.New(rand.NewPCG(seed, 1))
		for step := range 30 {
			var written []ledger.Trade
			n := len(h.trades)
			old := func() ledger.Trade { return h.trades[n-1-random.IntN(1+random.IntN(n)>>random.IntN(4))] }
			for i := range 1 + random.IntN(3) {
				trade := nthTrade(6000+3*step+i, 0)
				switch other := old(); random.IntN(7) {
				case 0:
					trade, trade.Voided = other, true
				case 1:
					trade.ID = other.ID
				case 2:
					trade.ID, trade.RecordedAt, trade.PositionID = other.ID, old().RecordedAt, fmt.Sprint("p", random.IntN(5))
				case 3:
					trade.RecordedAt, trade.PositionID = other.RecordedAt, fmt.Sprint("p", random.IntN(5))
				case 4:
					trade.PositionID, trade.Provenance = fmt.Sprint("p", random.IntN(5)), []ledger.Provenance{ledger.Live, ledger.Paper}[step%2]
				case 5: // the latest piece of a position leaves it
					for _, piece := range h.trades {
						if piece.PositionID == fmt.Sprint("p", step%5) {
							trade, trade.PositionID = piece, ""
						}
					}
				}
				if !slices.ContainsFunc(written, func(t ledger.Trade) bool { return t.ID == trade.ID }) {
					written = append(written, trade)
				}
			}
			if h.keep = leastRecent; random.IntN(2) == 0 {
				h.restart()
			}
			if reread := h.write(written...); reread > 0 && reread < n {
				rewound++
			}
			h.requireExact("seed %d, step %d", seed, step)
		}
	}
	require.Greater(t, rewound, 10)
}

func TestAChangeCostsOnlyAFewTimesTheTradesAfterIt(t *testing.T) {
	const trades = 30_000
	h := newHistory(t, trades, 0)
	assert.LessOrEqual(t, len(h.settled), 6)
	for _, depth := range []int{5000, 1100, 2500} {
		corrected := nthTrade(trades-depth, 0)
		corrected.PnL = decimal.NewFromInt(-50)
		reread := h.write(corrected)
		assert.GreaterOrEqual(t, reread, depth)
		assert.LessOrEqual(t, reread, (1+eraGrowth)*depth+1)
	}
	h.requireExact()
}

func TestAPositionThatIsHeldOverMoreThanAllRecentOnesCountsOnce(t *testing.T) {
	h := newHistory(t, mostRecent+2*leastRecent, 0)
	h.trades[0].PositionID, h.trades[len(h.trades)-1].PositionID = "held", "held"
	h.follower = newFollower(op.Book{})
	require.True(t, h.Apply(slices.Values(h.trades)))
	h.requireExact()
}

func TestABookThatClosesManyPositionsInPartsIsReadAgainOnlyOnce(t *testing.T) {
	const positions = 3 * leastRecent
	h := newHistory(t, positions, positions)
	require.Positive(t, h.write(nthTrade(positions, positions)), "its first piece has been settled")
	for n := positions + 1; n < positions+20; n++ {
		require.Zero(t, h.write(nthTrade(n, positions)))
	}
	h.requireExact()
}

func BenchmarkFollower(b *testing.B) {
	for _, positions := range []int{0, 4, 1000} {
		b.Run(fmt.Sprint("next piece/positions=", positions), func(b *testing.B) {
			n := 20_000
			f := followerOf(b, n, positions)
			for ; b.Loop(); n++ {
				require.True(b, f.Apply(slices.Values([]ledger.Trade{nthTrade(n, positions)})))
			}
		})
	}
	b.Run("restore 1,000,000", func(b *testing.B) {
		saved := followerOf(b, 1_000_000, 1_000_000).Save()
		for b.Loop() {
			f := newFollower(op.Book{})
			require.NoError(b, f.Restore(saved))
			require.True(b, f.Apply(slices.Values([]ledger.Trade{})))
		}
		b.ReportMetric(float64(len(saved))/1e6, "MB")
	})
	b.Run("read 20,000", func(b *testing.B) {
		for b.Loop() {
			followerOf(b, 20_000, 0)
		}
	})
}
