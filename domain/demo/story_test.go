package demo

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnAnyDayOneStrategyIsSoundAndTheOtherDecays(t *testing.T) {
	for weekday := range 7 {
		end := time.Date(2026, 3, 9+weekday, 0, 5, 0, 0, time.UTC)
		// Each strategy's P&L, before and within the last nine weeks.
		net := map[string][2]decimal.Decimal{}
		for _, trade := range syntheticTrades(end) {
			closed, err := time.Parse(time.RFC3339, trade.ExitTimestamp)
			require.NoError(t, err)
			require.True(t, closed.Before(end))
			sums, half := net[trade.StrategyName], 0
			if closed.After(end.AddDate(0, 0, -63)) {
				half = 1
			}
			sums[half] = sums[half].Add(trade.PnL.Decimal)
			net[trade.StrategyName] = sums
		}
		sound, decaying := net["TrendPullback"], net["RangeFade"]
		assert.Equal(t, []int{1, 1, 1, -1}, []int{sound[0].Sign(), sound[1].Sign(), decaying[0].Sign(), decaying[1].Sign()})
	}
}
