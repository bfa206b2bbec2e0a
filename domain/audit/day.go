package audit

import "time"

// Day is a day in UTC, written 2026-03-01. Days compare as strings.
type Day string

// FirstDay and LastDay bound every chain, for a range that is open at one end.
const (
	FirstDay Day = "0001-01-01"
	LastDay  Day = "9999-12-30"
)

// DayOf is the UTC day that holds the instant.
func DayOf(t time.Time) Day { return Day(t.UTC().Format(time.DateOnly)) }

// Valid reports whether the day is a date in the one accepted form.
func (d Day) Valid() bool { return DayOf(d.Start()) == d }

// Start is the day's first instant.
func (d Day) Start() time.Time {
	start, _ := time.Parse(time.DateOnly, string(d)) // Valid tells a bad day from FirstDay
	return start
}

// End is the first instant of the next day.
func (d Day) End() time.Time { return d.Start().AddDate(0, 0, 1) }
