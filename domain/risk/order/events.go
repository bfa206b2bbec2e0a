package order

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// The types of event, whose subject is the order. They, and the JSON of [Value], are a released format that a golden file pins.
const (
	Checked       = "order.checked"
	OrderApproved = "order.approved"
	OrderRejected = "order.rejected"
	OrderReleased = "order.released"
	// ReleaseAsked is an agent's release in a book that has a feed. [OrderReleased] follows once the feed has reported.
	ReleaseAsked = "order.release_asked"
)

// Value is the value of every event: the whole order after the step.
type Value struct {
	Terms
	ClientOrderID string `json:"client_order_id,omitzero"`
	Reasoning     string `json:"reasoning,omitzero"`
	Status        Status `json:"status"`
	// Figures are those of the judgement that gave it its status.
	Figures   Figures     `json:"figures"`
	ExpiresAt *op.Instant `json:"expires_at,omitzero"`
	// Answer is set in [Checked], and Reason in the others.
	Answer *AnswerValue `json:"answer,omitzero"`
	Reason string       `json:"reason,omitzero"`
}

// Figures are an order's size and risk.
type Figures struct {
	Price    decimal.Decimal `json:"price"`
	Closes   decimal.Decimal `json:"closes"`
	Opens    decimal.Decimal `json:"opens"`
	Value    decimal.Decimal `json:"value"`
	Risk     decimal.Decimal `json:"risk"`
	Filled   decimal.Decimal `json:"filled"`
	Currency string          `json:"currency"`
}

// AnswerValue is what the asker was told.
type AnswerValue struct {
	Decision      risk.Decision   `json:"decision"`
	WhatIf        bool            `json:"what_if,omitzero"`
	MaxQuantity   decimal.Decimal `json:"max_quantity"`
	LimitedBy     []string        `json:"limited_by"`
	Reasons       []string        `json:"reasons"`
	Room          roomValue       `json:"room"`
	PolicyVersion int             `json:"policy_version"`
}

type roomValue struct {
	DailyLoss *decimal.Decimal `json:"daily_loss"`
	MaxLoss   *decimal.Decimal `json:"max_loss"`
	Drawdown  *decimal.Decimal `json:"drawdown"`
	OpenRisk  *decimal.Decimal `json:"open_risk"`
}

func (o Order) record(call *op.Call, eventType string, answer *AnswerValue) {
	value := Value{
		Terms: o.Terms, ClientOrderID: o.ClientID, Reasoning: o.Reasoning, Status: o.Stage, Answer: answer, ExpiresAt: op.OptionalAt(o.deadline()),
		Figures: Figures{Price: o.Price, Closes: o.Closes, Opens: o.Opens, Value: o.Value, Risk: o.Risk, Filled: o.Filled, Currency: call.Book.Currency},
	}
	if answer == nil {
		value.Reason = o.Note
	}
	call.Record(op.Event{Type: eventType, BookID: call.Book.ID, SubjectID: o.ID, Value: value})
}
