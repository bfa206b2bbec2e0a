package stats_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/stats"
)

// vector is a synthetic series of testdata/sharpe.json, with what scipy 1.18.1 and numpy 2.5.4 computed from it.
type vector struct {
	Name                                   string
	Returns                                []float64
	PeriodsPerYear                         float64 `json:"periods_per_year"`
	Mean, Std, Sharpe, Skew, Kurtosis, PSR float64
	SharpeAnnual                           float64 `json:"sharpe_annual"`
	DSR                                    map[int]struct{ SR0, DSR float64 }
	DSRGivenVariance                       map[int]struct{ SR0, DSR float64 } `json:"dsr_given_variance"`
	MinTRL                                 *float64                           `json:"min_trl"`
	MaxDrawdown                            float64                            `json:"max_drawdown"`
}

func vectors(t *testing.T) []vector {
	t.Helper()
	document, err := os.ReadFile("testdata/sharpe.json")
	require.NoError(t, err)
	var file struct{ Series []vector }
	require.NoError(t, json.Unmarshal(document, &file))
	require.Len(t, file.Series, 4)
	return file.Series
}

func TestEveryFigureMatchesScipy(t *testing.T) {
	t.Parallel()
	for _, v := range vectors(t) {
		t.Run(v.Name, func(t *testing.T) {
			same := func(want, got float64) {
				t.Helper()
				assert.InDelta(t, want, got, max(1e-9*math.Abs(want), 1e-12))
			}
			moments, err := stats.MomentsOf(v.Returns)
			require.NoError(t, err)
			same(v.Mean, moments.Mean)
			same(v.Std, moments.Std)

			sharpe, err := stats.SharpeOf(v.Returns)
			require.NoError(t, err)
			same(v.Sharpe, sharpe.Ratio)
			same(v.Skew, sharpe.Skew)
			same(v.Kurtosis, sharpe.Kurtosis)
			same(v.SharpeAnnual, stats.Annualise(sharpe.Ratio, v.PeriodsPerYear))
			same(v.PSR, sharpe.Probabilistic(0))
			same(v.MaxDrawdown, stats.MaxDrawdown(v.Returns))

			for _, trials := range []int{1, 10, 100} {
				deflated, err := sharpe.Deflate(trials)
				require.NoError(t, err)
				same(v.DSR[trials].SR0, deflated.Hurdle)
				same(v.DSR[trials].DSR, deflated.Probability)

				deflated, err = sharpe.DeflateWithVariance(trials, 0.5/v.PeriodsPerYear)
				require.NoError(t, err)
				same(v.DSRGivenVariance[trials].SR0, deflated.Hurdle)
				same(v.DSRGivenVariance[trials].DSR, deflated.Probability)
			}

			periods, exists := sharpe.MinDeflatedRecord(1, 0.95)
			require.Equal(t, v.MinTRL != nil, exists)
			if exists {
				same(*v.MinTRL, periods)
			}
		})
	}
}

// quoted is a ratio as the papers quote it: for a year.
func quoted(annual, periodsPerYear float64, n int, skew, kurtosis float64) stats.Sharpe {
	return stats.Sharpe{Ratio: annual / math.Sqrt(periodsPerYear), N: n, Skew: skew, Kurtosis: kurtosis}
}

func TestTheDeflatedRatioMatchesThePapersExample(t *testing.T) {
	t.Parallel()
	deflate := func(skew, kurtosis float64, trials int) stats.Deflated {
		deflated, err := quoted(2.5, 250, 1250, skew, kurtosis).DeflateWithVariance(trials, 0.5/250)
		require.NoError(t, err)
		return deflated
	}
	assert.InDelta(t, 0.113172, deflate(-3, 10, 100).Hurdle, 1e-6)
	assert.InDelta(t, 0.9003968344, deflate(-3, 10, 100).Probability, 1e-9)
	assert.InDelta(t, 0.950502, deflate(-3, 10, 46).Probability, 1e-6)
	assert.InDelta(t, 0.950491, deflate(0, 3, 88).Probability, 1e-6)
}

func TestTheExpectedMaximumMatchesPublishedValues(t *testing.T) {
	t.Parallel()
	for trials, want := range map[int]float64{1: 0, 2: 0.519755, 10: 1.574598, 100: 2.5306028932, 1000: 3.255122, 45: math.Sqrt(4.9980870044)} {
		assert.InDelta(t, want, stats.ExpectedMaximum(trials), 1e-6, "%d trials", trials)
	}
}

func TestTheProbabilisticRatioAndTrackRecordMatchPublishedValues(t *testing.T) {
	t.Parallel()
	assert.InDelta(t, 0.9132343069, quoted(1.585, 12, 24, -2.448, 10.164).Probabilistic(0), 1e-9)
	assert.InDelta(t, 0.957278, quoted(1.14, 1, 250, 0, 3).Probabilistic(1), 1e-6)

	for ratio, days := range map[float64]float64{0.5: 2729.54, 1: 684.15} {
		periods, exists := quoted(ratio, 252, 0, 0, 3).MinDeflatedRecord(1, 0.95)
		require.True(t, exists)
		assert.InEpsilon(t, days, periods, 1e-5, ratio)
	}
}

func TestTheShortestDeflatedRecordIsWhereTheRatioFirstPasses(t *testing.T) {
	t.Parallel()
	sharpe := quoted(1.5, 252, 0, -0.5, 6)
	periods, exists := sharpe.MinDeflatedRecord(100, 0.95)
	require.True(t, exists)
	for n, passes := range map[float64]bool{math.Floor(periods): false, math.Ceil(periods): true} {
		sharpe.N = int(n)
		deflated, err := sharpe.Deflate(100)
		require.NoError(t, err)
		assert.Equal(t, passes, deflated.Probability >= 0.95)
	}
}

func TestFiveYearsNeedAHigherRatioAfterMoreTrials(t *testing.T) {
	t.Parallel()
	for trials, annual := range map[int]float64{1: 0.74, 100: 1.87} {
		sharpe := quoted(0, 252, 1250, 0, 3)
		deflated, err := sharpe.Deflate(trials)
		require.NoError(t, err)
		assert.InDelta(t, annual, stats.Annualise(sharpe.Needed(deflated, 0.95), 252), 0.01)
	}
}

func TestSmoothedReturnsDoNotPassAsSkill(t *testing.T) {
	t.Parallel()
	returns := vectors(t)[0].Returns
	smoothed := make([]float64, len(returns)-1)
	for i := range smoothed {
		smoothed[i] = (returns[i] + returns[i+1]) / 2
	}
	sharpe, err := stats.SharpeOf(smoothed)
	require.NoError(t, err)
	deflated, err := sharpe.Deflate(100)
	require.NoError(t, err)
	// Computed with Python's statistics module.
	assert.InDelta(t, 0.4918398713, sharpe.Autocorrelation, 1e-9)
	assert.InDelta(t, 0.9994490859, deflated.Probability, 1e-9)
	assert.InDelta(t, 0.8054495536, deflated.Guarded, 1e-9)
}

func TestWhatHasNoRatioIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		returns []float64
		want    error
	}{
		{nil, stats.ErrTooShort},
		{[]float64{0.01}, stats.ErrTooShort},
		{make([]float64, 50), stats.ErrNoVariance},
		{slices.Repeat([]float64{0.001}, 1000), stats.ErrNoVariance},
		{[]float64{0.01, math.NaN()}, stats.ErrNotFinite},
		{[]float64{0.01, math.Inf(1)}, stats.ErrNotFinite},
		{[]float64{1e200, -1e200}, stats.ErrNotFinite},
	} {
		_, err := stats.SharpeOf(c.returns)
		assert.ErrorIs(t, err, c.want)
	}

	_, err := quoted(1, 252, 500, 0, 3).Deflate(0)
	assert.ErrorIs(t, err, stats.ErrNoTrials)
	_, err = quoted(1, 252, 500, 0, 3).DeflateWithVariance(5, math.NaN())
	assert.ErrorIs(t, err, stats.ErrTrialVariance)
	_, err = quoted(1, 1, 500, 2, 5).Deflate(5)
	assert.ErrorIs(t, err, stats.ErrNoStandardError)
}

func TestTheStartingEquityIsAPeak(t *testing.T) {
	t.Parallel()
	assert.InDelta(t, 0.10, stats.MaxDrawdown([]float64{-0.10, 0.05}), 1e-12)
	assert.InDeltaSlice(t, []float64{0.9, 0.945}, stats.Compound([]float64{-0.10, 0.05}), 1e-12)
	assert.Equal(t, []float64{30, 20, 0, 5}, stats.AmountDrawdowns([]float64{-30, 10, 50, -5}))
	assert.Equal(t, []float64{-30, -20, 30, 25}, stats.Accumulate([]float64{-30, 10, 50, -5}))
}
