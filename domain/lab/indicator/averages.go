// Package indicator computes technical indicators as TA-Lib 0.6.4 does, each in linear time.
//
// A result is as long as its input, is NaN until the indicator has warmed up, and at
// each index depends on nothing later. Periods are 2 or more.
package indicator

import "math"

// Missing is a column with no values yet.
func Missing(n int) []float64 {
	column := make([]float64, n)
	for i := range column {
		column[i] = math.NaN()
	}
	return column
}

// SMA is the mean of the latest period values. It starts at period-1.
func SMA(values []float64, period int) []float64 {
	means := Missing(len(values))
	// The sum starts afresh once a period, as distances from a recent value: rounding cannot
	// build up, and the mean of equal values is that value exactly.
	for start := period - 1; start < len(values); start += period {
		anchor, sum := values[start], 0.0
		for _, value := range values[start-period+1 : start] {
			sum += value - anchor
		}
		means[start] = anchor + sum/float64(period)
		for i := start + 1; i < min(start+period, len(values)); i++ {
			sum += values[i] - values[i-period]
			means[i] = anchor + sum/float64(period)
		}
	}
	return means
}

// EMA gives the newest value a weight of 2/(period+1). It starts at period-1, from the plain mean.
func EMA(values []float64, period int) []float64 {
	return smooth(values, 0, period, 2/float64(period+1))
}

// smooth is an exponential average of the values from first on, seeded by the mean of period of them.
func smooth(values []float64, first, period int, weight float64) []float64 {
	averages, seeded := Missing(len(values)), first+period-1
	if seeded >= len(values) {
		return averages
	}
	average := SMA(values[first:seeded+1], period)[period-1]
	averages[seeded] = average
	for i := seeded + 1; i < len(values); i++ {
		average += weight * (values[i] - average)
		averages[i] = average
	}
	return averages
}

// Bands are Bollinger's.
type Bands struct{ Upper, Middle, Lower []float64 }

// Bollinger is the SMA, plus and minus so many population deviations. It starts at period-1.
func Bollinger(values []float64, period int, deviations float64) Bands {
	bands := Bands{Upper: Missing(len(values)), Middle: SMA(values, period), Lower: Missing(len(values))}
	for i := period - 1; i < len(values); i++ {
		mean, squares := bands.Middle[i], 0.0
		for _, value := range values[i-period+1 : i+1] {
			squares += (value - mean) * (value - mean)
		}
		width := deviations * math.Sqrt(squares/float64(period))
		bands.Upper[i], bands.Lower[i] = mean+width, mean-width
	}
	return bands
}
