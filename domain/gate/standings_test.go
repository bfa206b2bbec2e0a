package gate

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

func noLimits(string, decimal.Decimal, float64) order.Outlook { return order.Outlook{} }

// judgeOfStrategies has one live trade of each.
func judgeOfStrategies(names ...string) judge {
	book := op.Book{StartingEquity: decimal.NewFromInt(10_000), DrawdownLimit: decimal.New(2, -1)}
	j := judge{record: newRecord(), book: book, state: ledger.OpeningState(book), limits: noLimits, now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}
	for _, name := range names {
		j.record.observe(result{live: true, spelling: name, Trade: edge.Trade{Cell: j.cell(Setup{Strategy: name, Symbol: "ES"}), ClosedAt: j.now, PnL: 1}})
	}
	return j
}

func TestStandingsListAStrategyOnceUnderItsFirstSpelling(t *testing.T) {
	t.Parallel()
	listed, err := judgeOfStrategies("Fade", "fade", "FADE", "Trend").standings(t.Context(), "fADE", "")
	require.NoError(t, err)
	require.Len(t, listed.Strategies, 1)
	assert.Equal(t, "Fade", listed.Strategies[0].Strategy)
	assert.Equal(t, 3, listed.Strategies[0].Evidence.Live.StrategyTrades)
}

func TestStandingsStopWhenTheCallerLeaves(t *testing.T) {
	t.Parallel()
	ctx, leave := context.WithCancel(t.Context())
	leave()
	_, err := judgeOfStrategies("Fade").standings(ctx, "", "")
	assert.ErrorIs(t, err, context.Canceled)
}

// The copy is all that the book's checks wait for.
func BenchmarkStandings(b *testing.B) {
	for _, strategies := range []int{1000, 4000} {
		names := make([]string, strategies)
		for i := range names {
			names[i] = fmt.Sprint("Strategy ", i)
		}
		j := judgeOfStrategies(names...)
		b.Run(fmt.Sprint("copy/", strategies), func(b *testing.B) {
			for b.Loop() {
				j.record.clone()
			}
		})
		b.Run(fmt.Sprint("judge/", strategies), func(b *testing.B) {
			for b.Loop() {
				_, err := j.standings(b.Context(), "", "")
				require.NoError(b, err)
			}
		})
	}
}
