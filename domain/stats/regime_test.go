package stats_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/stats"
)

// zigzag moves by the drift, and by the swing up and down in turn.
func zigzag(n int, drift, swing float64) []float64 {
	return slices.Repeat([]float64{drift + swing, drift - swing}, n/2)
}

func TestAMarketIsNamedForItsTrendAndItsStress(t *testing.T) {
	t.Parallel()
	regimes := stats.MarketRegimes(slices.Concat(
		zigzag(200, 0.002, 0.01), zigzag(200, 0, 0.01), zigzag(200, -0.002, 0.01), zigzag(40, -0.002, 0.04),
		zigzag(200, 0.004, 0.01), zigzag(40, 0.004, 0.04)), 252)
	for day, want := range map[int]stats.Regime{
		124: "", 125: stats.Bull, 399: stats.Range, 599: stats.Bear, 639: stats.Crisis,
		879: stats.Bull, // a wild rally is no crisis
	} {
		assert.Equal(t, want, regimes[day], "day %d", day)
	}
}

func TestAPeriodsOwnReturnIsNotInItsVolatilityRegime(t *testing.T) {
	t.Parallel()
	returns := slices.Concat(zigzag(100, 0, 0.04), zigzag(90, 0, 0.02), zigzag(110, 0, 0.01), []float64{0.9})
	regimes := stats.VolatilityRegimes(returns, 10)
	for day, want := range map[int]stats.Regime{9: "", 10: stats.HighVolatility, 150: stats.MidVolatility, 300: stats.LowVolatility} {
		assert.Equal(t, want, regimes[day], "day %d", day)
	}
}

func TestAVolatilityThatNeverChangesIsOneRegime(t *testing.T) {
	t.Parallel()
	regimes := stats.VolatilityRegimes(zigzag(300, 0.001, 0.01), 60)
	assert.Equal(t, []stats.Regime{"", stats.MidVolatility}, slices.Compact(regimes))
}
