package validation

import (
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// The customary years: of an exchange, of a market that opens on six days, and of one that never closes.
	tradingDaysInYear, sixDayYear, daysInYear = 252, 312, 365
	// leastCoverage is the share of a calendar's periods that a file must hold to be on that calendar.
	// Holidays take a few percent; a file that lists only its active days lacks far more.
	leastCoverage = 0.85
	// leastDaysToCount is the span below which a weekend or a holiday would distort a count of periods.
	leastDaysToCount = 60
	// openWeekday is how often a weekday must occur, beside the commonest one, for the market to be open on it.
	openWeekday = 0.25

	weeksInYear, monthsInYear = 52, 12
	secondsInDay              = 24 * 60 * 60
)

// calendars are known by their usual gap between periods, in days.
var calendars = []struct{ least, most, periodsPerYear float64 }{
	{6, 8, weeksInYear}, {13, 15, 26}, {27, 33, monthsInYear}, {88, 94, 4}, {360, 370, 1},
}

// dayNumber counts days from 1970 to the date that the time shows in its own zone.
func dayNumber(t time.Time) int {
	year, month, day := t.Date()
	return int(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsInDay)
}

// frequency returns the number of periods in a year, from times that are in order. If the times fit no known calendar, it returns the
// observed number a year, and regular is false.
func frequency(times []time.Time) (periodsPerYear float64, regular bool) {
	days := slices.CompactFunc(slices.Clone(times), func(a, b time.Time) bool { return dayNumber(a) == dayNumber(b) })
	daysPerYear, regular := dayFrequency(days)
	return daysPerYear * periodsPerDay(times, len(days)), regular
}

func dayFrequency(days []time.Time) (perYear float64, regular bool) {
	if len(days) < 2 {
		return tradingDaysInYear, true
	}
	gaps := make([]float64, len(days)-1)
	for i := range gaps {
		gaps[i] = float64(dayNumber(days[i+1]) - dayNumber(days[i]))
	}
	span, usualGap := stats.Sum(gaps), stats.Quantile(gaps, 0.5)
	counted := float64(len(gaps)) / max(span, 1) * (daysInYear + 0.25)

	perYear = marketYear(days)
	daily := true
	for _, calendar := range calendars {
		if usualGap >= calendar.least && usualGap <= calendar.most {
			perYear, daily = calendar.periodsPerYear, false
		}
	}
	fits := counted >= leastCoverage*perYear && perYear >= leastCoverage*counted
	if fits || daily && span < leastDaysToCount {
		return perYear, true
	}
	return counted, false
}

// marketYear goes by how many days of the week occur.
func marketYear(days []time.Time) float64 {
	counts := make([]float64, 7)
	for _, day := range days {
		counts[day.Weekday()]++
	}
	commonest := slices.Max(counts)
	switch open := slices.DeleteFunc(counts, func(n float64) bool { return n < openWeekday*commonest }); len(open) {
	case 7:
		return daysInYear
	case 6:
		return sixDayYear
	default:
		return tradingDaysInYear
	}
}

// periodsPerDay leaves out the first and last days where it can, since they may be cut short.
func periodsPerDay(times []time.Time, days int) float64 {
	if days > 2 {
		first, last := dayNumber(times[0]), dayNumber(times[len(times)-1])
		times = slices.DeleteFunc(slices.Clone(times), func(t time.Time) bool { return dayNumber(t) == first || dayNumber(t) == last })
		days -= 2
	}
	mean := float64(len(times)) / float64(days)
	// An outage or a half day should not turn 24 into 23.98.
	const nearlyWhole = 0.01
	if whole := math.Round(mean); math.Abs(mean-whole) <= nearlyWhole*whole {
		return whole
	}
	return mean
}
