package plan

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// The types here are hashed into the chain: their JSON is a released format.

type planValue struct {
	TriggerType string       `json:"trigger_type"`
	Trigger     triggerValue `json:"trigger_condition"`
	// Action stays a string, since canonical JSON would round its large numbers.
	Action       string          `json:"planned_action"`
	Reasoning    string          `json:"reasoning"`
	Priority     decimal.Decimal `json:"priority"`
	CreatedAt    op.Instant      `json:"created_at"`
	ExpiresAt    *op.Instant     `json:"expires_at"`
	TriggeredAt  *op.Instant     `json:"triggered_at"`
	CancelledAt  *op.Instant     `json:"cancelled_at"`
	CancelReason string          `json:"cancel_reason,omitempty"`
	// Market is what triggered the plan.
	Market *marketValue `json:"market,omitempty"`
}

type triggerValue struct {
	Regime string           `json:"regime,omitempty"`
	MinATR *decimal.Decimal `json:"atr_d1_min,omitempty"`
	MaxATR *decimal.Decimal `json:"atr_d1_max,omitempty"`
}

type marketValue struct {
	Regime string           `json:"regime,omitempty"`
	ATR    *decimal.Decimal `json:"atr_d1,omitempty"`
}

func planEvent(eventType string, p Plan, market *Market) op.Event {
	return op.Event{Type: eventType, BookID: p.BookID, SubjectID: p.ID, Value: valueOf(p, market)}
}

func valueOf(p Plan, market *Market) planValue {
	return planValue{
		TriggerType: p.TriggerType, Trigger: triggerValue(p.Trigger), Action: p.Action, Reasoning: p.Reasoning, Priority: p.Priority,
		CreatedAt: op.At(p.CreatedAt), ExpiresAt: op.OptionalAt(p.ExpiresAt), TriggeredAt: op.OptionalAt(p.TriggeredAt),
		CancelledAt: op.OptionalAt(p.CancelledAt), CancelReason: p.CancelReason, Market: (*marketValue)(market),
	}
}
