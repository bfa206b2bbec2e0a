package ledger

import (
	"context"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// adjustmentPrefix starts the id of every adjustment.
const adjustmentPrefix = "adj"

// maxClockSkew allows for clocks that differ. A reset dated further ahead would forgive the
// losses made until then, and a deposit would count money that is not yet there.
const maxClockSkew = time.Minute

// Adjustment is a deposit, a withdrawal or a reset of the peak.
type Adjustment struct {
	Place
	Kind AdjustmentKind
	// Amount is positive, or zero for a reset.
	Amount           decimal.Decimal
	Reason, MemberID string
	RecordedAt       time.Time
	// A stored adjustment can only be voided. A correction voids it, and adds another that names it in Replaces.
	Voided                         bool
	VoidReason, Replaces, ImportID string
}

func newAdjustment(call *op.Call, at time.Time, kind AdjustmentKind, amount decimal.Decimal, reason string) Adjustment {
	return Adjustment{
		Place: Place{At: at, ID: op.NewID(adjustmentPrefix)}, Kind: kind, Amount: amount, Reason: reason,
		MemberID: call.Actor.MemberID, RecordedAt: call.Now,
	}
}

// Signed is what the adjustment adds to equity.
func (a Adjustment) Signed() decimal.Decimal {
	if a.Kind == Withdrawal {
		return a.Amount.Neg()
	}
	return a.Amount
}

// Entry is how the adjustment moves the state.
func (a Adjustment) Entry() Entry {
	return Entry{Place: a.Place, Adjustment: a.Kind, Amount: a.Amount}
}

func (a Adjustment) view() AdjustmentView {
	return AdjustmentView{
		AdjustmentID: a.ID, Kind: a.Kind, Amount: op.Dec(a.Amount), Reason: a.Reason,
		OccurredAt: a.At, RecordedAt: a.RecordedAt, MemberID: a.MemberID,
		Voided: a.Voided, VoidReason: a.VoidReason, Replaces: a.Replaces, ImportID: a.ImportID,
	}
}

func (a Adjustment) event(eventType, reason string, book op.Book, before State) op.Event {
	return op.Event{
		Type: eventType, BookID: book.ID, SubjectID: a.ID, OccurredAt: a.At,
		Value: AdjustmentValue{
			Kind: a.Kind, Amount: a.Amount, Currency: book.Currency, Reason: reason, Replaces: a.Replaces, ImportID: a.ImportID, Before: before.Value(book),
		},
	}
}

// ResetPeak makes the present equity the peak.
var ResetPeak = op.Define[ResetPeakInput, AdjustmentOutput](op.Definition{
	Name:        "reset_peak",
	Title:       "Reset the peak",
	Description: "Measure drawdown from the book's present equity. This lifts a stop that the drawdown caused.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Role: op.Admin,
	Method: http.MethodPost, Path: "/peak-resets", Status: http.StatusCreated,
})

// ResetPeakInput is the input of [ResetPeak].
type ResetPeakInput struct {
	op.InBook
	Reason string `json:"reason" maxLength:"1000" doc:"Why the book may start afresh."`
}

// AdjustmentOutput is the output of [ResetPeak], and of the operations on cash.
type AdjustmentOutput struct {
	AdjustmentView
	State StateView `json:"state" doc:"The book's state now."`
	op.Receipt
}

// AdjustmentView is a deposit, a withdrawal or a reset of the peak.
type AdjustmentView struct {
	AdjustmentID string         `json:"adjustment_id"`
	Kind         AdjustmentKind `json:"kind" enum:"deposit,withdrawal,peak_reset"`
	Amount       op.Decimal     `json:"amount" doc:"Positive, or 0 for a reset."`
	Reason       string         `json:"reason"`
	OccurredAt   time.Time      `json:"occurred_at"`
	RecordedAt   time.Time      `json:"recorded_at"`
	MemberID     string         `json:"member_id"`
	Voided       bool           `json:"voided" doc:"It was voided or corrected, and counts for nothing."`
	VoidReason   string         `json:"void_reason,omitempty"`
	Replaces     string         `json:"replaces,omitempty" doc:"The entry that this one corrects."`
	ImportID     string         `json:"import_id,omitempty" doc:"The import that brought it."`
}

// ListAdjustments pages through a book's adjustments.
var ListAdjustments = op.Define[ListAdjustmentsInput, ListAdjustmentsOutput](op.Definition{
	Name:        "list_adjustments",
	Title:       "List adjustments",
	Description: "List a book's deposits, withdrawals and resets of the peak, the latest first, voided ones too.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/adjustments",
})

// ListAdjustmentsInput is the input of [ListAdjustments].
type ListAdjustmentsInput struct {
	op.InBook
	op.Paging
}

// ListAdjustmentsOutput is the output of [ListAdjustments].
type ListAdjustmentsOutput struct {
	Adjustments []AdjustmentView `json:"adjustments"`
	Currency    string           `json:"currency"`
	op.Page
}

func (s *Service) resetPeak(ctx context.Context, call *op.Call, in ResetPeakInput) (AdjustmentOutput, error) {
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	if state.Last.At.After(call.Now.Add(maxClockSkew)) {
		return AdjustmentOutput{}, op.Errorf(op.Conflict, "the book's latest entry, %q, is dated %s, which is still to come: correct its time, or reset the peak after it",
			state.Last.ID, state.Last.At.Format(time.RFC3339))
	}
	// The reset must follow every entry that the person saw, even one dated a little ahead.
	at := call.Now
	if !at.After(state.Last.At) {
		at = state.Last.At.Add(time.Microsecond)
	}
	reset := newAdjustment(call, at, PeakReset, decimal.Zero, in.Reason)
	if err := s.store.InsertAdjustment(ctx, call.Book.ID, reset); err != nil {
		return AdjustmentOutput{}, err
	}
	call.Record(reset.event(AdjustmentRecorded, in.Reason, call.Book, state))
	after, err := s.refold(ctx, call.Book, stretch{reset.Place, reset.Place})
	if err != nil {
		return AdjustmentOutput{}, err
	}
	return AdjustmentOutput{AdjustmentView: reset.view(), State: after.Value(call.Book).view()}, s.Moved(ctx, call, Move{PeakReset: true, Reason: in.Reason})
}

func (s *Service) listAdjustments(ctx context.Context, call *op.Call, in ListAdjustmentsInput) (ListAdjustmentsOutput, error) {
	before, err := op.ReadCursor[Place](in.Cursor)
	if err != nil {
		return ListAdjustmentsOutput{}, err
	}
	adjustments, err := s.store.PageAdjustments(ctx, call.Book.ID, before, in.Limit+1)
	if err != nil {
		return ListAdjustmentsOutput{}, err
	}
	out := ListAdjustmentsOutput{Currency: call.Book.Currency}
	adjustments, out.Page = op.CutPage(adjustments, in.Limit, func(a Adjustment) Place { return a.Place })
	for _, a := range adjustments {
		out.Adjustments = append(out.Adjustments, a.view())
	}
	return out, nil
}
