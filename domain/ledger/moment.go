package ledger

import (
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// IsDate reports whether a time is taken to give only its day, since it is midnight in the zone or in UTC.
func IsDate(t time.Time, zone *time.Location) bool {
	midnight := func(t time.Time) bool {
		hour, minute, second := t.Clock()
		return hour+minute+second+t.Nanosecond() == 0
	}
	return midnight(t.UTC()) || midnight(t.In(zone))
}

// EndOfDate is the last microsecond of the day that a date stands for.
func EndOfDate(date time.Time, zone *time.Location) time.Time {
	year, month, day := date.In(zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if !op.InZone(midnight, zone).Equal(date) {
		return date.Add(24*time.Hour - time.Microsecond) // it is a date in UTC
	}
	return op.InZone(midnight.AddDate(0, 0, 1), zone).Add(-time.Microsecond)
}

// SettledBefore is a time such that any trade dated before it had certainly closed by the moment.
func SettledBefore(moment time.Time) time.Time { return moment.Add(-longestDay) }

// Precision guesses the resolution of a time from its value: a day, a minute, a second or a microsecond. Files differ in which they give.
func Precision(t time.Time, zone *time.Location) time.Duration {
	switch {
	case IsDate(t, zone):
		return 24 * time.Hour
	case t.Nanosecond() != 0:
		return time.Microsecond
	case t.Second() != 0:
		return time.Second
	default:
		return time.Minute
	}
}

// SameMoment reports whether two times agree as far as both are stated.
func SameMoment(a, b time.Time, zone *time.Location) bool {
	return a.Before(b.Add(Precision(b, zone))) && b.Before(a.Add(Precision(a, zone)))
}

// SameStatedMoment is [SameMoment] for the times of two files. In a file that gives seconds, a time on the minute means just that second.
func SameStatedMoment(a, b time.Time, aGivesSeconds, bGivesSeconds bool, zone *time.Location) bool {
	earlier, givesSeconds := a, aGivesSeconds
	if b.Before(a) {
		earlier, givesSeconds = b, bGivesSeconds
	}
	exact := givesSeconds && Precision(earlier, zone) == time.Minute
	return SameMoment(a, b, zone) && (!exact || a.Sub(b).Abs() < time.Second)
}
