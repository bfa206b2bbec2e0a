package feature

import (
	"math"

	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

// volumePeriod is the bars in the mean that volume_ratio is over.
const volumePeriod = 20

// over is missing, and not infinite, when the denominator is zero.
func over(numerator, denominator float64) float64 {
	if ratio := numerator / denominator; !math.IsInf(ratio, 0) {
		return ratio
	}
	return math.NaN()
}

func quotient(numerator, denominator string, scale float64) func(*Table) []float64 {
	return func(t *Table) []float64 {
		above, below := t.Column(numerator), t.Column(denominator)
		return t.each(0, func(i int) float64 { return over(scale*above[i], below[i]) })
	}
}

func change(back int) func(*Table) []float64 {
	return func(t *Table) []float64 {
		closes := t.series.Close
		return t.each(back, func(i int) float64 { return closes[i] - closes[i-back] })
	}
}

func percentChange(back int) func(*Table) []float64 {
	return func(t *Table) []float64 {
		closes := t.series.Close
		return t.each(back, func(i int) float64 { return (closes[i] - closes[i-back]) / closes[i-back] * 100 })
	}
}

func adx(t *Table) []float64 { return indicator.ADX(t.series.High, t.series.Low, wilderPeriod) }

func bandPlaces(t *Table) []float64 {
	bands := t.bands()
	return t.each(0, func(i int) float64 { return over(t.series.Close[i]-bands.Lower[i], bands.Upper[i]-bands.Lower[i]) })
}

func bandWidths(t *Table) []float64 {
	bands := t.bands()
	return t.each(0, func(i int) float64 { return over(100*(bands.Upper[i]-bands.Lower[i]), bands.Middle[i]) })
}

func volumeRatios(t *Table) []float64 {
	means := indicator.SMA(t.series.Volume, volumePeriod)
	return t.each(0, func(i int) float64 { return over(t.series.Volume[i], means[i]) })
}
