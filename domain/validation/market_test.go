package validation_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/validation"
)

func regimesOf(t *testing.T, strategy, benchmark []float64) validation.RegimeTest {
	t.Helper()
	series := seriesOf(t, daily(strategy))
	market, err := validation.MarketFor(series, seriesOf(t, daily(benchmark)))
	require.NoError(t, err)
	return validation.Judge(series, 1, market).Tests.Regime
}

func TestAStrategyThatRidesTheMarketIsWeakWhenItFalls(t *testing.T) {
	t.Parallel()
	market := slices.Concat(zigzag(1000, 0.002, 0.01), zigzag(600, -0.002, 0.01), zigzag(20, 0, 0.04))
	test := regimesOf(t, market, market)
	assert.Equal(t, validation.Caution, test.Verdict)
	assert.Equal(t, validation.Strong, test.Regimes["bull"].Strength)
	assert.Equal(t, validation.Weak, test.Regimes["bear"].Strength)
	assert.Equal(t, validation.TooFew, test.Regimes["crisis"].Strength)
	assert.Contains(t, test.Note, "covers 1437 of the 1620 days", "the first half year has no trend yet")
}

func TestADaysOwnMoveDoesNotChooseItsRegime(t *testing.T) {
	t.Parallel()
	calm := zigzag(400, 0.002, 0.01)
	assert.NotContains(t, regimesOf(t, append(slices.Clone(calm), -0.6), append(slices.Clone(calm), -0.6)).Regimes, "crisis")
	after := append(slices.Clone(calm), -0.6, 0.03)
	crisis := regimesOf(t, after, after).Regimes["crisis"]
	assert.Equal(t, 1, crisis.Observations)
	assert.InDelta(t, 0.03, *crisis.TotalReturn, 1e-12)
}

func TestABenchmarkThatCannotBeMatchedIsRefused(t *testing.T) {
	t.Parallel()
	returns := noise(rand.New(rand.NewPCG(7, 8)), 400, 0)
	earlier, monthly := daily(returns), daily(returns)
	for i := range returns {
		earlier.Rows[i].Time, monthly.Rows[i].Time = monday.AddDate(-2, 0, i), monday.AddDate(0, i, 0)
	}
	for says, benchmark := range map[string]validation.Column{
		"both files need dates": undated(returns...), "covers none of the strategy's dates": earlier, "12 rows a year": monthly,
	} {
		_, err := validation.MarketFor(seriesOf(t, daily(returns)), seriesOf(t, benchmark))
		assert.ErrorContains(t, err, says)
	}
}
