package validation_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/stats"
	"github.com/ballast-desk/ballast/domain/validation"
)

// zigzag moves by the drift, and by the swing up and down in turn. Its Sharpe ratio is about drift over swing.
func zigzag(n int, drift, swing float64) []float64 {
	return slices.Repeat([]float64{drift + swing, drift - swing}, n/2)
}

func noise(random *rand.Rand, n int, annualSharpe float64) []float64 {
	returns := make([]float64, n)
	for i := range returns {
		returns[i] = 0.01 * (annualSharpe/math.Sqrt(252) + random.NormFloat64())
	}
	return returns
}

func judge(returns []float64, trials int) validation.Result {
	return validation.Judge(&validation.Series{Values: returns, PeriodsPerYear: 252}, trials, nil)
}

func verdicts(r validation.Result) (all []validation.Verdict) {
	for _, test := range r.Tests.Named() {
		all = append(all, test.Verdict)
	}
	return all
}

func TestTwelveDaysAreTooLittle(t *testing.T) {
	t.Parallel()
	result := judge(zigzag(12, 0.01, 0.001), 1)
	assert.Equal(t, validation.Insufficient, result.Verdict)
	assert.Equal(t, slices.Repeat([]validation.Verdict{validation.Insufficient}, 4), verdicts(result))
	assert.Contains(t, result.Explanation, "at least 30 days with a gain or a loss, and this record has 12")
	assert.Nil(t, result.Tests.DSR.DSR)
	assert.Contains(t, result.Disclaimer, "not financial advice")
}

func TestIdleDaysAreNoEvidence(t *testing.T) {
	t.Parallel()
	once := append(make([]float64, 40), 0.02)
	assert.Equal(t, validation.Insufficient, judge(slices.Repeat(once, 29), 1).Verdict)
	assert.Equal(t, validation.Pass, judge(slices.Repeat(once, 30), 1).Verdict)
}

func TestARecordWithNoRatioStillGivesValidJSON(t *testing.T) {
	t.Parallel()
	for _, returns := range [][]float64{{0.01}, make([]float64, 300), slices.Repeat([]float64{0.001}, 300), {0.1, -1}} {
		result := judge(returns, 5)
		assert.Equal(t, validation.Insufficient, result.Verdict)
		_, err := json.Marshal(result)
		assert.NoError(t, err)
	}
}

func TestAFirstLossIsADrawdown(t *testing.T) {
	t.Parallel()
	described := judge([]float64{-0.10, 0.05}, 1).Stats
	assert.InDelta(t, 0.10, described.MaxDrawdown, 1e-12)
	assert.InDelta(t, -0.055, described.TotalReturn, 1e-12)
	assert.Nil(t, described.CAGR, "two days make no annual rate")
}

func TestTheGateSetsTheVerdict(t *testing.T) {
	t.Parallel()
	// Over 1,250 days a ratio of 0.1 is 3.5 standard errors. The best of 3, 30 and 1,000 trials reach 0.85, 2.07 and 3.26.
	steady := zigzag(1250, 0.001, 0.01)
	for trials, want := range map[int]validation.Verdict{3: validation.Pass, 30: validation.Caution, 1000: validation.Fail} {
		result := judge(steady, trials)
		assert.Equal(t, want, result.Verdict)
		assert.Equal(t, validation.Pass, result.Tests.WalkForward.Verdict)
		assert.Equal(t, validation.Pass, result.Tests.CPCV.Verdict)
	}
}

func TestTheBestOfManyNoiseSeriesFailsThoughItLooksSteady(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var best []float64
	for range 200 {
		if series := noise(random, 1250, 0); stats.Sum(series) > stats.Sum(best) {
			best = series
		}
	}
	assert.Equal(t, validation.Fail, judge(best, 200).Verdict)
	undeclared := judge(best, 1)
	assert.Equal(t, validation.Pass, undeclared.Verdict)
	assert.Contains(t, undeclared.Warnings[0], "how many strategies were tried")
}

func TestNoiseSeldomPassesAndAnEdgeNearlyAlwaysDoes(t *testing.T) {
	t.Parallel()
	const runs = 400
	random := rand.New(rand.NewPCG(3, 4))
	passes := func(annualSharpe float64) (share float64) {
		for range runs {
			if judge(noise(random, 1250, annualSharpe), 1).Verdict == validation.Pass {
				share += 1.0 / runs
			}
		}
		return share
	}
	// An independent simulation in numpy gave 4.7% and 93.8%; the margin is three standard errors.
	assert.InDelta(t, 0.047, passes(0), 0.032)
	assert.InDelta(t, 0.938, passes(1.5), 0.036)
}

func TestAnEdgeThatDiedLosesItsPass(t *testing.T) {
	t.Parallel()
	result := judge(slices.Concat(zigzag(500, 0.003, 0.01), zigzag(750, -0.0001, 0.01)), 1)
	assert.Equal(t, validation.Pass, result.Tests.DSR.Verdict)
	assert.Equal(t, validation.Fail, result.Tests.WalkForward.Verdict)
	assert.Equal(t, validation.Caution, result.Verdict)
	assert.Contains(t, result.Explanation, "gained in 1 of the last 4; 3 are needed")
	assert.Equal(t, "251 to 500", result.Tests.WalkForward.Windows[0].Label)
}

func TestOneGoodStretchLosesItsPass(t *testing.T) {
	t.Parallel()
	result := judge(slices.Concat(zigzag(400, -0.0001, 0.01), zigzag(200, 0.008, 0.01), zigzag(600, -0.0001, 0.01)), 1)
	assert.Equal(t, validation.Pass, result.Tests.DSR.Verdict)
	assert.Equal(t, 5, result.Tests.CPCV.PositiveFolds, "the pairs that hold the third sixth")
	assert.Equal(t, validation.Fail, result.Tests.CPCV.Verdict)
	assert.Equal(t, validation.Caution, result.Verdict)
}

func TestARecordTooShortToSplitCannotPass(t *testing.T) {
	t.Parallel()
	result := judge(zigzag(40, 0.008, 0.01), 1)
	assert.Equal(t, validation.Pass, result.Tests.DSR.Verdict)
	assert.Equal(t, validation.Caution, result.Verdict)
	assert.NotEmpty(t, result.Tests.CPCV.Error)
}

func TestSerialCorrelationLowersTheVerdictAndNotThePublishedRatio(t *testing.T) {
	t.Parallel()
	runsOfFive := slices.Concat(slices.Repeat([]float64{0.0106}, 5), slices.Repeat([]float64{-0.0094}, 5))
	gate := judge(slices.Repeat(runsOfFive, 125), 1).Tests.DSR
	// 2.12 standard errors, halved by an autocorrelation of 0.6.
	assert.InDelta(t, 0.983, *gate.DSR, 0.001)
	assert.InDelta(t, 0.855, *gate.Guarded, 0.001)
	assert.Equal(t, validation.Caution, gate.Verdict)
	assert.Contains(t, gate.Note, "autocorrelation 0.60")
}
