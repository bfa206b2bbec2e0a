package memory

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// CorrectTrade replaces what is said of a trade.
var CorrectTrade = op.Define[CorrectTradeInput, AmendedTrade](op.Definition{
	Name:  "correct_trade",
	Title: "Correct a trade",
	Description: "Replace a trade with the whole of its right value: an optional field that is left out is cleared. " +
		"The earlier value stays in the audit chain.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPut, Path: "/trades/{trade_id}",
})

// CorrectTradeInput is the input of [CorrectTrade].
type CorrectTradeInput struct {
	TradeRef
	TradeInput
	Reason string `json:"reason" maxLength:"1000" doc:"Why the trade is being corrected."`
}

// VoidTrade strikes a trade out.
var VoidTrade = op.Define[VoidTradeInput, AmendedTrade](op.Definition{
	Name:        "void_trade",
	Title:       "Void a trade",
	Description: "Take a trade out of every figure and out of recall, for good. It stays in the audit chain, and its id stays taken.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPost, Path: "/trades/{trade_id}/void",
})

// VoidTradeInput is the input of [VoidTrade].
type VoidTradeInput struct {
	TradeRef
	Reason string `json:"reason" maxLength:"1000" doc:"Why the trade is being voided."`
}

// AmendedTrade is the output of [CorrectTrade] and [VoidTrade].
type AmendedTrade struct {
	TradeView
	Notes []string `json:"notes" doc:"Anything that was accepted but looks like a mistake."`
	op.Receipt
}

// RecordCashMovement records a deposit or a withdrawal.
var RecordCashMovement = op.Define[CashMovementInput, AdjustmentOutput](op.Definition{
	Name:        "record_cash_movement",
	Title:       "Record a deposit or withdrawal",
	Description: "Move a book's equity without profit or loss. The peak moves in proportion, so the drawdown stays as it was.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true,
	Method: http.MethodPost, Path: "/cash-movements", Status: http.StatusCreated,
})

// CashMovementInput is the input of [RecordCashMovement].
type CashMovementInput struct {
	op.InBook
	Kind      AdjustmentKind `json:"kind" enum:"deposit,withdrawal" alias:"withdraw=withdrawal"`
	Amount    op.Decimal     `json:"amount" exclusiveMinimum:"0" doc:"A positive amount in the book's currency."`
	Reason    string         `json:"reason" maxLength:"1000" doc:"What the money was for."`
	Timestamp string         `json:"timestamp,omitempty" doc:"When the money moved, in ISO 8601. Defaults to now."`
}

// ResetPeak makes the present equity the peak.
var ResetPeak = op.Define[ResetPeakInput, AdjustmentOutput](op.Definition{
	Name:        "reset_peak",
	Title:       "Reset the peak",
	Description: "Measure drawdown from the book's present equity. This lifts a stop that the drawdown caused.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true,
	Method: http.MethodPost, Path: "/peak-resets", Status: http.StatusCreated,
})

// ResetPeakInput is the input of [ResetPeak].
type ResetPeakInput struct {
	op.InBook
	Reason string `json:"reason" maxLength:"1000" doc:"Why the book may start afresh."`
}

// AdjustmentOutput is the output of [RecordCashMovement] and [ResetPeak].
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
}

// ListAdjustments pages through a book's adjustments.
var ListAdjustments = op.Define[ListAdjustmentsInput, ListAdjustmentsOutput](op.Definition{
	Name:        "list_adjustments",
	Title:       "List adjustments",
	Description: "List a book's deposits, withdrawals and resets of the peak, the latest first.",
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
