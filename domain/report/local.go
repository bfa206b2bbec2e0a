package report

import "time"

const secondsPerHour, secondsPerDay = 60 * 60, 24 * 60 * 60

// day is a date, counted from 1 January 1970.
type day int32

// dayOf is the date that a time shows in its own zone.
func dayOf(t time.Time) day {
	year, month, date := t.Date()
	return day(time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// date is the day's midnight in UTC, for reading its parts.
func (d day) date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d day) String() string { return d.date().Format(time.DateOnly) }

// weekday counts from 0 on Monday. Day 0 was a Thursday, and earlier days are negative.
func (d day) weekday() int { return int(d%7+7+3) % 7 }

// localTime is a reading of a book's clock.
type localTime struct {
	day    day
	second int32
}

func (t localTime) hour() int { return int(t.second / secondsPerHour) }

func localTimeOf(t time.Time, zone *time.Location) localTime {
	t = t.In(zone)
	hour, minute, second := t.Clock()
	return localTime{dayOf(t), int32(hour*secondsPerHour + minute*60 + second)}
}
