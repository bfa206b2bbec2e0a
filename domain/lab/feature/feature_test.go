package feature_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
)

// hourly starts on a Monday at midnight.
func hourly(t *testing.T, n int, bar func(i float64) bars.Bar) *feature.Table {
	t.Helper()
	series := bars.New("X", bars.Hour, n)
	for i := range n {
		b := bar(float64(i))
		b.Time = time.Date(2024, 1, 1, i, 0, 0, 0, time.UTC)
		require.NoError(t, series.Append(b))
	}
	return feature.NewTable(series)
}

// ramp moves by a step each bar, with no wicks.
func ramp(step float64) func(float64) bars.Bar {
	return func(i float64) bars.Bar {
		open, closing := 1000+step*i, 1000+step*(i+1)
		return bars.Bar{Open: open, High: max(open, closing), Low: min(open, closing), Close: closing, Volume: i}
	}
}

func doji(width float64) bars.Bar {
	return bars.Bar{Open: 1000, High: 1000 + width/2, Low: 1000 - width/2, Close: 1000}
}

func word(table *feature.Table, name string, bar int) string {
	return feature.Lookup(name).Choices[int(table.Column(name)[bar])]
}

func TestEachFieldStartsWhenItsHistoryIsLongEnough(t *testing.T) {
	table := hourly(t, 400, ramp(1))
	// The deviation of 20 consecutive whole numbers.
	deviation := math.Sqrt((20*20 - 1) / 12.0)
	for name, want := range map[string]struct {
		bar   int
		value float64
	}{
		"price": {0, 1001}, "timestamp": {0, 1704067200e6}, "change_pct": {1, 100.0 / 1001},
		"trend_12h": {12, 12}, "trend_24h": {24, 24}, "trend_12h_pct": {12, 1200.0 / 1001}, "trend_24h_pct": {24, 2400.0 / 1001},
		"atr_h1": {14, 1}, "atr_pct": {14, 100.0 / 1015}, "atr_percentile": {15, 0},
		"atr_h4": {15*4 - 1, 4}, "atr_d1": {15*24 - 1, 24}, "atr_ratio_h1_d1": {15*24 - 1, 1.0 / 24},
		"rsi_2": {2, 100}, "rsi_14": {14, 100}, "adx_14": {27, 100}, "sma_200": {199, 1100.5}, "ema_12": {11, 1006.5},
		"bb_upper": {19, 1010.5 + 2*deviation}, "bb_middle": {19, 1010.5}, "bb_lower": {19, 1010.5 - 2*deviation},
		"bb_percent_b": {19, 0.5 + 9.5/(4*deviation)}, "bb_width_pct": {19, 400 * deviation / 1010.5}, "volume_ratio": {19, 2},
	} {
		column := table.Column(name)
		assert.InDelta(t, want.value, column[want.bar], 1e-9, name)
		assert.True(t, want.bar == 0 || math.IsNaN(column[want.bar-1]), name)
	}
}

func TestTheCalendarIsInUTCAndTheWeekStartsOnMonday(t *testing.T) {
	table := hourly(t, 168, ramp(1))
	for hour, session := range map[int]string{0: "asia", 6: "asia", 7: "london", 12: "london", 13: "overlap", 15: "overlap", 16: "newyork", 20: "newyork", 21: "asia"} {
		assert.Equal(t, session, word(table, feature.Session, 24+hour))
		assert.InDelta(t, hour, table.Column(feature.HourUTC)[24+hour], 0)
	}
	assert.InDelta(t, 0, table.Column(feature.DayOfWeek)[23], 0)
	assert.InDelta(t, 6, table.Column(feature.DayOfWeek)[167], 0)
}

func TestRegimesFollowTheirDocumentedRules(t *testing.T) {
	// Three wild bars have nearly left the ATR, but are still among the latest 20.
	afterAStorm := func(i float64) bars.Bar {
		if i >= 40 && i < 43 {
			return doji(500)
		}
		return doji(1)
	}
	assert.Equal(t, "trending_up", word(hourly(t, 60, ramp(2)), feature.Regime, 59))
	assert.Equal(t, "trending_down", word(hourly(t, 60, ramp(-2)), feature.Regime, 59))
	assert.Equal(t, "ranging", word(hourly(t, 60, ramp(1)), feature.Regime, 59), "0.9% above the mean")
	assert.Equal(t, "volatile", word(hourly(t, 60, afterAStorm), feature.Regime, 59))
}

func TestVolatilityIsRankedAmongTheLatestSixtyBars(t *testing.T) {
	// The range steps from 1 to 2 at bar 100. At bar 113 the ATR is 2-(13/14)^14 = 1.646, which is
	// over the 32 means of 1 and the 9 that hold up to nine wide bars: 41 of 46.
	stepped := hourly(t, 114, func(i float64) bars.Bar { return doji(1 + math.Floor(i/100)) })
	assert.InDelta(t, 89.1, stepped.Column("atr_percentile")[113], 1e-9)
	assert.Equal(t, "high", word(stepped, feature.VolatilityRegime, 113))

	steady := hourly(t, 100, func(float64) bars.Bar { return doji(0.1) })
	assert.Equal(t, "low", word(steady, feature.VolatilityRegime, 99))
}

func TestNoFieldLooksAheadEvenAcrossGapsAndOffTheGrid(t *testing.T) {
	series := synthetic.Market{Clustered: true}.Bars(1, 700)
	for i := range series.Time {
		series.Time[i] += (time.Duration(i/90)*5*time.Hour - time.Duration(i/71)*40*time.Minute).Microseconds()
	}
	require.NoError(t, series.Check())
	whole := feature.NewTable(series)
	for n := 0; n < series.Len(); n += 1 + n/100 {
		part := feature.NewTable(series.Slice(0, n))
		for _, name := range feature.Names() {
			for i, got := range part.Column(name) {
				if want := whole.Column(name)[i]; got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
					t.Fatalf("%s at bar %d is %v of %d bars, and %v of them all", name, i, got, n, want)
				}
			}
		}
	}
}

func TestAfterTheWarmUpEveryFieldIsAsOnTheWholeHistory(t *testing.T) {
	const start = 1013
	warmUp := feature.WarmUp(bars.Hour)
	series := synthetic.Market{Clustered: true}.Bars(1, start+warmUp+100)
	whole, part := feature.NewTable(series), feature.NewTable(series.Slice(start, series.Len()))
	for _, field := range feature.Fields() {
		if field.Name == feature.Symbol {
			continue
		}
		tolerance := 1e-9
		if field.Name == feature.DailyATR || field.Name == "atr_ratio_h1_d1" {
			tolerance = 1e-4
		}
		for i, want := range whole.Column(field.Name)[start+warmUp:] {
			require.InDelta(t, want, part.Column(field.Name)[warmUp+i], tolerance*math.Abs(want), field.Name)
		}
	}
}

func TestEveryFieldHasAValueAfterTheWarmUp(t *testing.T) {
	warmUp := feature.WarmUp(bars.Hour)
	table := feature.NewTable(synthetic.Market{Start: time.Date(2024, 1, 1, 1, 0, 0, 0, time.UTC)}.Bars(1, warmUp+1))
	for _, name := range feature.Names() {
		assert.Equal(t, name == feature.Symbol, math.IsNaN(table.Column(name)[warmUp]), name)
	}
}
