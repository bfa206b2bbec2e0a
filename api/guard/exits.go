package guard

import (
	"context"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// exitsKey lists the broker's ids of the exits that it has accepted on an order's side of a symbol.
func exitsKey(t order.CheckInput) string {
	return "exits " + string(t.Side) + " " + instrument.Of(t.Symbol).Name
}

// checkOverlap blocks an exit that, added to the exits already open at the broker, could close more than the position and so
// reverse it. Ballast allows each exit by itself, since it does not know which of them were placed.
func (k *call) checkOverlap(ctx context.Context, a attempt) error {
	ids, resting, err := k.restingExits(ctx, a)
	if err != nil || len(ids) == 0 {
		return err
	}
	held, err := k.held(ctx, a.Terms.Symbol, a.Terms.Side == order.Buy)
	if err != nil {
		return unavailable(err)
	}
	// An order for more than the position is judged by Ballast as if the other exits filled first.
	size, asked := held.Quantity.Decimal, a.Terms.Quantity
	if size.IsZero() || asked != nil && (asked.GreaterThan(size) || asked.Add(resting).LessThanOrEqual(size)) {
		return nil
	}
	return fmt.Errorf("the order is blocked: the open orders %s already close %s of the position of %s, so together they could open the other side. "+
		"Send %s of at most %s, change those orders, or cancel and then read them. Closing the position still works",
		strings.Join(ids, ", "), resting, size, k.mapped.Quantity, decimal.Max(size.Sub(resting), decimal.Zero))
}

// restingExits lists the exits that may still fill beside an attempt, sums what they would close, and forgets those that have ended.
func (k *call) restingExits(ctx context.Context, a attempt) (ids []string, resting decimal.Decimal, err error) {
	key := exitsKey(a.Terms)
	noted := recall[[]string](k.notes, key)
	var open []string
	for _, id := range noted {
		o := recall[placed](k.notes, orderKey(id))
		if o.DecisionID == "" {
			continue
		}
		// A feed may have told of fills that the guard has not seen.
		reserved, err := cli.Call(ctx, k.target, order.Get, order.Ref{DecisionID: o.DecisionID, InBook: k.inBook()})
		if err != nil {
			return nil, resting, unavailable(err)
		}
		left := reserved.Closes.Sub(decimal.Max(reserved.Filled.Decimal, o.Filled))
		if !left.IsPositive() {
			continue
		}
		// The broker refuses a second order under one client order id.
		if open = append(open, id); id != a.Replaces && o.Terms.ClientOrderID != a.Terms.ClientOrderID {
			ids, resting = append(ids, id), resting.Add(left)
		}
	}
	if len(open) < len(noted) {
		note(k.notes, key, open)
	}
	return ids, resting, nil
}

// held is the largest position on one side of a symbol, or the zero View. Beside a feed's position, there may be a claimed one.
func (k *call) held(ctx context.Context, symbol string, short bool) (held position.View, err error) {
	open, err := k.positions(ctx, symbol)
	for _, p := range open {
		if p.Symbol == instrument.Of(symbol).Name && (p.Side == ledger.Short) == short && p.Quantity.GreaterThan(held.Quantity.Decimal) {
			held = p
		}
	}
	return held, err
}
