package order

import (
	"cmp"
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// In a book that has a feed, only the feed takes the place of a reservation. This file holds what follows from that.

// Blind says why the book's feeds may have missed fills. It is blank if nothing is wrong with them.
type Blind func(ctx context.Context, call *op.Call) (string, error)

// testimony holds the extra facts of a book that has a feed.
type testimony struct {
	obstacles []risk.Obstacle
	// closable is how much the order may close of positions that only agents tell of.
	closable decimal.Decimal
}

// witness gathers the extra facts of a book that has a feed. An entry that is both reserved and claimed by an agent
// is in f twice, so witness corrects f to count it once, at the larger of its two risks.
func (s *Service) witness(ctx context.Context, call *op.Call, o Order, f *facts) (t testimony, err error) {
	if !call.Book.Witnessed {
		return t, nil
	}
	readHeard := s.Positions.Heard(ctx, call.Book)
	why, err := s.Blind(ctx, call)
	if why != "" {
		t.obstacles = []risk.Obstacle{{Code: risk.FeedDown, Message: why}}
	}
	heard, heardErr := readHeard()
	if err := cmp.Or(err, heardErr); err != nil || len(heard) == 0 {
		return t, err
	}
	reserved, err := s.Store.Awaiting(ctx, call.Book.ID, call.Now)
	for _, p := range heard {
		size, claimed := claimedOf(reserved, p)
		value := decimal.Min(claimed.Value, p.Value())
		f.Risk, f.Value = f.Risk.Sub(decimal.Min(claimed.Risk, p.OpenRisk(f.policy.AssumedStopPct))), f.Value.Sub(value)
		if p.Underlying == o.Underlying {
			f.SymbolValue = f.SymbolValue.Sub(value)
		}
		// A claimed position is closable only as far as reserved orders account for it. Otherwise an agent could
		// invent a position, and pass off an order that opens the other side as an exit.
		if p.Symbol == o.Instrument && o.Terms.closes(p.Side) {
			t.closable = decimal.Min(size, p.Size)
		}
	}
	return t, err
}

// claimedOf sums the parts of reserved orders that are said to have opened a position.
func claimedOf(reserved []Order, p position.Position) (size decimal.Decimal, room Reservation) {
	for _, o := range reserved {
		opened := o.Claimed.Sub(decimal.Max(o.Filled, o.Closes))
		if o.Instrument == p.Symbol && o.Terms.Side.opens() == p.Side && opened.IsPositive() {
			size = size.Add(opened)
			room.Value = room.Value.Add(o.Value.Mul(opened).DivRound(o.Opens, reservedPlaces))
			room.Risk = room.Risk.Add(o.Risk.Mul(opened).DivRound(o.Opens, reservedPlaces))
		}
	}
	return size, room
}

// closes reports whether the order would reduce a position on a side.
func (t Terms) closes(side ledger.Direction) bool {
	return side != t.Side.opens() && t.PositionSide != t.Side.opens()
}

// awaitsFeed reports whether an agent has told of more fills of the order than the feed has.
func (o Order) awaitsFeed() bool { return o.Claimed.GreaterThan(o.Filled) }

// askRelease records an agent's request to release an order. The order may have filled, so it keeps its room until the feed next reports.
func (s *Service) askRelease(ctx context.Context, call *op.Call, o Order, reason string) StepResult {
	if o.ReleasedAt == nil {
		o.ReleasedAt, o.Note = &call.Now, reason
		s.save(ctx, call, o, ReleaseAsked)
	}
	return StepResult{Reserved, "The order must not be placed or left open. This book has a feed, so its room comes back once the feed has next reported."}
}

// FinishReleases gives back the room of the orders that agents had released by the time that the book's feeds last reported.
// The caller holds the book's lock.
func (s *Service) FinishReleases(ctx context.Context, call *op.Call, heardAt time.Time) error {
	waiting, err := s.Store.Awaiting(ctx, call.Book.ID, call.Now)
	for _, o := range waiting {
		if o.ReleasedAt != nil && !o.ReleasedAt.After(heardAt) && (!o.awaitsFeed() || !call.Book.Witnessed) {
			s.drop(ctx, call, o, o.Note)
		}
	}
	return err
}
