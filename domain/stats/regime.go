package stats

import (
	"math"
	"slices"
)

// Regime names the conditions of a period. It is empty while there is too little history to say.
type Regime string

// The regimes of a market.
const (
	Bull   Regime = "bull"
	Bear   Regime = "bear"
	Range  Regime = "range"
	Crisis Regime = "crisis"
)

// The regimes of a strategy's own volatility.
const (
	LowVolatility  Regime = "low_volatility"
	MidVolatility  Regime = "mid_volatility"
	HighVolatility Regime = "high_volatility"
)

const (
	// trendYears and stressYears are how far back a market's direction and its volatility are read.
	trendYears  = 0.5
	stressYears = 1.0 / 12
	// minLookback keeps a volatility meaningful when periods are months.
	minLookback = 6
	// trendDeviations is the move, in the market's usual deviations, that makes a trend.
	// For a stock index it comes to about 10% a year, and it scales to any other market.
	trendDeviations = 0.5
	// crisisVolatility is the multiple of its usual volatility at which a falling market is in crisis.
	crisisVolatility = 2
	// leastTercileSpread keeps a volatility that hardly moves from being split on its last digits.
	// Even that of pure noise has terciles 8% apart.
	leastTercileSpread = 1.02
)

// MarketRegimes says what state a market was in at the end of each period, from its
// returns until then. Only the yardstick, its median volatility, is of the whole series.
// To keep a period's own return out of its label, give it the state at the end of the one before.
func MarketRegimes(returns []float64, periodsPerYear float64) []Regime {
	trendLookback := max(int(math.Round(trendYears*periodsPerYear)), minLookback)
	stressLookback := max(int(math.Round(stressYears*periodsPerYear)), minLookback)
	regimes := make([]Regime, len(returns))
	if len(returns) < trendLookback {
		return regimes
	}
	growth := make([]float64, len(returns))
	for i, r := range returns {
		growth[i] = math.Log1p(r)
	}
	volatilities := trailingVolatility(growth, stressLookback)
	usual := Quantile(volatilities, 0.5)
	trending := trendDeviations * usual * math.Sqrt(float64(trendLookback))
	for end := trendLookback; end <= len(returns); end++ {
		switch trend := Sum(growth[end-trendLookback : end]); {
		case trend < 0 && volatilities[end-stressLookback] > crisisVolatility*usual:
			regimes[end-1] = Crisis
		case trend > trending:
			regimes[end-1] = Bull
		case trend < -trending:
			regimes[end-1] = Bear
		default:
			regimes[end-1] = Range
		}
	}
	return regimes
}

// VolatilityRegimes labels each period with the tercile of the series' own volatility over
// the lookback before it. Grouping by its own gains or drawdowns instead would be circular.
func VolatilityRegimes(returns []float64, lookback int) []Regime {
	regimes := make([]Regime, len(returns))
	if len(returns) <= lookback {
		return regimes
	}
	volatilities := trailingVolatility(returns[:len(returns)-1], lookback)
	low, high := Quantile(volatilities, 1.0/3), Quantile(volatilities, 2.0/3)
	if high < leastTercileSpread*low {
		low, high = low/leastTercileSpread, high*leastTercileSpread
	}
	for i, volatility := range volatilities {
		switch {
		case volatility <= low:
			regimes[lookback+i] = LowVolatility
		case volatility <= high:
			regimes[lookback+i] = MidVolatility
		default:
			regimes[lookback+i] = HighVolatility
		}
	}
	return regimes
}

// trailingVolatility is the sample standard deviation of each run of lookback returns, by the run's start.
func trailingVolatility(returns []float64, lookback int) []float64 {
	volatilities, n := make([]float64, len(returns)-lookback+1), float64(lookback)
	for start := range volatilities {
		t := TallyOf(returns[start : start+lookback])
		volatilities[start] = math.Sqrt(max(t.Squares-t.Sum*t.Sum/n, 0) / (n - 1))
	}
	return volatilities
}

// Quantile interpolates between the sorted values, of which there must be at least one.
func Quantile(values []float64, share float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	position := share * float64(len(sorted)-1)
	below, above := sorted[int(position)], sorted[int(math.Ceil(position))]
	return below + (above-below)*(position-math.Floor(position))
}
