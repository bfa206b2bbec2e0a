package memory

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// adjustmentID starts the id of every adjustment.
const adjustmentID = "adj"

// maxResetLead allows for clocks that differ. A reset dated further ahead would forgive the losses made until then.
const maxResetLead = time.Minute

// Adjustment is a deposit, a withdrawal or a reset of the peak.
type Adjustment struct {
	Position
	Kind AdjustmentKind
	// Amount is positive, or zero for a reset.
	Amount           decimal.Decimal
	Reason, MemberID string
	RecordedAt       time.Time
}

// Entry is how the adjustment moves the state.
func (a Adjustment) Entry() Entry {
	return Entry{Position: a.Position, Adjustment: a.Kind, Amount: a.Amount}
}

func (a Adjustment) view() AdjustmentView {
	return AdjustmentView{
		AdjustmentID: a.ID, Kind: a.Kind, Amount: op.Dec(a.Amount), Reason: a.Reason,
		OccurredAt: a.At, RecordedAt: a.RecordedAt, MemberID: a.MemberID,
	}
}

func (s *Service) moveCash(ctx context.Context, call *op.Call, in CashMovementInput) (AdjustmentOutput, error) {
	at, err := parsePastTime("timestamp", in.Timestamp, call.Book.Zone, call.Now)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	if at == nil {
		at = &call.Now
	}
	if in.Kind == Withdrawal {
		then, err := s.stateAt(ctx, call.Book, *at)
		if err != nil {
			return AdjustmentOutput{}, err
		}
		if in.Amount.GreaterThan(then.Equity) {
			return AdjustmentOutput{}, op.Invalid("amount", "must be at most the equity at that time, %s %s; got %s", then.Equity, call.Book.Currency, in.Amount)
		}
	}
	return s.adjust(ctx, call, Adjustment{Position: Position{At: *at}, Kind: in.Kind, Amount: in.Amount.Decimal, Reason: in.Reason})
}

func (s *Service) resetPeak(ctx context.Context, call *op.Call, in ResetPeakInput) (AdjustmentOutput, error) {
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	if state.Last.At.After(call.Now.Add(maxResetLead)) {
		return AdjustmentOutput{}, op.Errorf(op.Conflict, "the book's latest entry, %q, is dated %s, which is still to come: correct its time, or reset the peak after it",
			state.Last.ID, state.Last.At.Format(time.RFC3339))
	}
	// The reset must follow every entry that the person saw, even one dated a little ahead.
	at := call.Now
	if !at.After(state.Last.At) {
		at = state.Last.At.Add(time.Microsecond)
	}
	return s.adjust(ctx, call, Adjustment{Position: Position{At: at}, Kind: PeakReset, Reason: in.Reason})
}

func (s *Service) adjust(ctx context.Context, call *op.Call, a Adjustment) (AdjustmentOutput, error) {
	book := call.Book
	a.ID, a.MemberID, a.RecordedAt = op.NewID(adjustmentID), call.Actor.MemberID, call.Now
	before, err := s.State(ctx, book)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	if err := s.store.InsertAdjustment(ctx, book.ID, a); err != nil {
		return AdjustmentOutput{}, err
	}
	after, err := s.advance(ctx, book, before, a.Entry())
	if err != nil {
		return AdjustmentOutput{}, err
	}
	call.Record(op.Event{
		Type: AdjustmentRecorded, BookID: book.ID, SubjectID: a.ID, OccurredAt: a.At,
		Value: AdjustmentValue{Kind: a.Kind, Amount: a.Amount, Currency: book.Currency, Reason: a.Reason, Before: before.Value(book)},
	})
	return AdjustmentOutput{AdjustmentView: a.view(), State: after.Value(book).view()}, nil
}

func (s *Service) listAdjustments(ctx context.Context, call *op.Call, in ListAdjustmentsInput) (ListAdjustmentsOutput, error) {
	before, err := op.ReadCursor[Position](in.Cursor)
	if err != nil {
		return ListAdjustmentsOutput{}, err
	}
	adjustments, err := s.store.PageAdjustments(ctx, call.Book.ID, before, in.Limit+1)
	if err != nil {
		return ListAdjustmentsOutput{}, err
	}
	out := ListAdjustmentsOutput{Currency: call.Book.Currency}
	adjustments, out.Page = op.CutPage(adjustments, in.Limit, func(a Adjustment) Position { return a.Position })
	for _, a := range adjustments {
		out.Adjustments = append(out.Adjustments, a.view())
	}
	return out, nil
}
