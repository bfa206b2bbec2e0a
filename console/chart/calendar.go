package chart

import "time"

// interval is a distance between the ticks of a time axis. One of its counts is set.
type interval struct {
	minutes, days, months int
	layout                string
}

var intervals = []interval{
	{minutes: 1, layout: "15:04"}, {minutes: 5, layout: "15:04"}, {minutes: 15, layout: "15:04"}, {minutes: 30, layout: "15:04"},
	{minutes: 60, layout: "15:04"}, {minutes: 3 * 60, layout: "15:04"}, {minutes: 6 * 60, layout: "15:04"}, {minutes: 12 * 60, layout: "15:04"},
	{days: 1, layout: "2 Jan"}, {days: 2, layout: "2 Jan"}, {days: 4, layout: "2 Jan"}, {days: 7, layout: "2 Jan"}, {days: 14, layout: "2 Jan"},
	{months: 1, layout: "Jan 2006"}, {months: 2, layout: "Jan 2006"}, {months: 3, layout: "Jan 2006"}, {months: 6, layout: "Jan 2006"},
	{months: 12, layout: "2006"}, {months: 2 * 12, layout: "2006"}, {months: 5 * 12, layout: "2006"}, {months: 10 * 12, layout: "2006"},
	{months: 50 * 12, layout: "2006"}, {months: 2000 * 12, layout: "2006"},
}

func (i interval) seconds() float64 {
	const minute, day, month = 60, 24 * 60 * 60, 30.44 * 24 * 60 * 60
	return float64(i.minutes)*minute + float64(i.days)*day + float64(i.months)*month
}

// nth is the nth tick from the start of the day, or of the round month or year, that holds t.
func (i interval) nth(t time.Time, n int) time.Time {
	year, month, day := t.Date()
	if i.months > 0 {
		months := (year*12+int(month)-1)/i.months*i.months + n*i.months
		return time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, t.Location())
	}
	return time.Date(year, month, day+n*i.days, 0, n*i.minutes, 0, 0, t.Location())
}

// timeTicks falls on round times of the zone's own calendar. A midnight among hours shows its date.
func timeTicks(s span, zone *time.Location) []tick {
	var every interval
	for _, every = range intervals {
		if (s.high-s.low)/every.seconds() <= mostTicks {
			break
		}
	}
	var ticks []tick
	for n, start := 0, moment(s.low).In(zone); At(every.nth(start, n)) <= s.high; n++ {
		t, layout := every.nth(start, n), every.layout
		if At(t) < s.low {
			continue
		}
		if every.minutes > 0 && t.Hour() == 0 && t.Minute() == 0 {
			layout = "2 Jan"
		}
		ticks = append(ticks, tick{at: s.fromLeft(At(t)), label: t.Format(layout)})
	}
	return ticks
}
