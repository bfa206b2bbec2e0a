package risk

import (
	"slices"

	"github.com/shopspring/decimal"
)

// Stack is one side of an instrument: what is held, and the orders that are reserved to join it.
// Each fill gives the whole position its order's stop, and the orders may fill in any sequence.
type Stack struct {
	Sell bool
	// Fed is set if the book has a feed. In such a book, a fill with no stop removes the position's stop, and no later order restores it.
	Fed           bool
	Held, Pending []Part
}

// Part is a position or an order in a [Stack].
type Part struct {
	// Risk is what the open risk already counts for it.
	Risk decimal.Decimal
	Stop *decimal.Decimal
	// Assumed is what it is taken to lose with no stop.
	Assumed decimal.Decimal
	// LossAt is what it would lose at a price.
	LossAt func(price decimal.Decimal) decimal.Decimal
}

func (p Part) hasNoStop() bool { return p.Stop == nil }

// widestStop is the worst stop that fills may leave the position with, or nil if there is none.
func (s Stack) widestStop() (widest *decimal.Decimal) {
	parts := s.Pending
	if slices.ContainsFunc(parts, Part.hasNoStop) {
		parts = slices.Concat(parts, s.Held) // such an order leaves the position's stop as it is
	}
	for _, part := range parts {
		if part.Stop != nil && (widest == nil || part.Stop.GreaterThan(*widest) == s.Sell) {
			widest = part.Stop
		}
	}
	return widest
}

// mayLoseStop reports whether fills may leave the position with no stop, whatever the stops of the other parts.
func (s Stack) mayLoseStop() bool {
	return s.Fed && slices.ContainsFunc(slices.Concat(s.Held, s.Pending), Part.hasNoStop)
}

// worstLoss returns a function that gives what a part loses in the worst sequence of fills. A gain counts as no loss.
func (s Stack) worstLoss() func(Part) decimal.Decimal {
	stop, bare := s.widestStop(), s.mayLoseStop()
	return func(part Part) (loss decimal.Decimal) {
		if bare || stop == nil {
			loss = part.Assumed
		}
		if stop != nil {
			loss = decimal.Max(loss, part.LossAt(*stop))
		}
		return loss
	}
}

// Uncounted returns the loss in the worst sequence of fills, less the sum of the parts' Risk. It is never negative.
func (s Stack) Uncounted() decimal.Decimal {
	var lost, counted decimal.Decimal
	worst := s.worstLoss()
	for _, part := range s.Held {
		// A position may be stopped out before any order fills, so a pending order's tighter stop does not lower its risk.
		lost, counted = lost.Add(decimal.Max(worst(part), part.Risk)), counted.Add(part.Risk)
	}
	for _, part := range s.Pending {
		lost, counted = lost.Add(worst(part)), counted.Add(part.Risk)
	}
	return beyond(lost, counted)
}
