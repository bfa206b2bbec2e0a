package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// pricePlaces is the number of decimal places to which a mean price is rounded.
const pricePlaces = 12

// report is what a broker's reply changes in Ballast.
type report struct {
	*call
	// orders are noted only once the fills are stored, so that reading a reply again makes up for a failure.
	orders   map[string]*placed
	fills    []position.FillInput
	origins  []origin
	stops    []stopChange
	releases []string
}

// after tells Ballast what the broker answered. A reply that leaves it in doubt whether an order was placed keeps its reservation.
func (k *call) after(ctx context.Context) error {
	k.reply = k.broker.unwrap(k.reply)
	m := k.mapped
	if m.Marks.At.holds(k.reply) {
		// The error is ignored, so that reading prices works with no server. An order that later lacks the price is told so.
		_ = k.connect(ctx, func() error { return k.postMarks(ctx) })
	}
	if m.Does != places && m.Does != replaces && len(m.Orders.in(k.reply).Array())+len(m.Fills.in(k.reply).Array()) == 0 {
		return nil
	}
	return k.connect(ctx, func() error {
		r := &report{call: k, orders: map[string]*placed{}}
		waiting := k.resend(ctx)
		if r.settleAttempt(); waiting != nil {
			return waiting
		}
		return cmp.Or(r.read(), r.send(ctx))
	})
}

func (r *report) order(id string) *placed {
	if r.orders[id] == nil {
		r.orders[id] = new(recall[placed](r.notes, orderKey(id)))
	}
	return r.orders[id]
}

// settleAttempt links the call's reservation to the broker's order, or releases it if the broker did not take the order.
func (r *report) settleAttempt() {
	shape, shown := r.broker.Order, r.mapped.Orders.in(r.reply)
	id := shape.ID.in(shown).String()
	attempts := recall[[]attempt](r.notes, r.callKey())
	if len(attempts) == 0 {
		if r.mapped.Does == replaces && id != "" {
			r.moveLeg(id)
		}
		return
	}
	a := attempts[0]
	if r.notes.forget(r.callKey()); len(attempts) > 1 {
		note(r.notes, r.callKey(), attempts[1:])
	}
	switch uses := recall[int](r.notes, usesKey(a.DecisionID)); {
	case id != "" && !r.broker.rejects(r.reply):
		o := r.order(id)
		o.Terms, o.DecisionID = a.Terms, a.DecisionID
		switch {
		case a.Replaces == "":
		case a.Inherits && shape.ended(shown):
			o.DecisionID = ""
		case a.Inherits:
			r.order(a.Replaces).DecisionID = ""
		case !shape.ended(shown) && r.order(a.Replaces).DecisionID != "":
			r.releases, r.order(a.Replaces).DecisionID = append(r.releases, r.order(a.Replaces).DecisionID), ""
		}
		if key := exitsKey(a.Terms); a.Exit && !slices.Contains(recall[[]string](r.notes, key), id) {
			note(r.notes, key, append(recall[[]string](r.notes, key), id))
		}
		note(r.notes, orderKey(id), o)
	case a.Inherits, !r.broker.rejects(r.reply) && !shape.ended(shown):
	case uses > 1:
		note(r.notes, usesKey(a.DecisionID), uses-1)
	default:
		r.notes.forget(usesKey(a.DecisionID))
		r.releases = append(r.releases, a.DecisionID)
	}
}

// moveLeg follows an exit to its new id, and reports a stop that has moved.
func (r *report) moveLeg(id string) {
	old, moved := r.order(r.mapped.OrderID.in(r.arguments).String()), r.order(id)
	moved.Leg, moved.Symbol, moved.Buys, moved.Stop, moved.Entry = old.Leg, old.Symbol, old.Buys, old.Stop, old.Entry
	if stop := (&amounts{in: r.arguments}).at(r.mapped.Trigger); stop != nil && old.Stop != nil {
		moved.Stop, r.order(old.Entry).Stop = &stop.Decimal, &stop.Decimal
		r.stops = append(r.stops, stopChange{Symbol: old.Symbol, Short: old.Buys, Quantity: r.order(old.Entry).Filled, From: old.Stop, To: stop.Decimal})
	}
}

func (s orderShape) ended(shown gjson.Result) bool {
	return slices.Contains(s.Ended, s.Status.in(shown).String())
}

// fellShort reports whether an order is complete, and may have filled less than was reserved. That is always possible
// for an order given by notional value, since Ballast could only estimate its quantity.
func (s orderShape) fellShort(shown gjson.Result, o *placed) bool {
	return slices.Contains(s.Filled, s.Status.in(shown).String()) && o.Filled.IsPositive() &&
		(o.Terms.Quantity == nil || o.Filled.LessThan(o.Terms.Quantity.Decimal))
}

func (r *report) read() (err error) {
	for _, shown := range r.mapped.Orders.in(r.reply).Array() {
		err = cmp.Or(err, r.readOrder(shown, ""))
	}
	for _, shown := range r.mapped.Fills.in(r.reply).Array() {
		err = cmp.Or(err, r.readFill(shown))
	}
	return err
}

// fill reads an order's totals, or one fill.
func (s executionShape) fill(shown gjson.Result) (position.FillInput, error) {
	read := amounts{in: shown}
	fill := position.FillInput{
		FillID: s.ID.in(shown).String(), Symbol: s.Symbol.in(shown).String(), Time: s.Time.in(shown).String(),
		Quantity: *cmp.Or(read.at(s.Quantity), &op.Decimal{}), Price: *cmp.Or(read.at(s.Price), &op.Decimal{}), Fee: read.at(s.Fee),
	}
	// A side may say more, as sell_short does.
	fill.Side, _, _ = strings.Cut(strings.ToLower(s.Side.in(shown).String()), "_")
	if read.err == nil && fill.Quantity.IsPositive() && !s.Price.holds(shown) {
		return fill, fmt.Errorf("the broker gave no price for %s", fill.FillID)
	}
	return fill, read.err
}

// readOrder records what the order has filled since it was last seen, as one fill. If
// the order is a leg, entry is the id of its parent order.
func (r *report) readOrder(shown gjson.Result, entry string) (err error) {
	shape := r.broker.Order
	for _, inner := range shape.Legs.in(shown).Array() {
		if len(inner.Raw) >= len(shown.Raw) {
			return fmt.Errorf("the mapping's path to legs, %s, must lead to a part of an order", shape.Legs)
		}
		err = cmp.Or(err, r.readOrder(inner, shape.ID.in(shown).String()))
	}
	total, unreadable := shape.fill(shown)
	if unreadable != nil || total.FillID == "" {
		return cmp.Or(err, unreadable)
	}
	o := r.order(total.FillID)
	if o.Symbol = total.Symbol; entry != "" {
		o.Leg, o.Entry, o.Buys, o.Stop = true, entry, total.Side == string(order.Buy), (&amounts{in: shown}).at(shape.Trigger).Optional()
	}
	// An order with no symbol of its own only sums its legs.
	if more := total.Quantity.Sub(o.Filled); more.IsPositive() && total.Symbol != "" {
		fill, cost := total, total.Quantity.Mul(total.Price.Decimal)
		fill.FillID, fill.Quantity, fill.Price = total.FillID+"/"+total.Quantity.String(), op.Dec(more), op.Dec(cost.Sub(o.Cost).DivRound(more, pricePlaces))
		if total.Fee != nil {
			fill.Fee = new(op.Dec(total.Fee.Sub(o.Fees)))
		}
		r.add(total.FillID, fill)
		o.Summed = o.Filled
	}
	if (shape.ended(shown) || shape.fellShort(shown, o)) && o.DecisionID != "" {
		r.releases, o.DecisionID = append(r.releases, o.DecisionID), ""
	}
	return err
}

// readFill records a fill, unless its order's totals have already told of it.
func (r *report) readFill(shown gjson.Result) error {
	shape := r.broker.Fill
	fill, err := shape.fill(shown)
	if err != nil {
		return err
	}
	id := cmp.Or(shape.OrderID.in(shown).String(), fill.FillID)
	o := r.order(id)
	upTo := cmp.Or((&amounts{in: shown}).at(shape.Cumulative).Optional(), &decimal.Decimal{})
	if !slices.Contains(o.Fills, fill.FillID) && (o.Summed.IsZero() || upTo.GreaterThan(o.Summed)) {
		o.Fills = append(o.Fills, fill.FillID)
		r.add(id, fill)
	}
	return nil
}

func (r *report) add(orderID string, fill position.FillInput) {
	o := r.order(orderID)
	fill.ClientOrderID, fill.StopLoss, fill.StrategyName = o.Terms.ClientOrderID, o.Terms.StopLoss, o.Terms.StrategyName
	fill.Multiplier = r.broker.multiplier(fill.Symbol)
	o.Filled, o.Cost = o.Filled.Add(fill.Quantity.Decimal), o.Cost.Add(fill.Quantity.Mul(fill.Price.Decimal))
	o.Fees = o.Fees.Add(cmp.Or(fill.Fee, &op.Decimal{}).Decimal)
	r.fills, r.origins = append(r.fills, fill), append(r.origins, origin{orderID, o.DecisionID, o.Summed})
	filledAt, err := time.Parse(time.RFC3339, fill.Time)
	if err != nil {
		filledAt = time.Now()
	}
	if stop := fill.StopLoss; stop != nil {
		r.stops = append(r.stops, stopChange{Symbol: fill.Symbol, Short: fill.Side == string(order.Sell), Quantity: fill.Quantity.Decimal, To: stop.Decimal, FillID: fill.FillID, At: filledAt})
	} else if o.Entry != "" {
		entry := r.order(o.Entry)
		if stop := cmp.Or(entry.Stop, entry.Terms.StopLoss.Optional()); stop != nil {
			r.stops = append(r.stops, stopChange{Symbol: fill.Symbol, Short: o.Buys, Quantity: fill.Quantity.Neg(), To: *stop, FillID: fill.FillID, At: filledAt})
		}
	} else {
		r.stops = append(r.stops, stopChange{Symbol: fill.Symbol, Short: fill.Side == string(order.Buy), Quantity: fill.Quantity.Neg(), Plain: true, FillID: fill.FillID, At: filledAt})
	}
}

// send saves the report in the notes before delivering it, since the server may store the fills and its answer be lost. If
// those fills were instead read again from a later reply, they would have other ids and count twice.
func (r *report) send(ctx context.Context) error {
	stops, err := r.meanStops(ctx, r.stops)
	if err != nil {
		return err
	}
	u := unsent{Orders: r.orders, Fills: r.fills, Origins: r.origins, Changes: r.stops, Stops: stops, Releases: r.releases}
	if len(u.Fills) > 0 {
		note(r.notes, unsentKey, u)
	}
	return r.deliver(ctx, u)
}

// resend delivers the report that an earlier run got no answer to, if there is one. It
// returns an error only if that report is still undelivered.
func (k *call) resend(ctx context.Context) error {
	u := recall[unsent](k.notes, unsentKey)
	if len(u.Fills) == 0 {
		return nil
	}
	if err := k.deliver(ctx, u); len(recall[unsent](k.notes, unsentKey).Fills) > 0 {
		return err
	}
	return nil
}

// record stores a report's fills. The server stores all the fills of a call or none, so a
// fill that it refuses is withdrawn and the rest are sent again.
func (k *call) record(ctx context.Context, u *unsent) (refusals []error, err error) {
	for stored := 0; stored < len(u.Fills); {
		fills := u.Fills[stored:min(stored+position.MaxEntries, len(u.Fills))]
		_, err := cli.Call(ctx, k.target, position.RecordFills, position.RecordFillsInput{InBook: k.inBook(), Fills: fills})
		if err == nil {
			stored += len(fills)
			continue
		}
		if !op.Is(err, op.InvalidArgument) && !op.Is(err, op.Conflict) && !op.Is(err, op.TooLarge) {
			return refusals, err
		}
		var i int
		if _, unnamed := fmt.Sscanf(op.AsError(err).Field, "fills[%d]", &i); unnamed != nil || i < 0 || i >= len(fills) || len(u.Origins) != len(u.Fills) {
			k.notes.forget(unsentKey) // they were not stored, and must not hold up later reports
			return refusals, err
		}
		refusals = append(refusals, fmt.Errorf("the fill %s of %s is left out, and any others count: %w", fills[i].FillID, fills[i].Symbol, err))
		// Mean stops are computed from the positions before any of these fills, so they are redone only if none is stored yet.
		if u.withdraw(stored + i); stored == 0 {
			if u.Stops, err = k.meanStops(ctx, u.Changes); err != nil {
				return refusals, err
			}
		}
		note(k.notes, unsentKey, u)
	}
	return refusals, nil
}

// withdraw removes a fill as if it had not been read, so that a later reply brings it again. Its order keeps its reservation.
func (u *unsent) withdraw(i int) {
	fill, from := u.Fills[i], u.Origins[i]
	o := u.Orders[from.OrderID]
	o.Filled, o.Cost = o.Filled.Sub(fill.Quantity.Decimal), o.Cost.Sub(fill.Quantity.Mul(fill.Price.Decimal))
	o.Fees = o.Fees.Sub(cmp.Or(fill.Fee, &op.Decimal{}).Decimal)
	o.Summed, o.DecisionID = from.Summed, from.DecisionID
	o.Fills = slices.DeleteFunc(o.Fills, func(id string) bool { return id == fill.FillID })
	u.Releases = slices.DeleteFunc(u.Releases, func(id string) bool { return id == from.DecisionID })
	u.Changes = slices.DeleteFunc(u.Changes, func(c stopChange) bool { return c.FillID == fill.FillID })
	u.Fills, u.Origins = slices.Delete(u.Fills, i, i+1), slices.Delete(u.Origins, i, i+1)
}

// deliver sends a report's fills, stops and releases. The fills go first, so that no reservation is released before Ballast knows of them.
func (k *call) deliver(ctx context.Context, u unsent) error {
	failures, err := k.record(ctx, &u)
	if err != nil {
		return err
	}
	for id, o := range u.Orders {
		note(k.notes, orderKey(id), o)
	}
	k.notes.forget(unsentKey)
	for _, stop := range u.Stops {
		// The server refuses a stop for a position that the fills have closed. That is expected, so it is not a failure.
		if _, err := cli.Call(ctx, k.target, position.RecordFills, position.RecordFillsInput{InBook: k.inBook(), Stops: []position.StopInput{stop}}); !op.Is(err, op.InvalidArgument) {
			failures = append(failures, err)
		}
	}
	for _, id := range u.Releases {
		in := order.StepInput{Ref: order.Ref{DecisionID: id, InBook: k.inBook()}, Reason: "The broker ended the order."}
		failures = append(failures, errorOf(cli.Call(ctx, k.target, order.Release, in)))
	}
	return errors.Join(failures...)
}
