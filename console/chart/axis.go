package chart

import (
	"math"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostTicks is as many labels as fit along either axis of a small chart.
const mostTicks = 6

// Axis names a dimension and says how its values are written.
type Axis struct {
	Title string

	write func(float64) string
	// percent means that values are fractions, and whole that ticks fall only on integers. If zone is set, values come from [At].
	percent, whole bool
	zone           *time.Location
}

// Number is an axis of statistics, written to so many decimals.
func Number(title string, decimals int) Axis {
	return Axis{Title: title, whole: decimals == 0, write: func(value float64) string { return format.Number(value, decimals) }}
}

// Money is an axis of amounts in a currency, which is its title.
func Money(currency string) Axis {
	return Axis{Title: currency, write: func(value float64) string {
		return format.Currency(currency).Money(op.Dec(decimal.NewFromFloat(value)))
	}}
}

// Titled is the axis under another title.
func (a Axis) Titled(title string) Axis {
	a.Title = title
	return a
}

// Price is an axis of prices, with the decimals that they have.
func Price(title string) Axis { return Axis{Title: title, write: format.Level} }

// Percent is an axis of fractions: 0.2 is written 20%.
func Percent(title string) Axis { return Axis{Title: title, percent: true, write: format.Percent} }

// Time is an axis of moments, given by [At] and written in the zone.
func Time(zone *time.Location) Axis {
	return Axis{Title: "Time (" + zone.String() + ")", zone: zone, write: func(value float64) string { return format.Time(moment(value), zone) }}
}

// At is a moment's value on a [Time] axis.
func At(t time.Time) float64 { return float64(t.Unix()) }

func moment(value float64) time.Time { return time.Unix(int64(value), 0) }

// span is the range of values along an axis.
type span struct{ low, high float64 }

var emptySpan = span{low: math.Inf(1), high: math.Inf(-1)}

func (s *span) cover(values ...float64) {
	for _, value := range values {
		s.low, s.high = min(s.low, value), max(s.high, value)
	}
}

func (s span) fromLeft(value float64) float64 {
	if s.high == s.low {
		return 0.5
	}
	return (value - s.low) / (s.high - s.low)
}

func (s span) fromTop(value float64) float64 { return 1 - s.fromLeft(value) }

// step is the least of 1, 2 or 5 times a power of ten that gives the span few enough ticks.
func (a Axis) step(s span) float64 {
	least := (s.high - s.low) / (mostTicks - 1)
	if a.whole {
		least = max(least, 1)
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// upright widens the span to round values, and labels it for the left of the plot.
func (a Axis) upright(s span) (span, []tick) {
	// A span this narrow is one value and the noise of floating point.
	if size := max(math.Abs(s.low), math.Abs(s.high)); s.high-s.low <= size*1e-9 {
		margin := size / 100
		if margin == 0 {
			margin = 1
		}
		s = span{low: s.low - margin, high: s.high + margin}
	}
	step := a.step(s)
	s = span{low: math.Floor(s.low/step) * step, high: math.Ceil(s.high/step) * step}
	return s, a.numberTicks(s, step, s.fromTop)
}

// level labels the span for the foot of the plot.
func (a Axis) level(s span) []tick {
	var ticks []tick
	switch {
	case s.high == s.low:
	case a.zone != nil:
		ticks = timeTicks(s, a.zone)
	default:
		ticks = a.numberTicks(s, a.step(s), s.fromLeft)
	}
	if len(ticks) == 0 {
		return []tick{{at: 0.5, label: a.write((s.low + s.high) / 2)}}
	}
	for i := range ticks {
		ticks[i].minor = len(ticks) > 4 && i%2 == 1
	}
	return ticks
}

func (a Axis) numberTicks(s span, step float64, place func(float64) float64) []tick {
	const slack = 1e-6 // of a step, so that rounding loses no tick at either end
	first, last := math.Ceil(s.low/step-slack), math.Floor(s.high/step+slack)
	var ticks []tick
	for i := range int(last-first) + 1 {
		value := (first + float64(i)) * step
		ticks = append(ticks, tick{at: place(value), label: a.tickLabel(value, step)})
	}
	return ticks
}

// tickLabel has just the digits that tell one tick from the next.
func (a Axis) tickLabel(value, step float64) string {
	unit, suffix := 1.0, ""
	switch {
	case a.percent:
		unit, suffix = 0.01, "%"
	case value == 0:
		return "0"
	case step >= 1e8:
		unit, suffix = 1e9, "bn"
	case step >= 1e5:
		unit, suffix = 1e6, "m"
	}
	decimals := max(0, int(math.Ceil(-math.Log10(step/unit)-1e-9)))
	return format.Number(value/unit, decimals) + suffix
}
