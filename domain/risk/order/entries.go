package order

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Entry is what is reserved to open on one side of an instrument, at one price and with one stop.
type Entry struct {
	Instrument string
	Side       Side
	risk.Holding
	Value decimal.Decimal
	// Mixed is set if it may lose more than is reserved: a position in the instrument, or another entry on
	// that side, has another stop, or it was to close a position that is gone.
	Mixed bool
}

// part works a loss out from the entry's value, which has the multiplier and the rate that it was judged by.
func (e Entry) part(book op.Book, limits risk.Limits) risk.Part {
	of := book.Instrument(e.Instrument)
	priceIsRate := !of.PricedIn(book.Currency) && instrument.SameMoney(of.Base, book.Currency)
	return risk.Part{Risk: e.Risk, Stop: e.Stop, Assumed: limits.For(of).Assumed(e.Value), LossAt: func(exit decimal.Decimal) decimal.Decimal {
		move, per := e.Price.Sub(exit), e.Price
		if e.Side == Sell {
			move = move.Neg()
		}
		if priceIsRate && exit.IsPositive() {
			per = exit
		}
		return e.Value.Mul(move).DivRound(per, instrument.Places)
	}}
}

// countStacks adds to the reserved risk what positions and reserved orders would lose beyond it by sharing a stop, and returns the
// entries that the order would join. It is worked out at each reading, since any fill, release or move of a stop changes it.
func (f *facts) countStacks(ctx context.Context, book op.Book, positions *position.Service, o Order) (pending []risk.Holding, err error) {
	type key struct {
		instrument string
		side       Side
	}
	own, reads := key{o.Instrument, o.Terms.Side}, map[key]position.Pending[[]position.Position]{}
	parts := map[key][]risk.Part{}
	for _, e := range f.Entries {
		k := key{e.Instrument, e.Side}
		if parts[k] = append(parts[k], e.part(book, f.policy.Limits)); k == own {
			pending = append(pending, e.Holding)
		}
		if e.Mixed && reads[k] == nil {
			reads[k] = positions.Open(ctx, book, ledger.Live, e.Instrument)
		}
	}
	for k, read := range reads {
		open, err := read()
		if err != nil {
			return nil, err
		}
		stack := risk.Stack{Sell: k.side == Sell, Fed: book.Witnessed, Pending: parts[k]}
		for _, p := range open {
			if p.Symbol == k.instrument && p.Side == k.side.opens() && p.Valued() {
				stack.Held = append(stack.Held, risk.Part{
					Risk: p.OpenRisk(f.policy.AssumedStopPct), Stop: p.Stop, Assumed: f.policy.For(book.Instrument(p.Symbol)).Assumed(p.EntryValue()),
					LossAt: func(exit decimal.Decimal) decimal.Decimal { return p.GainAt(exit).Neg() },
				})
			}
		}
		more := stack.Uncounted()
		if f.Risk = f.Risk.Add(more); k == own {
			pending[0].Risk = pending[0].Risk.Add(more) // so that the order is not charged for it again
		}
	}
	return pending, nil
}
