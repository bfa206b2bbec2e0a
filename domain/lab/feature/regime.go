package feature

import (
	"math"

	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

// The indexes of the regime field's choices.
const (
	ranging = iota
	volatile
	trendingUp
	trendingDown
)

// The thresholds are those of tradememory-protocol, so that its patterns keep their meaning.
const (
	regimePeriod = 20
	// decisiveBody is the share of their range that bodies must fill for bars to trend.
	decisiveBody = 0.3
	// volatileRange is in ATRs, and trendDistance is a share of the mean close.
	volatileRange, trendDistance = 1.5, 0.01
)

func regimes(t *Table) []float64 {
	s, atr := t.series, t.Column(ATR)
	bodies := indicator.SMA(t.each(0, func(i int) float64 { return math.Abs(s.Close[i] - s.Open[i]) }), regimePeriod)
	ranges := indicator.SMA(t.each(0, func(i int) float64 { return s.High[i] - s.Low[i] }), regimePeriod)
	means := indicator.SMA(s.Close, regimePeriod)
	return t.each(regimePeriod, func(i int) float64 {
		decisive := ranges[i] > 0 && bodies[i] >= decisiveBody*ranges[i]
		switch {
		case !decisive && ranges[i] > volatileRange*atr[i]:
			return volatile
		case decisive && s.Close[i] > means[i]*(1+trendDistance):
			return trendingUp
		case decisive && s.Close[i] < means[i]*(1-trendDistance):
			return trendingDown
		default:
			return ranging
		}
	})
}
