package format

import (
	"fmt"
	"math"
	"time"
)

// Time is a moment to the minute, in the zone.
func Time(t time.Time, zone *time.Location) string { return t.In(zone).Format("2 Jan 2006, 15:04") }

// Second is a moment to the second, for steps that follow closely.
func Second(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2 Jan 2006, 15:04:05")
}

// Date is a moment's day in the zone.
func Date(t time.Time, zone *time.Location) string { return t.In(zone).Format("2 Jan 2006") }

// ExactTime loses nothing, so a form that sends it back changes nothing.
func ExactTime(t time.Time, zone *time.Location) string { return t.In(zone).Format(time.RFC3339Nano) }

// Duration is a span of seconds in its two largest units.
func Duration(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	whole := int64(math.Round(seconds))
	switch {
	case seconds > 0 && seconds < 1:
		return Number(seconds, 1) + "s"
	case whole < minute:
		return fmt.Sprintf("%ds", whole)
	case whole < hour:
		return twoUnits(whole/minute, "m", whole%minute, "s")
	case whole < day:
		return twoUnits(whole/hour, "h", whole%hour/minute, "m")
	default:
		return twoUnits(whole/day, "d", whole%day/hour, "h")
	}
}

// Ago says how long before now a moment was, to the minute.
func Ago(t, now time.Time) string {
	since := now.Sub(t).Truncate(time.Minute)
	if since <= 0 {
		return "just now"
	}
	return Duration(since.Seconds()) + " ago"
}

func twoUnits(large int64, largeUnit string, small int64, smallUnit string) string {
	if small == 0 {
		return fmt.Sprintf("%d%s", large, largeUnit)
	}
	return fmt.Sprintf("%d%s %d%s", large, largeUnit, small, smallUnit)
}
