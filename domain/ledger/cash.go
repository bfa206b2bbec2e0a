package ledger

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// CashEntry is money that a statement says was paid in or, if the amount is negative, taken out.
type CashEntry struct {
	At     time.Time
	Amount decimal.Decimal
	Reason string
}

// cashChange is one step in a book's cash: an entry that is added, one that is voided, or both for a correction.
type cashChange struct {
	added, voided *Adjustment
	// reason is why the entry is voided.
	reason string
}

// RecordCashMovement records a deposit or a withdrawal.
var RecordCashMovement = op.Define[CashMovementInput, AdjustmentOutput](op.Definition{
	Name:  "record_cash_movement",
	Title: "Record a deposit or withdrawal",
	Description: "Move a book's equity without profit or loss. The peak moves in proportion, so the drawdown stays as it was. " +
		"It is refused if equity would be under zero, then or since.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true,
	Method: http.MethodPost, Path: "/cash-movements", Status: http.StatusCreated,
})

// CashMovementInput is the input of [RecordCashMovement].
type CashMovementInput struct {
	op.InBook
	Kind      AdjustmentKind `json:"kind" enum:"deposit,withdrawal" alias:"withdraw=withdrawal"`
	Amount    op.Decimal     `json:"amount" exclusiveMinimum:"0" doc:"A positive amount in the book's currency."`
	Reason    string         `json:"reason" maxLength:"1000" doc:"What the money was for."`
	Timestamp string         `json:"timestamp,omitempty" doc:"When the money moved, in ISO 8601. Defaults to now, and cannot be later."`
}

// CorrectCashMovement replaces a deposit or a withdrawal.
var CorrectCashMovement = op.Define[CorrectCashInput, AdjustmentOutput](op.Definition{
	Name:        "correct_cash_movement",
	Title:       "Correct a deposit or withdrawal",
	Description: "Void a cash entry, and record its right value under a new adjustment_id. What is left out stays as it was.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPatch, Path: "/cash-movements/{adjustment_id}",
})

// CashRef names a deposit or a withdrawal.
type CashRef struct {
	op.InBook
	AdjustmentID string `json:"adjustment_id" doc:"From list_adjustments."`
}

// CorrectCashInput is the input of [CorrectCashMovement].
type CorrectCashInput struct {
	CashRef
	Kind      AdjustmentKind `json:"kind,omitempty" enum:"deposit,withdrawal" alias:"withdraw=withdrawal"`
	Amount    *op.Decimal    `json:"amount,omitempty" exclusiveMinimum:"0" doc:"A positive amount in the book's currency."`
	Timestamp string         `json:"timestamp,omitempty" doc:"When the money moved, in ISO 8601."`
	Reason    string         `json:"reason" maxLength:"1000" doc:"Why the entry is being corrected."`
}

// VoidCashMovement strikes a deposit or a withdrawal out.
var VoidCashMovement = op.Define[VoidCashInput, AdjustmentOutput](op.Definition{
	Name:        "void_cash_movement",
	Title:       "Void a deposit or withdrawal",
	Description: "Take a cash entry out of equity, the peak and every drawdown since, for good. It stays in the audit chain.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/cash-movements/{adjustment_id}/void",
})

// VoidCashInput is the input of [VoidCashMovement].
type VoidCashInput struct {
	CashRef
	Reason string `json:"reason" maxLength:"1000" doc:"Why the entry is being voided."`
}

func (s *Service) moveCash(ctx context.Context, call *op.Call, in CashMovementInput) (AdjustmentOutput, error) {
	at, err := op.ParseOptionalTime("timestamp", in.Timestamp, call.Book.Zone)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	entry := newAdjustment(call, *cmp.Or(at, &call.Now), in.Kind, in.Amount.Decimal, in.Reason)
	return s.changeOneEntry(ctx, call, &entry, cashChange{added: &entry})
}

func (s *Service) correctCash(ctx context.Context, call *op.Call, in CorrectCashInput) (AdjustmentOutput, error) {
	old, err := s.unvoidedCashEntry(ctx, call.Book, in.AdjustmentID)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	at, err := op.ParseOptionalTime("timestamp", in.Timestamp, call.Book.Zone)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	entry := newAdjustment(call, *cmp.Or(at, &old.At), cmp.Or(in.Kind, old.Kind), *cmp.Or(in.Amount.Optional(), &old.Amount), old.Reason)
	entry.Replaces, entry.ImportID = old.ID, old.ImportID
	if entry.At.Equal(old.At) && entry.Signed().Equal(old.Signed()) {
		return AdjustmentOutput{}, op.Errorf(op.InvalidArgument, "the correction changes nothing: give another kind, amount or time")
	}
	return s.changeOneEntry(ctx, call, &entry, cashChange{added: &entry, voided: &old, reason: in.Reason})
}

func (s *Service) voidCash(ctx context.Context, call *op.Call, in VoidCashInput) (AdjustmentOutput, error) {
	entry, err := s.unvoidedCashEntry(ctx, call.Book, in.AdjustmentID)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	return s.changeOneEntry(ctx, call, &entry, cashChange{voided: &entry, reason: in.Reason})
}

func (s *Service) unvoidedCashEntry(ctx context.Context, book op.Book, id string) (Adjustment, error) {
	entry, err := s.store.Adjustment(ctx, book.ID, id)
	switch {
	case err != nil:
		return Adjustment{}, err
	case entry == nil || entry.Kind == PeakReset:
		return Adjustment{}, op.Errorf(op.NotFound, "there is no deposit or withdrawal %q in the book %q", id, book.Name)
	case entry.Voided:
		return Adjustment{}, op.Errorf(op.Conflict, "this %s has already been voided or corrected: see the book's history for what stands", entry.Kind)
	}
	return *entry, nil
}

// changeOneEntry applies one change, and replies with the entry and the state that result.
func (s *Service) changeOneEntry(ctx context.Context, call *op.Call, entry *Adjustment, change cashChange) (AdjustmentOutput, error) {
	before, after, err := s.changeCash(ctx, call, change)
	if err != nil {
		return AdjustmentOutput{}, err
	}
	if err := checkEasing(call, before, after); err != nil {
		return AdjustmentOutput{}, err
	}
	return AdjustmentOutput{AdjustmentView: entry.view(), State: after.Value(call.Book).view()}, s.Moved(ctx, call, Move{Restated: true})
}

// ImportCash records an import's entries and voids others for the reason, in one step, so that only the result is checked for an overdraft.
// The caller holds the book's lock, and has made its changes to the trades.
func (s *Service) ImportCash(ctx context.Context, call *op.Call, importID string, entries []CashEntry, voided []Adjustment, reason string) error {
	var changes []cashChange
	for _, old := range voided {
		changes = append(changes, cashChange{voided: &old, reason: reason})
	}
	for _, e := range entries {
		if e.Amount.IsZero() {
			continue
		}
		entry := newAdjustment(call, e.At, Deposit, e.Amount.Abs(), e.Reason)
		if entry.ImportID = importID; e.Amount.IsNegative() {
			entry.Kind = Withdrawal
		}
		changes = append(changes, cashChange{added: &entry})
	}
	_, _, err := s.changeCash(ctx, call, changes...)
	return err
}

// CashEntries lists the book's deposits and withdrawals, voided ones too, the earliest first.
func (s *Service) CashEntries(ctx context.Context, book op.Book) ([]Adjustment, error) {
	all, err := s.store.Adjustments(ctx, book.ID)
	return slices.DeleteFunc(all, func(a Adjustment) bool { return a.Kind == PeakReset }), err
}

// changeCash stores and records the changes, derives the state again, and fails if they overdraw the book.
func (s *Service) changeCash(ctx context.Context, call *op.Call, changes ...cashChange) (before, after State, err error) {
	book := call.Book
	if before, err = s.State(ctx, book); err != nil || len(changes) == 0 {
		return before, before, err
	}
	var shifts []shift
	changed := nowhere
	for _, change := range changes {
		if old := change.voided; old != nil {
			old.Voided, old.VoidReason = true, change.reason
			if err := s.store.VoidAdjustment(ctx, book.ID, *old); err != nil {
				return State{}, State{}, err
			}
			shifts = append(shifts, shift{old.At, old.Signed().Neg()})
			changed.include(old.Place)
		}
		if entry := change.added; entry != nil {
			if entry.At.After(call.Now.Add(maxClockSkew)) {
				return State{}, State{}, op.Invalid("timestamp", "must not be in the future: record the %s of %s once the money has moved", entry.Kind, entry.At.Format(time.RFC3339))
			}
			if err := s.store.InsertAdjustment(ctx, book.ID, *entry); err != nil {
				return State{}, State{}, err
			}
			shifts = append(shifts, shift{entry.At, entry.Signed()})
			changed.include(entry.Place)
		}
		call.Record(change.event(book, before))
	}
	slices.SortFunc(shifts, func(a, b shift) int { return a.at.Compare(b.at) })
	refolded, err := s.refold(ctx, book, changed)
	if err != nil {
		return State{}, State{}, err
	}
	return before, refolded.State, s.refuseOverdraft(ctx, book, refolded, "amount", shifts)
}

func (c cashChange) event(book op.Book, before State) op.Event {
	switch {
	case c.voided == nil:
		return c.added.event(AdjustmentRecorded, c.added.Reason, book, before)
	case c.added == nil:
		return c.voided.event(AdjustmentVoided, c.reason, book, before)
	default:
		return c.added.event(AdjustmentCorrected, c.reason, book, before)
	}
}
