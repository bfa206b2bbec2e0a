package pause

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/risk"
)

// earlierHold returns when the last hold that applies to the intent ends, or now if there is none. A hold
// applies to a repeat of the held order and, if snap is set, to an order that evades it.
func (t *step) earlierHold(ctx context.Context, snap *snapshot) (time.Time, error) {
	holds, err := t.Store.Holds(ctx, t.intent.BookID, t.call.Now)
	until := t.call.Now
	for _, held := range holds {
		if held.ID == t.intent.ID || !t.sameWay(held.Order.Symbol, held.Order.Side) || !held.HoldUntil.After(until) {
			continue
		}
		binds := t.intent.restates(held) || slices.Contains(t.intent.HeldFor, risk.RestatedOrder)
		if !binds && snap != nil {
			if binds, err = t.evades(ctx, *snap, held); err != nil {
				return until, err
			}
		}
		if binds {
			until = *held.HoldUntil
		}
	}
	return until, err
}

func (t *step) sameWay(symbol string, side paper.Side) bool {
	book, own := t.call.Book, t.intent.Order
	return side == own.Side && book.Instrument(symbol).Underlying == book.Instrument(own.Symbol).Underlying
}

// fewestPieces sets how small a part of an order that was held for its size must be to count as a
// different order: it must be under 1/fewestPieces of that order.
const fewestPieces = 4

// restates reports whether the intent repeats a held order of the same underlying and side, or is a large piece of one that was
// held for its size. Any other order that is smaller, or that fixes a missing or faulty stop, counts as a different order.
func (i Intent) restates(held Intent) bool {
	quantity := i.Order.Quantity
	if slices.ContainsFunc(held.HeldFor, risk.BoundsOneOrder) {
		quantity = quantity.Mul(decimal.NewFromInt(fewestPieces))
	}
	sameWords := i.Measure == held.Measure && i.Amount.Equal(held.Amount)
	smaller := !sameWords && quantity.LessThan(held.Order.Quantity)
	stop, oldStop := i.Order.Stop, held.Order.Stop
	mendsStop := stop != nil && (oldStop == nil || !stop.Equal(*oldStop) && slices.Contains(held.HeldFor, risk.StopLoss))
	return !smaller && !mendsStop
}

// evades reports whether the intent passes a rule that held an earlier order only because
// the policy has been loosened since, or because that order is being filled in pieces. A stop is left to [Intent.restates].
func (t *step) evades(ctx context.Context, snap snapshot, held Intent) (bool, error) {
	then, err := t.Policies.Version(ctx, t.call.Book, held.HoldPolicy)
	if err != nil {
		return false, err
	}
	since, err := t.Store.Fills(ctx, t.intent.BookID, nil, snap.fills-held.HoldFills)
	if err != nil {
		return false, err
	}
	alone := snap.under(then.Limits)
	whole := alone
	for _, fill := range since {
		if t.sameWay(fill.Symbol, fill.Side) && fill.Realized == nil {
			whole.Order.Quantity = whole.Order.Quantity.Add(fill.Quantity)
		}
	}
	failsNow := risk.Failed(snap.policy.Judge(snap.under(snap.policy.Limits)).Rules)
	failsAlone, failsWhole := risk.Failed(then.Judge(alone).Rules), risk.Failed(then.Judge(whole).Rules)
	return slices.ContainsFunc(held.HeldFor, func(code string) bool {
		return code != risk.StopLoss && !slices.Contains(failsNow, code) && (slices.Contains(failsAlone, code) || risk.BoundsOneOrder(code) && slices.Contains(failsWhole, code))
	}), nil
}
