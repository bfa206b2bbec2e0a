package habits

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func trade(minute int, strategy string, pnl int64) ledger.Trade {
	facts := ledger.Facts{Provenance: ledger.Live, Strategy: strategy, PnL: decimal.NewFromInt(pnl), PnLR: new(float64(pnl) / 100)}
	return ledger.Trade{ID: fmt.Sprint(minute), Facts: facts, RecordedAt: time.Unix(60*int64(minute), 0)}
}

func TestALateTradeTakesItsPlaceAndAVoidAsksForARebuild(t *testing.T) {
	w := newWindow(op.Book{})
	require.True(t, w.Apply(slices.Values([]ledger.Trade{trade(2, "second", 100)})))
	require.True(t, w.Apply(slices.Values([]ledger.Trade{trade(1, "first", 1000)})))
	// 1R is 100, out of 1,000 and then 2,000.
	assert.InDeltaMapValues(t, map[ledger.Cell]float64{
		{Provenance: ledger.Live, Strategy: "first"}: 0.1, {Provenance: ledger.Live, Strategy: "second"}: 0.05,
	}, w.usualRisks(2100, nil), 1e-12)

	voided := trade(1, "first", 1000)
	voided.Voided = true
	assert.False(t, w.Apply(slices.Values([]ledger.Trade{voided})))
}

func TestOnlyTheLatestTradesCount(t *testing.T) {
	trades := []ledger.Trade{trade(0, "old", 100)}
	for minute := range windowTrades {
		trades = append(trades, trade(1+minute, "new", 1))
	}
	w := newWindow(op.Book{})
	require.True(t, w.Apply(slices.Values(trades)))
	risks := w.usualRisks(100_000, nil)
	assert.Len(t, risks, 1)
	assert.Contains(t, risks, ledger.Cell{Provenance: ledger.Live, Strategy: "new"})
}
