package backtest_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

func TestWithNoEarlierBarsOnlyALongAverageIsWarnedOf(t *testing.T) {
	series := seriesOf(t, slices.Repeat([]ohlc{{100, 101, 99, 100}}, 90*24))
	warningsOf := func(field string) []string {
		p := patternOf(pattern.Long, pattern.Exit{MaxHoldingBars: new(1)}, pattern.Condition{Field: field, Op: pattern.Above, Value: 1})
		return run(t, series, p, backtest.Costs{}).Warnings
	}
	assert.Equal(t, []string{"ema_200 has no value on 199 of the 2160 bars, which therefore cannot signal."}, warningsOf("ema_200"))
	assert.Empty(t, warningsOf("ema_50"))
}
