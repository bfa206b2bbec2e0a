package stats

import (
	"errors"
	"math"
)

// The reasons that a series has no Sharpe ratio.
var (
	ErrTooShort   = errors.New("a Sharpe ratio needs at least two returns")
	ErrNotFinite  = errors.New("a return is not a finite number")
	ErrNoVariance = errors.New("the returns never vary")
)

// roundingSpread is the standard deviation, as a share of the mean, up to which
// a series is constant: summing equal floats leaves about 1e-16.
const roundingSpread = 1e-9

// Moments describe a series of returns.
type Moments struct {
	N    int
	Mean float64
	// Std is the sample standard deviation, over N-1.
	Std float64
	// Skew and Kurtosis are of central moments over N. Kurtosis is not the excess: a normal's is 3.
	Skew, Kurtosis float64
	// Autocorrelation is at a lag of one period.
	Autocorrelation float64
}

// MomentsOf fails if the series has no Sharpe ratio.
func MomentsOf(returns []float64) (Moments, error) {
	if len(returns) < 2 {
		return Moments{}, ErrTooShort
	}
	n := float64(len(returns))
	mean := Sum(returns) / n
	var squares, cubes, fourths, lagged, previous float64
	for _, r := range returns {
		deviation := r - mean
		square := deviation * deviation
		squares += square
		cubes += square * deviation
		fourths += square * square
		lagged += deviation * previous
		previous = deviation
	}
	if math.IsNaN(fourths) || math.IsInf(fourths, 0) {
		return Moments{}, ErrNotFinite
	}
	std := math.Sqrt(squares / (n - 1))
	if fourths == 0 || std <= roundingSpread*math.Abs(mean) {
		return Moments{}, ErrNoVariance
	}
	variance := squares / n
	return Moments{
		N: len(returns), Mean: mean, Std: std,
		Skew:            cubes / n / math.Pow(variance, 1.5),
		Kurtosis:        fourths / squares * n / squares,
		Autocorrelation: lagged / squares,
	}, nil
}

// Sum adds the values.
func Sum(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum
}
