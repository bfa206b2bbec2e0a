package tabular

import (
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
)

const (
	// maxDateText is longer than any date with its weekday and zone.
	maxDateText = 80
	// No market record is older or newer than this: such a year is a typing mistake.
	earliestYear, latestYear = 1900, 2200
)

// writtenDate is a date as it is written in a cell, before it is known which number is the day and which the month.
type writtenDate struct {
	// parts are the day, month and year, in the order written.
	parts  [3]int
	widths [3]int
	count  int
	// order is blank unless the spelling fixes it.
	order     imports.DateOrder
	separator byte

	clock    time.Duration
	hasClock bool
	// offset is east of UTC, in seconds.
	offset int
	zoned  bool
	// place is set instead of offset if the zone's offset depends on the date, as with summer time.
	place *time.Location
}

// IsDate reports whether a cell spells a date. A plain number does not, though it may be read as one.
func IsDate(cell string) bool {
	written, ok := scanDate(cell)
	return ok && !allDigits(cell) && written.orders() != 0
}

// IsClock reports whether a cell is a time of day with no date.
func IsClock(cell string) bool {
	written, ok := scanDate(cell)
	return ok && written.count == 0 && written.hasClock
}

// CertainDay parses a date that can be read only one way, such as 2 MAY 25, and returns its midnight in UTC.
func CertainDay(cell string) (time.Time, bool) {
	written, ok := scanDate(cell)
	day, exists := written.date(written.order)
	return day, ok && exists && written.order != ""
}

// date reads the parts in the given order, and returns that day's midnight in UTC. It reports whether the day exists.
func (d *writtenDate) date(order imports.DateOrder) (time.Time, bool) {
	y, m, day := 2, 1, 0
	switch order {
	case imports.MonthFirst:
		m, day = 0, 1
	case imports.YearFirst:
		y, day = 0, 2
	case imports.DayFirst:
	}
	year := d.parts[y]
	if d.widths[y] == 2 {
		// POSIX reads 69 to 99 as the last century.
		year = 1969 + (year+31)%100
	}
	date := time.Date(year, time.Month(d.parts[m]), d.parts[day], 0, 0, 0, 0, time.UTC)
	exists := d.parts[m] >= 1 && d.parts[m] <= 12 && d.parts[day] <= 31 && date.Day() == d.parts[day]
	return date, d.count == 3 && exists && year >= earliestYear && year <= latestYear
}

// parseDate reads a written date, or a plain number: 20260301, a Unix time in
// seconds to nanoseconds, or a spreadsheet's serial day.
func parseDate(cell string) (writtenDate, bool) {
	if written, ok := scanDate(cell); ok && written.orders() != 0 {
		return written, true
	}
	whole, fraction, _ := strings.Cut(strings.Replace(cell, ",", ".", 1), ".")
	count, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || !allDigits(whole+fraction) {
		return writtenDate{}, false
	}
	part, _ := strconv.ParseFloat("0."+fraction, 64)
	if count >= earliestSerial && count < latestSerial {
		// A serial day saved as text has too few decimals to give milliseconds, so round to the second.
		return writtenAt(fromSerial(float64(count)+part).Round(time.Second), false), true
	}
	// Only the years 1973 to 2128 are accepted, so a number's size shows whether it counts seconds or a smaller unit.
	const earliest, latest = 100_000_000, 5_000_000_000
	for perSecond := int64(1); perSecond <= 1e9; perSecond *= 1000 {
		if seconds := count / perSecond; seconds >= earliest && seconds < latest {
			nanoseconds := (float64(count%perSecond) + part) * float64(1e9/perSecond)
			return writtenAt(time.Unix(seconds, int64(nanoseconds+0.5)).UTC(), true), true
		}
	}
	return writtenDate{}, false
}

func writtenAt(t time.Time, zoned bool) writtenDate {
	return writtenDate{
		parts: [3]int{t.Year(), int(t.Month()), t.Day()}, widths: [3]int{4}, count: 3, order: imports.YearFirst,
		clock: t.Sub(t.Truncate(24 * time.Hour)), hasClock: true, zoned: zoned,
	}
}
