package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// shift is a change in the book's equity that applies from a given time onwards.
type shift struct {
	at     time.Time
	amount decimal.Decimal
}

// refuseOverdraft fails if there is a time at which equity is negative and the shifts have lowered it. The shifts are in
// order and already stored. Raising a negative equity is allowed, so a book that lost everything can be repaired in steps.
// Entries of one instant are judged together, since their order is arbitrary.
func (s *Service) refuseOverdraft(ctx context.Context, book op.Book, refolded *fold, field string, shifts []shift) error {
	if !refolded.overdrawn || !slices.ContainsFunc(shifts, func(s shift) bool { return s.amount.IsNegative() }) {
		return nil
	}
	state, err := s.StateAt(ctx, book, shifts[0].at.Add(-time.Microsecond))
	if err != nil {
		return err
	}
	afterAll := shifts[len(shifts)-1].at.Add(time.Microsecond)
	var moved decimal.Decimal
	var overdrawn error
	// judge looks at the equity that holds from the last entry until the next.
	judge := func(next time.Time) {
		since := state.Last.At
		for ; len(shifts) > 0 && shifts[0].at.Before(next); shifts = shifts[1:] {
			if moved = moved.Add(shifts[0].amount); shifts[0].at.After(since) {
				since = shifts[0].at
			}
		}
		if overdrawn == nil && moved.IsNegative() && state.Equity.IsNegative() {
			overdrawn = overdraft(book, field, state.Equity, since)
		}
	}
	err = s.store.EachEntry(ctx, book.ID, state.Last, endOfTime, nil, func(entry Entry, _ *Trade) {
		if entry.At.After(state.Last.At) {
			judge(entry.At)
		}
		state.Apply(entry)
	})
	if err != nil {
		return err
	}
	judge(afterAll)
	return overdrawn
}

func overdraft(book op.Book, field string, equity decimal.Decimal, at time.Time) error {
	return &op.Error{Code: op.InvalidArgument, Field: field, Message: "this would leave the book's equity under zero: " +
		equity.String() + " " + book.Currency + " on " + at.Format(time.RFC3339)}
}

// GuardBrakes fails if the call has eased the book's drawdown brake since it had the given state, unless the caller is an admin or owner.
func (s *Service) GuardBrakes(ctx context.Context, call *op.Call, before State) error {
	after, err := s.State(ctx, call.Book)
	if err != nil {
		return err
	}
	return checkEasing(call, before, after)
}

func checkEasing(call *op.Call, before, after State) error {
	was, is := before.Action(call.Book), after.Action(call.Book)
	switch {
	case call.Actor.Role.AtLeast(op.Admin):
	case was == StopTrading && is != StopTrading:
		return op.Errorf(op.Forbidden, "this would lift the book's stop, which only an admin or owner may do")
	case was == ReduceSize && is == Normal:
		return op.Errorf(op.Forbidden, "this would lift the book's cut in size, which only an admin or owner may do")
	}
	return nil
}
