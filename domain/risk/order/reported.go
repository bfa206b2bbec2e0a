package order

import (
	"context"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// slippage is how far from an order's price an execution that does not name it may be. Beyond that it is taken to be another order's.
var slippage = decimal.New(1, -2)

// Settling wraps a watcher, so that whole trades and imported fills also use up their orders' reservations. In a book that
// has a feed, only the feed's fills do that. Its query shares the wrapped watcher's round trip.
func (s *Service) Settling(watcher ledger.Watcher) ledger.Watcher {
	return func(ctx context.Context, call *op.Call, move ledger.Move) error {
		if len(move.Executions) == 0 || call.Book.Witnessed {
			return watcher(ctx, call, move)
		}
		instruments := make([]string, len(move.Executions))
		for i, e := range move.Executions {
			instruments[i] = call.Book.Instrument(e.Symbol).Name
		}
		read := s.Store.Reserved(ctx, call.Book.ID, instruments, call.Now)
		if err := watcher(ctx, call, move); err != nil {
			return err
		}
		reserved, err := read()
		for i := range reserved {
			o := &reserved[i]
			before := o.Filled
			for j := range move.Executions {
				if e := &move.Executions[j]; instruments[j] == o.Instrument && o.toldBy(*e, call.Actor) {
					if left := o.absorb(e.Quantity); left.IsPositive() {
						e.Quantity = left
					} else {
						instruments[j] = "" // it is used up
					}
				}
			}
			if !o.Filled.Equal(before) {
				s.Store.SaveOrder(ctx, call.Book.ID, *o)
			}
		}
		return err
	}
}

// toldBy reports whether an execution belongs to the order: it cites the order, or it cites none and could have come from
// this one. As with fills, an agent's report never frees the room of another asker's order.
func (o *Order) toldBy(e ledger.Execution, reporter op.Actor) bool {
	switch {
	case o.Stage != Reserved || e.Side != o.Terms.Side.opens() || reporter.Kind != op.Person && o.Asker() != Asker(reporter):
		return false
	case strings.HasPrefix(e.DecisionID, idPrefix+"_"):
		return e.DecisionID == o.ID
	default:
		return !e.At.Before(o.AllowedAt.Add(-fillSlack)) && e.Price.Sub(o.Price).Abs().LessThanOrEqual(o.Price.Mul(slippage))
	}
}

// absorb fills the order with a quantity, and returns the part that is left over. A quantity of zero
// means unknown, and fills the whole order.
func (o *Order) absorb(quantity decimal.Decimal) (left decimal.Decimal) {
	if quantity.IsZero() {
		quantity = o.quantity().Sub(o.Filled)
	}
	return quantity.Sub(o.take(quantity, false))
}
