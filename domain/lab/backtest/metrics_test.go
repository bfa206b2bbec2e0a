package backtest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
)

var always = pattern.Condition{Field: "price", Op: pattern.Above, Value: 0}

func TestAWinningTradeShowsTheDrawdownThatItSatThrough(t *testing.T) {
	series := seriesOf(t, afterCalm(100, ohlc{100, 100, 80, 80}, ohlc{80, 110, 80, 110}, ohlc{110, 121, 110, 121}))
	engine := engineOf(t, series, backtest.Settings{WarmUp: calmBars - 1})
	result, err := engine.Run(once(pattern.Long, pattern.Exit{MaxHoldingBars: new(2)}))
	require.NoError(t, err)

	mean, deviation := stat.MeanStdDev([]float64{0, -0.2, 0.375, 0}, nil)
	assert.InDelta(t, mean/deviation*math.Sqrt(8760), result.SharpeRatio, 1e-9)
	assert.InDelta(t, 20, result.MaxDrawdownPct, 1e-9)
	assert.InDelta(t, 10, result.TotalReturnPct, 1e-9)
	assert.InDelta(t, 50, result.ExposurePct, 1e-9)
	assert.InDelta(t, 999, result.ProfitFactor, 0)
	assert.InDeltaSlice(t, []float64{1, 0.8, 1.1, 1.1}, result.Curve.Equity, 1e-12)
	assert.InDeltaSlice(t, []float64{0, 0.2, 0, 0}, result.Curve.Drawdown, 1e-12)
	assert.InDeltaSlice(t, []float64{1, 0.8, 1.1, 1.21}, result.Curve.BuyAndHold, 1e-12)
	assert.InDelta(t, 21, result.BuyAndHold.TotalPnL, 1e-9)
	assert.Len(t, result.Curve.Points(5), 5)
}

func TestTradeStatisticsCountABreakEvenAsALoss(t *testing.T) {
	// +6, -1, 0, -2, +1
	series := seriesOf(t, afterCalm(100,
		ohlc{100, 106, 100, 106}, ohlc{106, 106, 105, 105}, ohlc{105, 105, 105, 105}, ohlc{105, 105, 103, 103}, ohlc{103, 104, 103, 104}))
	result, err := engineOf(t, series, backtest.Settings{WarmUp: calmBars - 1}).Run(patternOf(pattern.Long, pattern.Exit{MaxHoldingBars: new(1)}, always))
	require.NoError(t, err)
	assert.Equal(t, []int{5, 3}, []int{result.TradeCount, result.ConsecutiveLossesMax})
	assert.InDeltaSlice(t, []float64{0.4, 7.0 / 3, 4, 0.8, 3.5*0.4 - 1*0.6, 1, 300.0 / 106},
		[]float64{result.WinRate, result.ProfitFactor, result.TotalPnL, result.AvgTradePnL, result.Expectancy, result.AvgHoldingBars, result.MaxDrawdownPct}, 1e-9)
}

func TestAShortCanLoseTheWholeAccountAndNoMore(t *testing.T) {
	series := seriesOf(t, afterCalm(100, ohlc{100, 250, 100, 250}, ohlc{250, 250, 90, 90}))
	result := run(t, series, once(pattern.Short, pattern.Exit{}), backtest.Costs{})
	assert.InDeltaSlice(t, []float64{-100, 100, 10}, []float64{result.TotalReturnPct, result.MaxDrawdownPct, result.TotalPnL}, 1e-9)
	assert.Negative(t, result.SharpeRatio)
	assert.Contains(t, result.Warnings[len(result.Warnings)-1], "lost the whole account")
}

func TestAThinnedCurveKeepsItsEndsAndExtremes(t *testing.T) {
	result := run(t, synthetic.Market{}.Bars(3, 5000), patternOf(pattern.Long, pattern.Exit{MaxHoldingBars: new(50)}, always), backtest.Costs{})
	points := result.Curve.Points(20)
	assert.LessOrEqual(t, len(points), 20)
	var deepest, highest float64
	for _, point := range points {
		deepest, highest = max(deepest, point.DrawdownPct), max(highest, point.ReturnPct)
	}
	assert.InDelta(t, result.MaxDrawdownPct, deepest, 1e-9)
	assert.InDelta(t, 100*(slices.Max(result.Curve.Equity)-1), highest, 1e-9)
	assert.InDelta(t, result.TotalReturnPct, points[len(points)-1].ReturnPct, 1e-9)
	assert.True(t, slices.IsSortedFunc(points, func(a, b backtest.Point) int { return a.Time.Compare(b.Time) }))
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, settings := range map[string]backtest.Settings{
		"fee_pct must be from 0 to 10":      {Costs: backtest.Costs{FeePct: -0.1}},
		"slippage_pct must be from 0 to 10": {Costs: backtest.Costs{SlippagePct: math.NaN()}},
		"needs at least 2 bars":             {WarmUp: calmBars - 1},
	} {
		_, err := backtest.New(seriesOf(t, afterCalm(100)), settings)
		assert.ErrorContains(t, err, want)
	}
}
