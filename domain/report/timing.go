package report

import (
	"fmt"
	"time"
)

// basis prefers the entry, which is the moment that a trader chooses.
func (s selection) basis() Basis {
	entries := 0
	for _, t := range s.trades {
		if t.hasEntry {
			entries++
		}
	}
	if 2*entries >= len(s.trades) {
		return Opened
	}
	return Closed
}

func (s selection) timing(found *findings) Timing {
	timing := Timing{Basis: s.basis()}
	var hours [24]group
	var weekdays [7]group
	s.eachMoment(timing.Basis, func(i int, at localTime, hasHour bool) {
		t := s.trades[i]
		if weekdays[at.day.weekday()].observe(t); hasHour {
			hours[at.hour()].observe(t)
		}
	})
	timing.Hours, timing.Weekdays = totalsOf(hours[:]), totalsOf(weekdays[:])

	if hour, ok := found.outlier(HourOfDay, hours[:]); ok {
		found.addGap(HourOfDay, hourSubject(timing.Basis, hour), hours[hour], allBut(hours[:], hour))
	}
	if weekday, ok := found.outlier(DayOfWeek, weekdays[:]); ok {
		found.addGap(DayOfWeek, fmt.Sprintf("Trades %s on a %s", timing.Basis, time.Weekday((weekday+1)%7)), weekdays[weekday], allBut(weekdays[:], weekday))
	}
	return timing
}

func hourSubject(basis Basis, hour int) string {
	return fmt.Sprintf("Trades %s from %02d:00 to %02[2]d:59", basis, hour)
}

// eachMoment visits the trades that state the time in question. A date with no time is stored as midnight,
// so a trade at midnight has no hour if it states only dates, or if most trades are at midnight.
func (s selection) eachMoment(basis Basis, visit func(index int, at localTime, hasHour bool)) {
	moment := func(t *trade) (localTime, bool) {
		if basis == Opened {
			return t.localOpen, t.hasEntry
		}
		return t.localClose, t.dated
	}
	known, midnights := 0, 0
	for _, t := range s.trades {
		if at, ok := moment(t); ok {
			if known++; at.second == 0 {
				midnights++
			}
		}
	}
	for i, t := range s.trades {
		if at, ok := moment(t); ok {
			visit(i, at, at.second != 0 || t.closedBy == t.closed && 2*midnights <= known)
		}
	}
}

// totalsOf is nil if no group has a trade.
func totalsOf(groups []group) []Totals {
	totals, trades := make([]Totals, len(groups)), 0
	for i, g := range groups {
		totals[i], trades = g.totals(), trades+g.trades
	}
	if trades == 0 {
		return nil
	}
	return totals
}
