package validation_test

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/validation"
)

// closed is a trade that ends at noon, so many days after monday.
func closed(day int, pnl string) validation.Trade {
	return validation.Trade{ExitAt: monday.AddDate(0, 0, day).Add(12 * time.Hour), Direction: ledger.Long, PnL: decimal.RequireFromString(pnl)}
}

func fromTrades(t *testing.T, zone *time.Location, equity *decimal.Decimal, trades ...validation.Trade) *validation.Series {
	t.Helper()
	series, err := validation.FromTrades(trades, zone, equity)
	require.NoError(t, err)
	return series
}

func TestIdleWeekdaysAreZeroFromTheFirstEntry(t *testing.T) {
	t.Parallel()
	first := closed(2, "0.1")
	first.EntryAt, first.Direction = monday, ledger.Short
	series := fromTrades(t, time.UTC, nil, closed(7, "-5"), first, closed(2, "0.2"))
	assert.Equal(t, []float64{0, 0, 0.3, 0, 0, -5}, series.Values)

	described := validation.Judge(series, 1, nil).Stats
	assert.InDelta(t, 252, described.PeriodsPerYear, 0)
	assert.Equal(t, "-4.7", described.TotalPnL.String())
	assert.Equal(t, []int{3, 2, 1, 2, 1, 6}, []int{described.TotalTrades, described.Wins, described.Losses, described.BuyCount, described.SellCount, described.DailyObservations})
	assert.InDelta(t, 0.06, *described.ProfitFactor, 1e-12)
	assert.InDelta(t, 2.5, *described.AvgHoldDays, 1e-12)
	assert.InDelta(t, 5, described.MaxDrawdown, 0)
	assert.Nil(t, described.MaxDrawdownPct, "there is no equity to be a share of")
}

func TestAWeekendExitInTheZoneCountsEveryDay(t *testing.T) {
	t.Parallel()
	auckland, err := time.LoadLocation("Pacific/Auckland")
	require.NoError(t, err)
	// Noon on Friday in UTC is Saturday there.
	series := fromTrades(t, auckland, nil, closed(4, "1"), closed(7, "2"))
	assert.Equal(t, []float64{1, 0, 0, 2}, series.Values)
	assert.InDelta(t, 365, series.PeriodsPerYear, 0)
	assert.Equal(t, "2021-01-09", *validation.Judge(series, 1, nil).Stats.FirstDate)
}

func TestStartingEquityTurnsMoneyIntoReturns(t *testing.T) {
	t.Parallel()
	equity := decimal.NewFromInt(1000)
	series := fromTrades(t, time.UTC, &equity, closed(0, "250"), closed(1, "-125"))
	assert.InDeltaSlice(t, []float64{0.25, -0.1}, series.Values, 1e-12)
	described := validation.Judge(series, 1, nil).Stats
	assert.InDelta(t, 125, described.MaxDrawdown, 0)
	assert.InDelta(t, 10, *described.MaxDrawdownPct, 1e-9)

	_, err := validation.FromTrades([]validation.Trade{closed(0, "5"), closed(1, "-1005")}, time.UTC, &equity)
	assert.ErrorContains(t, err, "starting_equity is all lost by 2021-01-05")
}

func TestAMistypedYearIsRefused(t *testing.T) {
	t.Parallel()
	_, err := validation.FromTrades([]validation.Trade{closed(0, "1"), closed(-365*1800, "1")}, time.UTC, nil)
	assert.ErrorContains(t, err, "over 100 years")
}

func TestARegimeThatTheTradesNameCanTakeAPassAway(t *testing.T) {
	t.Parallel()
	var trades []validation.Trade
	for day := range 240 {
		trade := closed(day, []string{"40", "-10", "-12", "30", "50", "2"}[day%6])
		trade.Regime = []string{"trending", "trending", "ranging"}[day%3]
		trades = append(trades, trade)
	}
	result := validation.Judge(fromTrades(t, time.UTC, nil, trades...), 1, nil)
	ranging := result.Tests.Regime.Regimes["ranging"]
	assert.Equal(t, validation.ByTags, result.Tests.Regime.Basis)
	assert.Equal(t, validation.Weak, ranging.Strength)
	assert.Equal(t, 80, *ranging.Trades)
	assert.Equal(t, "-400", ranging.TotalPnL.String())
	assert.Equal(t, validation.Pass, result.Tests.DSR.Verdict)
	assert.Equal(t, validation.Caution, result.Verdict)
}
