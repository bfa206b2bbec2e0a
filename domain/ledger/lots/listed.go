package lots

import (
	"time"

	"github.com/shopspring/decimal"
)

// listed is what statements list as held in one place. A platform may list one position as several tickets.
type listed struct {
	// size sums the entries of the instant at. stopped is the part that has a stop, and stops sums its sizes times their stops.
	at                   time.Time
	size, stopped, stops decimal.Decimal
	// given is the stop that a listing last gave the position.
	given *decimal.Decimal
}

// listedAt returns a place's listing, with its sums started afresh if the instant is a new one.
func (held *holding) listedAt(where place, at time.Time) *listed {
	if held.listed == nil {
		held.listed = map[place]*listed{}
	}
	l := held.listed[where]
	if l == nil {
		l = &listed{}
		held.listed[where] = l
	}
	if !l.at.Equal(at) {
		l.at, l.size, l.stopped, l.stops = at, decimal.Zero, decimal.Zero, decimal.Zero
	}
	return l
}

// count adds a size at an entry's stop to the sums.
func (l *listed) count(f *Fill, size decimal.Decimal) {
	l.size = l.size.Add(size)
	if f.Stop != nil {
		l.stopped, l.stops = l.stopped.Add(size), l.stops.Add(size.Mul(*f.Stop))
	}
}

// giveStop gives the positions the mean of the listed stops by size, at which they lose what the tickets lose at their own.
// A listing has the stops as they are now, which may have been moved past the entry.
func (l *listed) giveStop(positions []*Position) {
	var mean *decimal.Decimal
	if l.stopped.IsPositive() {
		quotient, _ := divide(l.stops, l.stopped)
		mean = &quotient
	}
	partial, earlier := l.size.LessThan(sizeOf(positions)), l.given
	for _, p := range positions {
		switch {
		case partial:
			// The stop of a part must not take risk off the rest.
			if mean != nil {
				p.widenStop(mean)
			}
		case mean != nil && l.stopped.Equal(l.size):
			p.setStop(mean)
			l.given = mean
		case mean != nil, earlier != nil && p.Stop != nil && p.Stop.Equal(*earlier):
			// A ticket has no stop, or the stop that was listed before has been removed.
			p.Stop = nil
		}
	}
}
