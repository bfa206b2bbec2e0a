package backtest_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// ohlc is a bar's open, high, low and close.
type ohlc [4]float64

// calmBars warm the ATR up. The last of them, at 20:00, is the one on which [once] signals.
const calmBars = 21

func seriesOf(t *testing.T, prices []ohlc) *bars.Series {
	t.Helper()
	series := bars.New("BTCUSDT", bars.Hour, len(prices))
	for i, p := range prices {
		require.NoError(t, series.Append(bars.Bar{Time: time.Date(2024, 1, 1, i, 0, 0, 0, time.UTC), Open: p[0], High: p[1], Low: p[2], Close: p[3]}))
	}
	return series
}

// afterCalm closes at the price with an ATR of exactly 1, and goes on with the given bars.
func afterCalm(price float64, next ...ohlc) []ohlc {
	return append(slices.Repeat([]ohlc{{price, price + 0.5, price - 0.5, price}}, calmBars), next...)
}

func patternOf(direction pattern.Direction, exit pattern.Exit, conditions ...pattern.Condition) pattern.Pattern {
	return pattern.Pattern{Name: "p", Entry: pattern.Entry{Direction: direction, Conditions: conditions}, Exit: exit}
}

func once(direction pattern.Direction, exit pattern.Exit) pattern.Pattern {
	return patternOf(direction, exit, pattern.Condition{Field: "hour_utc", Op: pattern.Equal, Value: calmBars - 1})
}

func engineOf(t *testing.T, series *bars.Series, settings backtest.Settings) *backtest.Engine {
	t.Helper()
	engine, err := backtest.New(series, settings)
	require.NoError(t, err)
	return engine
}

func run(t *testing.T, series *bars.Series, p pattern.Pattern, costs backtest.Costs) backtest.Result {
	t.Helper()
	result, err := engineOf(t, series, backtest.Settings{Costs: costs}).Run(p)
	require.NoError(t, err)
	return result
}

// testdata/backtest.json has synthetic bars, and the trades that backtesting.py 0.6.6 made on them.
func TestEveryTradeMatchesBacktestingPy(t *testing.T) {
	document, err := os.ReadFile("testdata/backtest.json")
	require.NoError(t, err)
	var vector struct {
		Bars   struct{ Open, High, Low, Close []float64 }
		NetPnL float64 `json:"net_pnl"`
		Trades []struct {
			EntryBar    int `json:"entry_bar"`
			ExitBar     int `json:"exit_bar"`
			Entry, Exit float64
			NetPnL      float64 `json:"net_pnl"`
			Tags        []string
		}
	}
	require.NoError(t, json.Unmarshal(document, &vector))
	var prices []ohlc
	for i, open := range vector.Bars.Open {
		prices = append(prices, ohlc{open, vector.Bars.High[i], vector.Bars.Low[i], vector.Bars.Close[i]})
	}
	p := patternOf(pattern.Long, pattern.Exit{StopLossATR: new(0.6), TakeProfitATR: new(0.8)}, pattern.Condition{Field: "rsi_14", Op: pattern.Below, Value: 55})
	result := run(t, seriesOf(t, prices), p, backtest.Costs{FeePct: 0.1})

	require.Len(t, result.Trades, 139)
	for i, want := range vector.Trades {
		got := result.Trades[i]
		require.Equal(t, []int{want.EntryBar, want.ExitBar}, []int{got.EntryBar, got.ExitBar}, "trade %d", i)
		require.InDeltaSlice(t, []float64{want.Entry, want.Exit, want.NetPnL}, []float64{got.EntryPrice, got.ExitPrice, got.PnL}, 1e-7, "trade %d", i)
		require.Equal(t, slices.Contains(want.Tags, "stop_and_target_in_one_bar"), got.Ambiguous, "trade %d", i)
	}
	assert.InDelta(t, vector.NetPnL, result.TotalPnL, 1e-7)
	assert.Equal(t, 6, result.AmbiguousBars)
}

func TestFillsFollowTheRulesOnBothSides(t *testing.T) {
	stop, target, trail := pattern.Exit{StopLossATR: new(2.0)}, pattern.Exit{TakeProfitATR: new(2.0)}, pattern.Exit{TrailingStopATR: new(2.0)}
	both := pattern.Exit{StopLossATR: new(2.0), TakeProfitATR: new(2.0)}
	for name, c := range map[string]struct {
		prices      []ohlc
		exit        pattern.Exit
		entry, left float64
		reason      backtest.ExitReason
		held        int
	}{
		"a signal fills at the next open":         {afterCalm(100, ohlc{103, 104, 103, 104}), stop, 103, 104, backtest.EndOfData, 1},
		"levels hang on the signal's close":       {afterCalm(100, ohlc{101, 104, 101, 104}), target, 101, 102, backtest.TakeProfit, 1},
		"a gap through a stop fills at the open":  {afterCalm(50, ohlc{50, 50, 50, 50}, ohlc{45, 46, 44, 45}), stop, 50, 45, backtest.StopLoss, 2},
		"a gap through a target does too":         {afterCalm(50, ohlc{50, 50, 50, 50}, ohlc{55, 56, 54, 55}), target, 50, 55, backtest.TakeProfit, 2},
		"an entry beyond its stop leaves at once": {afterCalm(50, ohlc{45, 49, 44, 49}), stop, 45, 45, backtest.StopLoss, 1},
		"the stop comes before the target":        {afterCalm(100, ohlc{100, 105, 98, 104}), both, 100, 98, backtest.StopLoss, 1},
		"even after a gap through the target":     {afterCalm(50, ohlc{50, 50, 50, 50}, ohlc{55, 56, 47, 49}), both, 50, 48, backtest.StopLoss, 2},
		"a stop is tested before it trails":       {afterCalm(100, ohlc{100, 110, 97, 97}), trail, 100, 98, backtest.TrailingStop, 1},
		"a trailing stop never falls back": {
			afterCalm(100, ohlc{100, 110, 99, 110}, ohlc{109, 109, 108.5, 109}, ohlc{109, 109, 105, 105}), trail, 100, 108, backtest.TrailingStop, 3,
		},
		"the nearer of two stops acts": {
			afterCalm(100, ohlc{100, 100, 90, 90}), pattern.Exit{StopLossATR: new(1.0), TrailingStopATR: new(2.0)}, 100, 99, backtest.StopLoss, 1,
		},
		"the time limit counts the entry bar": {
			afterCalm(100, ohlc{100, 101, 100, 101}, ohlc{101, 102, 101, 102}, ohlc{103, 104, 103, 104}),
			pattern.Exit{MaxHoldingBars: new(2)}, 100, 102, backtest.TimeLimit, 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(direction pattern.Direction, prices []ohlc, entry, left float64) {
				trades := run(t, seriesOf(t, prices), once(direction, c.exit), backtest.Costs{}).Trades
				require.Len(t, trades, 1, direction)
				got := trades[0]
				assert.Equal(t, []any{entry, left, c.left - c.entry, c.reason, c.held},
					[]any{got.EntryPrice, got.ExitPrice, got.PnL, got.ExitReason, got.HoldingBars}, direction)
			}
			check(pattern.Long, c.prices, c.entry, c.left)
			var mirrored []ohlc
			for _, p := range c.prices {
				mirrored = append(mirrored, ohlc{200 - p[0], 200 - p[2], 200 - p[1], 200 - p[3]})
			}
			check(pattern.Short, mirrored, 200-c.entry, 200-c.left)
		})
	}
}

func TestFeesTurnASmallGainIntoALoss(t *testing.T) {
	result := run(t, seriesOf(t, afterCalm(100, ohlc{100, 100.15, 100, 100.15})), once(pattern.Long, pattern.Exit{}), backtest.Costs{FeePct: 0.1})
	assert.InDelta(t, -5.015, 100*result.TotalPnL, 1e-9)
	assert.Zero(t, result.WinRate)
	assert.Contains(t, result.Warnings, "The last trade was still open when the bars ended, and was closed at the last close.")
}

func TestSlippageIsAgainstTheTraderOnEveryFillButATargets(t *testing.T) {
	series := seriesOf(t, afterCalm(100, ohlc{100, 105, 99, 104}))
	for _, c := range []struct {
		pattern pattern.Pattern
		prices  []float64
	}{
		{once(pattern.Long, pattern.Exit{TakeProfitATR: new(2.0)}), []float64{101, 102}},
		{once(pattern.Long, pattern.Exit{MaxHoldingBars: new(1)}), []float64{101, 102.96}},
		{once(pattern.Short, pattern.Exit{StopLossATR: new(2.0)}), []float64{99, 103.02}},
	} {
		trade := run(t, series, c.pattern, backtest.Costs{SlippagePct: 1}).Trades[0]
		assert.InDeltaSlice(t, c.prices, []float64{trade.EntryPrice, trade.ExitPrice}, 1e-9)
	}
}

func TestNothingIsEnteredWithoutCause(t *testing.T) {
	invalid := once(pattern.Long, pattern.Exit{})
	invalid.Validity.MinTrend12hPct = new(50.0)
	calm := afterCalm(100, ohlc{100, 101, 99, 100})
	for name, c := range map[string]struct {
		prices  []ohlc
		pattern pattern.Pattern
	}{
		"a validity condition fails": {calm, invalid},
		"there are no conditions":    {calm, patternOf(pattern.Long, pattern.Exit{})},
		"the signal is the last bar": {afterCalm(100), once(pattern.Long, pattern.Exit{})},
		"the field has no value":     {calm, patternOf(pattern.Long, pattern.Exit{}, pattern.Condition{Field: "sma_50", Op: pattern.NotEqual, Value: 1})},
		"flat prices look oversold": {
			slices.Repeat([]ohlc{{100, 100, 100, 100}}, 40),
			patternOf(pattern.Long, pattern.Exit{}, pattern.Condition{Field: "rsi_14", Op: pattern.Below, Value: 30}),
		},
	} {
		result := run(t, seriesOf(t, c.prices), c.pattern, backtest.Costs{})
		assert.Zero(t, result.Metrics, name)
		assert.NotEmpty(t, result.Warnings, name)
	}
}
