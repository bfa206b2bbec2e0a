package halt

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// The types of this package's events.
const (
	Raised = "halt.raised"
	Lifted = "halt.lifted"
)

// Value is the value of both events. It is hashed into the chain, so its JSON is a released format.
type Value struct {
	Scope  Scope  `json:"scope"`
	Target string `json:"target,omitzero"`
	// Reason is why the halt was raised, and LiftReason why it was lifted.
	Reason     string      `json:"reason"`
	LiftReason string      `json:"lift_reason,omitzero"`
	Limit      Limit       `json:"limit,omitzero"`
	Breach     *Breach     `json:"breach,omitzero"`
	EndsAt     *op.Instant `json:"ends_at,omitzero"`
}

// Breach is where a book stood when it reached a floor.
type Breach struct {
	// Equity is realised equity less the open losses.
	Equity   decimal.Decimal `json:"equity"`
	Floor    decimal.Decimal `json:"floor"`
	Currency string          `json:"currency"`
}

func (h Halt) raised(breach *Breach) op.Event { return h.event(Raised, breach, "") }

func (h Halt) lifted(reason string) op.Event { return h.event(Lifted, nil, reason) }

func (h Halt) event(eventType string, breach *Breach, liftReason string) op.Event {
	return op.Event{Type: eventType, BookID: h.BookID, SubjectID: h.ID, Value: Value{
		Scope: h.Scope, Target: h.Target, Reason: h.Reason, LiftReason: liftReason, Limit: h.Limit, Breach: breach, EndsAt: op.OptionalAt(h.EndsAt),
	}}
}
