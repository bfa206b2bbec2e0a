package feature

import (
	"math"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

const (
	// percentileWindows is how many runs of 14 true ranges fit in 60 bars.
	percentileWindows = 46
	// rounding keeps ranges that never change from ranking above or below themselves.
	rounding = 1e-9
)

// volatilityCeilings are the highest percentiles of low, normal and high volatility.
var volatilityCeilings = [...]float64{25, 75, 95}

func ownATR(t *Table) []float64 {
	return indicator.ATR(t.series.High, t.series.Low, t.series.Close, wilderPeriod)
}

// resampledATR is the ATR of longer periods, each counted only once it has ended.
func resampledATR(timeframe bars.Timeframe) func(*Table) []float64 {
	return func(t *Table) []float64 {
		s := t.series
		if s.Timeframe == timeframe {
			return t.Column(ATR)
		}
		var high, low, closes []float64
		ended := make([]int, s.Len())
		var end int64
		for i := range s.Len() {
			if i == 0 || s.Time[i] >= end {
				end = s.OpenTime(i).Truncate(timeframe.Duration()).Add(timeframe.Duration()).UnixMicro()
				high, low, closes = append(high, s.High[i]), append(low, s.Low[i]), append(closes, 0)
			}
			last := len(closes) - 1
			if i > 0 && ended[i-1] > last {
				ended[i] = ended[i-1] // a bar off the grid must not rewrite a period that was already used
				continue
			}
			high[last], low[last], closes[last] = max(high[last], s.High[i]), min(low[last], s.Low[i]), s.Close[i]
			ended[i] = last
			if s.CloseTime(i).UnixMicro() >= end {
				ended[i]++
			}
		}
		ranges := indicator.ATR(high, low, closes, wilderPeriod)
		return t.each(0, func(i int) float64 {
			if ended[i] == 0 {
				return math.NaN()
			}
			return ranges[ended[i]-1]
		})
	}
}

// atrPercentiles are the share of recent 14-bar mean ranges that lie under the ATR, to one decimal.
func atrPercentiles(t *Table) []float64 {
	s, atr := t.series, t.Column(ATR)
	if s.Len() == 0 {
		return nil
	}
	// means[i-1] ends at bar i, since the first bar has no true range.
	means := indicator.SMA(indicator.TrueRange(s.High, s.Low, s.Close)[1:], wilderPeriod)
	return t.each(wilderPeriod+1, func(i int) float64 {
		recent, limit := means[max(wilderPeriod-1, i-percentileWindows):i], atr[i]*(1-rounding)
		under := 0
		for _, mean := range recent {
			if mean < limit {
				under++
			}
		}
		return math.RoundToEven(1000*float64(under)/float64(len(recent))) / 10
	})
}

func volatilityRegimes(t *Table) []float64 {
	percentiles := t.Column(atrPercentile)
	return t.each(wilderPeriod+1, func(i int) float64 {
		for choice, ceiling := range volatilityCeilings {
			if percentiles[i] <= ceiling {
				return float64(choice)
			}
		}
		return float64(len(volatilityCeilings))
	})
}
