package lots

import (
	"slices"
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
	// tickets are by the platform's id.
	tickets map[string]*ticket
}

// ticket is the entry that last listed one of a platform's positions, and the keys of the lots that its entries opened.
type ticket struct {
	last *Fill
	lots []string
}

// listedAt returns a place's listing, with its sums started afresh if the instant is a new one.
func (held *holding) listedAt(where place, at time.Time) *listed {
	if held.listed == nil {
		held.listed = map[place]*listed{}
	}
	l := held.listed[where]
	if l == nil {
		l = &listed{tickets: map[string]*ticket{}}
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

// add counts an entry, unless another entry of the same instant is a later version of its ticket.
// If the ticket has changed, its lots are removed from p, which may be nil, and reopen is the size that the entry must open again.
func (l *listed) add(f *Fill, p *Position) (reopen decimal.Decimal, counted bool) {
	size, t := f.Quantity.Abs(), l.tickets[f.Ref]
	if t == nil {
		if f.Ref != "" && f.Since != nil {
			l.tickets[f.Ref] = &ticket{last: f}
		}
		l.count(f, size)
		return decimal.Zero, true
	}
	was, samePrice := t.last.Quantity.Abs(), t.last.Price.Equal(f.Price)
	if t.last.At.Equal(f.At) {
		// A report is dated by its last trade, so two may share an instant. Closing a part keeps the price, and adding moves it.
		if samePrice != size.LessThan(was) {
			return decimal.Zero, false
		}
		l.count(t.last, was.Neg())
	}
	t.last = f
	l.count(f, size)
	if p == nil || samePrice && size.Equal(was) {
		return decimal.Zero, true
	}
	before := p.Size
	p.dropLots(t.lots)
	t.lots = nil
	return decimal.Min(size, before.Sub(p.Size)), true
}

// dropLots takes out the lots with those keys, with no trade.
func (p *Position) dropLots(keys []string) {
	p.Lots = slices.DeleteFunc(p.Lots, func(lot Lot) bool {
		if !slices.Contains(keys, lot.Key) {
			return false
		}
		if p.subtract(lot.Amounts); !lot.Confirmed {
			p.Claimed--
		}
		return true
	})
}

// giveStop sets the positions' stop to the mean of the listed stops, weighted by size, so that the total risk equals that of the tickets.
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
