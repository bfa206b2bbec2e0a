package order

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// fillSlack allows for a broker's clock, and for times given to the minute.
const fillSlack = 2 * time.Minute

// lateFills is how long after its reservation has ended an order still gives a fill its stop and its strategy.
const lateFills = 24 * time.Hour

// beforeFills is the positions' [position.Hook].
func (s *Service) beforeFills(ctx context.Context, call *op.Call, instruments []string) position.Settle {
	read := s.Store.Reserved(ctx, call.Book.ID, instruments, call.Now.Add(-lateFills))
	return func(fills []*position.Report) error {
		reserved, err := read()
		if err != nil {
			return err
		}
		released, err := s.releasedNamedBy(ctx, call, fills, reserved)
		if err == nil {
			s.settle(ctx, call, append(reserved, released...), fills)
		}
		return err
	}
}

// releasedNamedBy finds the orders whose cancellation lost the race with a fill. It reads nothing if every name is a reserved order's.
func (s *Service) releasedNamedBy(ctx context.Context, call *op.Call, fills []*position.Report, reserved []Order) ([]Order, error) {
	known := map[string]bool{"": true}
	for _, o := range reserved {
		known[o.ID], known[o.ClientID] = true, true
	}
	var names []string
	for _, fill := range fills {
		if !known[fill.OrderID] {
			known[fill.OrderID], names = true, append(names, fill.OrderID)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return s.Store.Released(ctx, call.Book.ID, names, call.Now.Add(-lateFills))
}

// settle applies new live fills to the reservations that they fill, in the fills' own transaction. A fill inherits from its
// order the fields that it omits, above all the stop at which the order's risk was reserved.
func (s *Service) settle(ctx context.Context, call *op.Call, reserved []Order, fills []*position.Report) {
	waiting, touched := map[string][]*Order{}, map[*Order]bool{}
	ended := map[string][]*Order{}
	for i := range reserved {
		if o := &reserved[i]; o.status(call.Now) != Reserved {
			ended[o.Instrument] = append(ended[o.Instrument], o)
		} else {
			waiting[o.Instrument] = append(waiting[o.Instrument], o)
		}
	}
	for _, fill := range fills {
		left, stated, candidates := fill.Size(), fill.Stop, waiting[fill.Instrument]
		earlier := reservedAt(call.Book, fill.At, ended[fill.Instrument], candidates)
		if fill.Confirmed {
			earlier, candidates = likeliestFirst(earlier, left), likeliestFirst(candidates, left)
		}
		for _, o := range namedFirst(slices.Concat(earlier, candidates, ended[fill.Instrument]), fill) {
			if !left.IsPositive() || !o.filledBy(fill, call.Actor, call.Now) {
				continue
			}
			if taken := o.take(left, fill.Hearsay); taken.IsPositive() {
				left, touched[o] = left.Sub(taken), true
				o.describe(call.Book, fill)
			}
		}
		if fill.Confirmed && left.IsPositive() {
			fill.Stop = stated // the stop of a small order must not cover a large fill
		}
	}
	for i := range reserved {
		if touched[&reserved[i]] {
			s.Store.SaveOrder(ctx, call.Book.ID, reserved[i])
		}
	}
}

// reservedAt picks the ended orders that had yet to expire at a fill's time, so that a late fill takes neither the stop nor
// the room of one of the next day's. It leaves out an order that was asked for again, since that has taken its place.
func reservedAt(book op.Book, at time.Time, ended, waiting []*Order) (orders []*Order) {
	for _, o := range ended {
		renews := func(next *Order) bool {
			return o.ClientID != "" && next.ClientID == o.ClientID && next.Asker() == o.Asker() && next.Terms.same(book, o.Terms)
		}
		if o.Stage == Reserved && at.Before(o.ExpiresAt) && !slices.ContainsFunc(waiting, renews) {
			orders = append(orders, o)
		}
	}
	return orders
}

// namedFirst moves the orders that the fill names to the front, so that an older order with no client id cannot take the fill.
func namedFirst(orders []*Order, fill *position.Report) []*Order {
	var named, others []*Order
	for _, o := range orders {
		if o.namedBy(fill) {
			named = append(named, o)
		} else {
			others = append(others, o)
		}
	}
	return append(named, others...)
}

func (o *Order) namedBy(fill *position.Report) bool {
	return fill.OrderID != "" && (fill.OrderID == o.ClientID || fill.OrderID == o.ID)
}

// likeliestFirst orders the reservations that a feed's fill may be of, since most feeds name no order.
func likeliestFirst(orders []*Order, size decimal.Decimal) []*Order {
	unlikely := func(o *Order) (rank int) {
		for _, sign := range []bool{o.awaitsFeed(), o.quantity().Sub(o.Filled).Equal(size), o.ReleasedAt == nil} {
			if rank *= 2; !sign {
				rank++
			}
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(orders), func(a, b *Order) int { return unlikely(a) - unlikely(b) })
}

// filledBy ties a fill to its order by name. Failing that, a fill belongs to its reporter's
// oldest order that it could have come from, so it never frees the room of another agent's. A feed reports for everyone.
func (o *Order) filledBy(fill *position.Report, reporter op.Actor, now time.Time) bool {
	own := o.Asker() == Asker(reporter) || fill.Confirmed
	switch {
	case o.Stage != Reserved && o.Stage != Released || fill.Kind != lots.Execution || fill.Direction() != o.Terms.Side.opens():
		return false
	case o.namedBy(fill):
		return own || reporter.Kind == op.Person
	case o.Stage == Released || fill.OrderID != "" && o.ClientID != "":
		return false
	case fill.Side != "" && o.Terms.PositionSide != "" && fill.Side != o.Terms.PositionSide:
		return false // in an account that hedges, selling a long is not opening a short
	default:
		return own && !fill.At.Before(o.AllowedAt.Add(-fillSlack)) && (fill.At.Before(o.ExpiresAt.Add(fillSlack)) || now.Before(o.ExpiresAt))
	}
}

// take fills as much of the order as it can with a quantity, and returns how much that was. With hearsay, which is an
// agent's report in a book that has a feed, it only adds to Claimed and frees no room.
func (o *Order) take(quantity decimal.Decimal, hearsay bool) decimal.Decimal {
	if hearsay {
		taken := decimal.Min(quantity, o.quantity().Sub(o.Claimed))
		o.Claimed = o.Claimed.Add(taken)
		return taken
	}
	taken := decimal.Min(quantity, o.quantity().Sub(o.Filled))
	if o.Filled = o.Filled.Add(taken); o.Filled.Equal(o.quantity()) {
		o.Stage = Filled
	}
	return taken
}

func (o *Order) describe(book op.Book, fill *position.Report) {
	fill.Strategy, fill.Note, fill.DecisionID = cmp.Or(fill.Strategy, o.Terms.Strategy), cmp.Or(fill.Note, o.Reasoning), cmp.Or(fill.DecisionID, o.ID)
	if o.Opens.IsPositive() {
		fill.Stop = cmp.Or(fill.Stop, o.Terms.Stop)
	}
	if fill.Confirmed {
		// A feed's fill never takes its multiplier or rate from the order, since the asker supplied those.
		if fill.TokenID = cmp.Or(fill.TokenID, o.TokenID); o.Opens.IsPositive() && fill.Effect == lots.Closes {
			// The order was judged as a short, so its room must not come back with no position to show for it.
			fill.Effect = lots.Either
		}
		return
	}
	// A stated term that the judge overruled must not value the fill either.
	judged := o.Terms.question(book)
	if fill.Multiplier.IsZero() && o.Terms.Multiplier.IsPositive() {
		fill.Multiplier = judged.Instrument.Multiplier
	}
	if fill.Rate.IsZero() {
		fill.Rate = judged.Rate
	}
}
