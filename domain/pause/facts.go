package pause

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/risk"
)

// LiveBook says what a book's halts and live record mean for a paper order.
type LiveBook interface {
	PaperStanding(ctx context.Context, call *op.Call, limits risk.Limits, order risk.Order) (risk.Standing, error)
}

// snapshot is the state of an intent's book at the moment of a call.
type snapshot struct {
	policy  risk.Policy
	account paper.Account
	// fills is how many fills the book has ever had.
	fills int
	// realizedBefore is the account's result when the day started, and bestRealized the best that it has had.
	realizedBefore, bestRealized decimal.Decimal
	// facts leave out what depends on the limits, which [snapshot.under] adds.
	facts risk.Case
}

func (t *step) snapshot(ctx context.Context) (snap snapshot, err error) {
	book, now, order := t.call.Book, t.call.Now, t.intent.Order
	if snap.policy, err = t.Policies.Current(ctx, book); err != nil {
		return snap, err
	}
	if snap.account, snap.fills, err = t.account(ctx, book); err != nil {
		return snap, err
	}
	dayStart, _ := snap.policy.Day(book, now)
	if snap.realizedBefore, snap.bestRealized, err = t.Store.RealizedMarks(ctx, book.ID, dayStart); err != nil {
		return snap, err
	}
	snap.facts = risk.Case{Book: book, Now: now, Order: risk.Order{
		Symbol: order.Symbol, Sell: order.Side == paper.Sell, Quantity: order.Quantity, Price: paper.Price(order.Symbol, now), Stop: order.Stop, Strategy: t.intent.Strategy,
		// On paper, a unit of anything costs its price in the book's currency.
		Instrument: instrument.Instrument{Underlying: book.Instrument(order.Symbol).Underlying, Multiplier: decimal.NewFromInt(1)},
	}}
	snap.facts.Equity, snap.facts.Realized = snap.account.Equity(now), snap.account.StartingCash.Add(snap.account.Realized)
	if snap.facts.OrdersToday, err = t.Store.CountFills(ctx, book.ID, dayStart); err != nil {
		return snap, err
	}
	if snap.facts.OrdersThisMinute, err = t.Store.CountFills(ctx, book.ID, now.Add(time.Microsecond-time.Minute)); err != nil {
		return snap, err
	}
	if snap.facts.Standing, err = t.Live.PaperStanding(ctx, t.call, snap.policy.Limits, snap.facts.Order); err != nil {
		return snap, err
	}
	// An intent that is already held skips this rule, because its own cooldown will outlast any earlier hold.
	if len(t.intent.HeldFor) == 0 {
		until, err := t.earlierHold(ctx, &snap)
		if err != nil {
			return snap, err
		}
		snap.facts.HoldSeconds = risk.Seconds(until.Sub(now))
	}
	return snap, nil
}

// under returns the order's [risk.Case] under the given limits.
func (snap snapshot) under(limits risk.Limits) risk.Case {
	c := snap.facts
	for _, p := range snap.account.Positions {
		value, loss := p.Value(c.Now).Abs(), worstLoss(p, limits.AssumedStopPct, c.Now)
		c.Exposure, c.OpenRisk = c.Exposure.Add(value), c.OpenRisk.Add(loss)
		if c.Book.Instrument(p.Symbol).Underlying == c.Order.Instrument.Underlying {
			c.SymbolExposure = c.SymbolExposure.Add(value)
		}
	}
	if own := snap.account.Position(c.Order.Symbol); !own.Quantity.IsZero() && own.Short() == c.Order.Sell {
		c.Held = []risk.Holding{{Quantity: own.Quantity.Abs(), Price: own.AveragePrice(), Risk: worstLoss(own, limits.AssumedStopPct, c.Now), Stop: own.Stop}}
	} else {
		c.Closable = own.Quantity.Abs()
	}

	c.Floors, c.NextFloors = snap.floors(limits, snap.realizedBefore), snap.floors(limits, snap.account.Realized)
	return c
}

// floors are the paper account's, on a day that starts with some result already realised.
func (snap snapshot) floors(limits risk.Limits, realized decimal.Decimal) (floors risk.Floors) {
	start := snap.account.StartingCash
	if limits.MaxDailyLoss != nil {
		floors.DailyLoss = new(start.Add(realized).Sub(*limits.MaxDailyLoss))
	}
	if limits.MaxLoss != nil {
		floor := start.Sub(*limits.MaxLoss)
		if limits.MaxLossBasis != risk.Static {
			floor = floor.Add(snap.bestRealized)
		}
		if limits.FloorStopsAtStart {
			floor = decimal.Min(floor, start)
		}
		floors.MaxLoss = &floor
	}
	return floors
}

// worstLoss is what a position loses at its stop, or at the mock price if that is worse.
func worstLoss(p paper.Position, assumedStopPct decimal.Decimal, at time.Time) decimal.Decimal {
	atStop := p.Cost.Abs().Mul(assumedStopPct).Shift(-2)
	if p.Stop != nil {
		atStop = p.Cost.Sub(p.Quantity.Mul(*p.Stop))
	}
	return decimal.Max(atStop, p.Cost.Sub(p.Value(at)), decimal.Zero)
}
