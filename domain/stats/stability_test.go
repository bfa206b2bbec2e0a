package stats_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/stats"
)

// The exact figures here were computed by brute force, with Python's statistics module.

func ratio(t *testing.T, tally stats.Tally) float64 {
	t.Helper()
	value, exists := tally.Sharpe()
	require.True(t, exists)
	return value
}

func noise(random *rand.Rand, n int, mean, std float64) []float64 {
	returns := make([]float64, n)
	for i := range returns {
		returns[i] = mean + std*random.NormFloat64()
	}
	return returns
}

func TestBlocksCoverEveryPeriodOnce(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []stats.Span{{Start: 0, End: 3}, {Start: 3, End: 7}, {Start: 7, End: 11}}, stats.Cut(11, 3))
}

func TestEachWindowStandsBesideAllTheHistoryBeforeIt(t *testing.T) {
	t.Parallel()
	windows := stats.WalkForward(vectors(t)[0].Returns, 5)
	require.Len(t, windows, 4)
	assert.Equal(t, stats.Span{Start: 1000, End: 1250}, windows[3].Span)
	assert.InDelta(t, 0.1269207983, ratio(t, windows[0].Before), 1e-9)
	assert.InDelta(t, 0.1626242869, ratio(t, windows[0].Within), 1e-9)
	assert.InDelta(t, 0.1261862288, ratio(t, windows[3].Before), 1e-9)
	assert.InDelta(t, 0.0821506457, ratio(t, windows[3].Within), 1e-9)
}

func TestFoldsAreEveryChoiceOfGroups(t *testing.T) {
	t.Parallel()
	returns := vectors(t)[0].Returns[:1200]
	assert.Len(t, stats.Folds(returns, 10, 2), 45)
	folds := stats.Folds(returns, 6, 2)
	require.Len(t, folds, 15)
	assert.InDelta(t, 0.1603808543, ratio(t, folds[0]), 1e-9)
	assert.InDelta(t, 0.1029474029, ratio(t, folds[1]), 1e-9)
	assert.InDelta(t, 0.1347085118, ratio(t, folds[14]), 1e-9)
}

func TestPeriodsThatNeverVaryHaveNoRatio(t *testing.T) {
	t.Parallel()
	for _, returns := range [][]float64{nil, {0.01}, make([]float64, 9), slices.Repeat([]float64{0.001}, 999)} {
		_, exists := stats.TallyOf(returns).Sharpe()
		assert.False(t, exists)
	}
}

func overfitting(t *testing.T, trials [][]float64, blocks int) stats.Overfit {
	t.Helper()
	var tallies [][]stats.Tally
	for _, trial := range trials {
		tallies = append(tallies, stats.TallyBlocks(trial, blocks))
	}
	overfit, err := stats.Overfitting(tallies)
	require.NoError(t, err)
	return overfit
}

func noiseTrials(random *rand.Rand, count int) (trials [][]float64) {
	for range count {
		trials = append(trials, noise(random, 320, 0, 0.01))
	}
	return trials
}

func TestOverfittingMatchesBruteForce(t *testing.T) {
	t.Parallel()
	trials := slices.Collect(slices.Chunk(vectors(t)[0].Returns[:1200], 120))
	assert.Equal(t, stats.Overfit{Probability: 45.0 / 70, Loss: 11.0 / 70}, overfitting(t, trials, 8))
}

func TestATrialThatWinsEveryBlockIsNotOverfitted(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	trials := append(noiseTrials(random, 9), make([]float64, 320), noise(random, 320, 0.03, 0.01))
	assert.Equal(t, stats.Overfit{}, overfitting(t, trials, 16))
}

func TestPickingAmongTrialsThatSumToZeroIsAlwaysOverfitted(t *testing.T) {
	t.Parallel()
	trials := noiseTrials(rand.New(rand.NewPCG(2, 2)), 30)
	for _, trial := range trials {
		mean := stats.Sum(trial) / float64(len(trial))
		for i := range trial {
			trial[i] -= mean
		}
	}
	assert.Equal(t, stats.Overfit{Probability: 1, Loss: 1}, overfitting(t, trials, 10))
}

func TestPickingAmongNoiseIsOverfittedHalfTheTime(t *testing.T) {
	t.Parallel()
	const runs = 100 // one run varies by about 0.2, so their mean by 0.02
	random, sum := rand.New(rand.NewPCG(3, 3)), 0.0
	for range runs {
		sum += overfitting(t, noiseTrials(random, 20), 8).Probability
	}
	assert.InDelta(t, 0.5, sum/runs, 0.07)
}

func TestOverfittingNeedsComparableTrials(t *testing.T) {
	t.Parallel()
	returns := vectors(t)[0].Returns
	for want, trials := range map[error][][]stats.Tally{
		stats.ErrTooFewTrials:  {stats.TallyBlocks(returns, 8)},
		stats.ErrBlockCount:    {stats.TallyBlocks(returns, 7), stats.TallyBlocks(returns, 7)},
		stats.ErrUnequalTrials: {stats.TallyBlocks(returns, 8), stats.TallyBlocks(returns[:900], 8)},
	} {
		_, err := stats.Overfitting(trials)
		assert.ErrorIs(t, err, want)
	}
}

func TestAPickThatMakesNoTradeIsNotSafeFromLoss(t *testing.T) {
	t.Parallel()
	idle, losing := make([]float64, 8), []float64{-1, -2, -1, -2, -1, -2, -1, -2}
	assert.InDelta(t, 1, overfitting(t, [][]float64{idle, losing}, 4).Loss, 0)
}
