package backtest_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/stats"
)

var costly = backtest.Settings{Costs: backtest.Costs{FeePct: 0.1, SlippagePct: 0.05}}

// onEveryField has a pattern for each field that has a column, with random sides, thresholds and exits.
func onEveryField(random *rand.Rand, engine *backtest.Engine) []pattern.Pattern {
	var patterns []pattern.Pattern
	for _, field := range feature.Fields() {
		bar := engine.Bars().Len() - 1 - random.IntN(200)
		value := engine.Column(field.Name)[bar]
		c := pattern.Condition{Field: field.Name, Op: []pattern.Op{pattern.AtLeast, pattern.AtMost}[random.IntN(2)], Value: value}
		switch field.Unit {
		case feature.Name:
			continue
		case feature.Choice:
			c.Op, c.Value = pattern.Equal, field.Choices[int(value)]
		case feature.Instant:
			c.Value = engine.Bars().OpenTime(bar).Format("2006-01-02T15:04")
		default:
		}
		atrs := func() *float64 { return new(float64(random.IntN(4))) }
		exit := pattern.Exit{StopLossATR: atrs(), TakeProfitATR: atrs(), TrailingStopATR: atrs(), MaxHoldingBars: new(random.IntN(10))}
		patterns = append(patterns, patternOf([]pattern.Direction{pattern.Long, pattern.Short}[random.IntN(2)], exit, c))
	}
	return patterns
}

func TestLaterBarsNeverChangeAnEarlierSignalOrTrade(t *testing.T) {
	compared := 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		series, other := synthetic.Market{Clustered: true}.Bars(seed, 800), synthetic.Market{Noise: 0.02}.Bars(seed+100, 900)
		cut := 400 + random.IntN(399)
		changed := series.Slice(0, cut)
		for i := cut; i < other.Len(); i++ {
			require.NoError(t, changed.Append(other.At(i)))
		}
		type past struct {
			signals []int
			trades  []backtest.Trade
			equity  []float64
		}
		before := func(engine *backtest.Engine, p pattern.Pattern) past {
			signals, err := engine.Signals(p)
			require.NoError(t, err)
			result, err := engine.Run(p)
			require.NoError(t, err)
			return past{
				append([]int{}, slices.DeleteFunc(signals, func(bar int) bool { return bar >= cut })...),
				slices.DeleteFunc(result.Trades, func(trade backtest.Trade) bool { return trade.ExitBar >= cut }),
				result.Curve.Equity[:cut],
			}
		}
		first, second := engineOf(t, series, costly), engineOf(t, changed, costly)
		for _, p := range onEveryField(random, first) {
			want := before(first, p)
			require.Equal(t, want, before(second, p), "seed %d: %s", seed, p.Rules())
			compared += len(want.trades)
		}
	}
	assert.Greater(t, compared, 10_000)
}

func TestConditionsSelectTheBarsThatTheyName(t *testing.T) {
	series := synthetic.Market{}.Bars(5, 700)
	engine := engineOf(t, series, backtest.Settings{WarmUp: 400})
	hour := func(i int) int { return engine.Bars().OpenTime(i).Hour() }
	at := func(name string, i int) float64 { return engine.Column(name)[i] }
	const anyBar = `{"field":"price","op":"gt","value":0}`
	for _, c := range []struct {
		conditions, validity string
		holds                func(i int) bool
	}{
		{`{"field":"hour_utc","op":"gt","value":20}`, ``, func(i int) bool { return hour(i) > 20 }},
		{`{"field":"hour_utc","op":"gte","value":20}`, ``, func(i int) bool { return hour(i) >= 20 }},
		{`{"field":"hour_utc","op":"lt","value":2}`, ``, func(i int) bool { return hour(i) < 2 }},
		{`{"field":"hour_utc","op":"lte","value":2}`, ``, func(i int) bool { return hour(i) <= 2 }},
		{`{"field":"hour_utc","op":"neq","value":0}`, ``, func(i int) bool { return hour(i) != 0 }},
		{`{"field":"hour_utc","op":"in","value":[23,1]}`, ``, func(i int) bool { return hour(i) == 23 || hour(i) == 1 }},
		{
			`{"field":"hour_utc","op":"between","value":[3,14]},{"field":"session","op":"neq","value":"london"}`, ``,
			func(i int) bool { return slices.Contains([]int{3, 4, 5, 6, 13, 14}, hour(i)) },
		},
		{`{"field":"price","op":"lt","value":"bb_lower"}`, ``, func(i int) bool { return at("price", i) < at("bb_lower", i) }},
		{`{"field":"timestamp","op":"gte","value":"2024-01-21"}`, ``, func(i int) bool { return 400+i >= 20*24 }},
		{`{"field":"symbol","op":"in","value":["x","synthetic"]}`, ``, func(int) bool { return true }},
		{`{"field":"symbol","op":"neq","value":"synthetic"}`, ``, func(int) bool { return false }},
		{anyBar, `"session":"overlap"`, func(i int) bool { return hour(i) >= 13 && hour(i) <= 15 }},
		{anyBar, `"regime":"ranging","volatility_regime":"low"`, func(i int) bool { return at("regime", i) == 0 && at("atr_percentile", i) <= 25 }},
		{anyBar, `"min_trend_12h_pct":0,"max_trend_12h_pct":1`, func(i int) bool { return at("trend_12h_pct", i) >= 0 && at("trend_12h_pct", i) <= 1 }},
		{anyBar, `"min_atr_d1":50`, func(int) bool { return false }},
		{anyBar, `"max_atr_d1":50`, func(int) bool { return true }},
	} {
		p, err := pattern.Parse([]byte(`{"name":"p","entry_condition":{"conditions":[` + c.conditions + `]},"validity_conditions":{` + c.validity + `}}`))
		require.NoError(t, err)
		var want []int
		for i := range engine.Bars().Len() {
			if c.holds(i) {
				want = append(want, i)
			}
		}
		got, err := engine.Signals(p)
		require.NoError(t, err)
		assert.Equal(t, want, got, p.Rules())
	}
}

// ledger is each bar's return, from the cash and units of an account that makes the trades.
func ledger(series *bars.Series, trades []backtest.Trade, feePct float64) []float64 {
	returns := make([]float64, series.Len())
	cash, units, equity, fee := 1.0, 0.0, 1.0, feePct/100
	for bar, price := range series.Close {
		if len(trades) > 0 && trades[0].EntryBar == bar {
			units = cash / (trades[0].EntryPrice * (1 + fee))
			if trades[0].Direction == pattern.Short {
				units = -units
			}
			cash -= (units + fee*math.Abs(units)) * trades[0].EntryPrice
		}
		if len(trades) > 0 && trades[0].ExitBar == bar {
			cash += (units - fee*math.Abs(units)) * trades[0].ExitPrice
			units, trades = 0, trades[1:]
		}
		returns[bar], equity = (cash+units*price)/equity-1, cash+units*price
	}
	return returns
}

func TestScoresAgreeWithALedgerOfTheTradesOnAnyNumberOfCores(t *testing.T) {
	series := synthetic.Market{Clustered: true}.Bars(7, 2000)
	engine := engineOf(t, series, costly)
	patterns := onEveryField(rand.New(rand.NewPCG(7, 1)), engine)
	scores, err := engineOf(t, series, costly).Score(t.Context(), patterns, backtest.Batch{Blocks: 4})
	require.NoError(t, err)
	alone, err := engine.Score(t.Context(), patterns, backtest.Batch{Workers: 1, Blocks: 4})
	require.NoError(t, err)
	require.Equal(t, alone, scores)

	for i, p := range patterns {
		result, err := engine.Run(p)
		require.NoError(t, err)
		require.Equal(t, result.Metrics, scores[i].Metrics)
		returns := ledger(series, result.Trades, costly.Costs.FeePct)
		mean, deviation := stat.MeanStdDev(returns, nil)
		require.InDeltaSlice(t,
			[]float64{mean / deviation * math.Sqrt(8760), 100 * stats.MaxDrawdown(returns), 100 * (stats.Compound(returns)[1999] - 1), stats.Sum(returns[1500:])},
			[]float64{result.SharpeRatio, result.MaxDrawdownPct, result.TotalReturnPct, scores[i].Blocks[3].Sum}, 1e-8, p.Rules())
	}
}

func TestScoringAllocatesNothingPerBarOrPerTrade(t *testing.T) {
	patterns := []pattern.Pattern{patternOf(pattern.Long, pattern.Exit{MaxHoldingBars: new(2), TrailingStopATR: new(1.0)},
		pattern.Condition{Field: "price", Op: pattern.Above, Value: "sma_20"})}
	allocations := func(n int) float64 {
		engine := engineOf(t, synthetic.Market{}.Bars(1, n), costly)
		return testing.AllocsPerRun(20, func() {
			_, err := engine.Score(t.Context(), patterns, backtest.Batch{Workers: 1, Blocks: 10})
			require.NoError(t, err)
		})
	}
	// The runtime's own allocations, for a goroutine, vary by one or two.
	assert.InDelta(t, allocations(500), allocations(50_000), 2)
}

func TestScoringStopsWhenItsContextEndsOrAPatternIsInvalid(t *testing.T) {
	engine := engineOf(t, synthetic.Market{}.Bars(1, 100), costly)
	patterns := []pattern.Pattern{patternOf(pattern.Long, pattern.Exit{}, always), patternOf("up", pattern.Exit{}, always)}
	_, err := engine.Score(t.Context(), patterns, backtest.Batch{})
	require.ErrorContains(t, err, "pattern 1: entry_condition.direction")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = engine.Score(ctx, patterns[:1], backtest.Batch{})
	assert.ErrorIs(t, err, context.Canceled)
}
