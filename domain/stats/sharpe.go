package stats

import (
	"errors"
	"math"
)

// The reasons that a ratio cannot be deflated.
var (
	ErrNoTrials        = errors.New("the number of trials must be at least 1")
	ErrTrialVariance   = errors.New("the variance across trials must be a number, and not negative")
	ErrNoStandardError = errors.New("the Sharpe ratio of these returns has no standard error")
)

const (
	eulerMascheroni = 0.5772156649015329
	// maxAutocorrelation keeps the allowance for serial correlation finite.
	maxAutocorrelation = 0.9
)

// Sharpe is the ratio of a series, with what its uncertainty depends on.
type Sharpe struct {
	// Ratio is the mean over the standard deviation, per period.
	Ratio                           float64
	N                               int
	Skew, Kurtosis, Autocorrelation float64
}

// SharpeOf fails unless the series has both a ratio and a standard error for it.
func SharpeOf(returns []float64) (Sharpe, error) {
	m, err := MomentsOf(returns)
	if err != nil {
		return Sharpe{}, err
	}
	s := Sharpe{Ratio: m.Mean / m.Std, N: m.N, Skew: m.Skew, Kurtosis: m.Kurtosis, Autocorrelation: m.Autocorrelation}
	if s.spread() <= 0 {
		return Sharpe{}, ErrNoStandardError
	}
	return s, nil
}

// Annualise scales a ratio per period to a year.
func Annualise(ratio, periodsPerYear float64) float64 { return ratio * math.Sqrt(periodsPerYear) }

// spread is N-1 times the variance of the estimate. It is 1 for normal returns with no edge.
func (s Sharpe) spread() float64 {
	return 1 - s.Skew*s.Ratio + (s.Kurtosis-1)/4*s.Ratio*s.Ratio
}

func (s Sharpe) standardError() float64 { return math.Sqrt(s.spread() / float64(s.N-1)) }

// Probabilistic is the probabilistic Sharpe ratio of Bailey and López de Prado (2012):
// one minus the one-sided p-value of "the true ratio is no more than the benchmark".
func (s Sharpe) Probabilistic(benchmark float64) float64 {
	return normalCDF((s.Ratio - benchmark) / s.standardError())
}

// MinDeflatedRecord is how many periods like these it takes for [Sharpe.Deflate] to reach the confidence.
// The hurdle falls as the record grows, so any positive ratio has such a length.
func (s Sharpe) MinDeflatedRecord(trials int, confidence float64) (periods float64, exists bool) {
	if s.Ratio <= 0 {
		return 0, false
	}
	root := (ExpectedMaximum(trials) + normalQuantile(confidence)*math.Sqrt(s.spread())) / s.Ratio
	return 1 + root*root, true
}

// Confidence is the deflated ratio that a record must reach: the customary one-sided test at 5%.
const Confidence = 0.95

// RoundDown cuts a probability to three decimals, so that one short of [Confidence] is never shown as reaching it.
func RoundDown(probability float64) float64 { return math.Floor(probability*1000) / 1000 }

// Deflated is a Sharpe ratio set against the best that luck would find.
type Deflated struct {
	// Hurdle is the expected best ratio of the trials if none had an edge, per period.
	Hurdle float64
	// Probability is the deflated Sharpe ratio of Bailey and López de Prado (2014). It is
	// one minus a one-sided p-value, and not the chance that the strategy works.
	Probability float64
	// Guarded is Probability, lowered for positive serial correlation, which the paper assumes away.
	Guarded float64
}

// Deflate takes the ratio as the best of some trials, whose ratios vary as those of pure
// noise do: by 1/(N-1). Every candidate that was ever scored is a trial.
func (s Sharpe) Deflate(trials int) (Deflated, error) {
	return s.DeflateWithVariance(trials, 1/float64(s.N-1))
}

// DeflateWithVariance is [Sharpe.Deflate] with a measured variance of the trials' ratios, per period.
func (s Sharpe) DeflateWithVariance(trials int, variance float64) (Deflated, error) {
	switch {
	case trials < 1:
		return Deflated{}, ErrNoTrials
	case s.N < 2:
		return Deflated{}, ErrTooShort
	case variance < 0 || math.IsNaN(variance) || math.IsInf(variance, 0):
		return Deflated{}, ErrTrialVariance
	case s.spread() <= 0:
		return Deflated{}, ErrNoStandardError
	}
	hurdle := math.Sqrt(variance) * ExpectedMaximum(trials)
	probability := s.Probabilistic(hurdle)

	guarded := normalCDF((s.Ratio/s.widening() - hurdle) / s.standardError())
	return Deflated{Hurdle: hurdle, Probability: probability, Guarded: min(guarded, probability)}, nil
}

// Needed is the ratio at which [Deflated.Guarded] would reach the confidence, if the standard error stayed as it is.
func (s Sharpe) Needed(deflated Deflated, confidence float64) float64 {
	return s.widening() * (deflated.Hurdle + normalQuantile(confidence)*s.standardError())
}

// widening is how much less certain the mean of an AR(1) series is than that of independent returns.
func (s Sharpe) widening() float64 {
	rho := min(max(s.Autocorrelation, 0), maxAutocorrelation)
	return math.Sqrt((1 + rho) / (1 - rho))
}

// ExpectedMaximum approximates the expected best of so many standard normal draws.
func ExpectedMaximum(trials int) float64 {
	if trials <= 1 {
		return 0 // the formula gives minus infinity, which would pass anything
	}
	m := float64(trials)
	return (1-eulerMascheroni)*normalQuantile(1-1/m) + eulerMascheroni*normalQuantile(1-1/(m*math.E))
}

func normalCDF(x float64) float64      { return math.Erfc(-x/math.Sqrt2) / 2 }
func normalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }
