// Package plan keeps what an agent decided in calm to do when the market reaches some state.
package plan

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Status is where a plan is in its life. Only an active plan changes.
type Status string

// The statuses.
const (
	Active    Status = "active"
	Triggered Status = "triggered"
	Expired   Status = "expired"
	Cancelled Status = "cancelled"
)

// Plan is an action that waits for a trigger.
type Plan struct {
	ID          string
	BookID      string
	TriggerType string
	Trigger     Trigger
	// Action is a JSON object that only its author interprets.
	Action    string
	Reasoning string
	Priority  decimal.Decimal
	CreatedAt time.Time
	// ExpiresAt is nil for a plan that never expires.
	ExpiresAt    *time.Time
	TriggeredAt  *time.Time
	CancelledAt  *time.Time
	CancelReason string
}

func (p Plan) status(now time.Time) Status {
	switch {
	case p.TriggeredAt != nil:
		return Triggered
	case p.CancelledAt != nil:
		return Cancelled
	case p.ExpiresAt != nil && !now.Before(*p.ExpiresAt):
		return Expired
	default:
		return Active
	}
}

// View is a plan as clients see it.
type View struct {
	PlanID           string          `json:"plan_id"`
	Status           Status          `json:"status" enum:"active,triggered,expired,cancelled"`
	TriggerType      string          `json:"trigger_type"`
	TriggerCondition Condition       `json:"trigger_condition"`
	PlannedAction    json.RawMessage `json:"planned_action"`
	Reasoning        string          `json:"reasoning"`
	Priority         op.Decimal      `json:"priority"`
	CreatedAt        time.Time       `json:"created_at"`
	Expiry           *time.Time      `json:"expiry"`
	TriggeredAt      *time.Time      `json:"triggered_at,omitempty"`
	CancelledAt      *time.Time      `json:"cancelled_at,omitempty"`
	CancelReason     string          `json:"cancel_reason,omitempty"`
}

func (p Plan) view(now time.Time) View {
	return View{
		PlanID: p.ID, Status: p.status(now), TriggerType: p.TriggerType, TriggerCondition: p.Trigger.condition(),
		PlannedAction: json.RawMessage(p.Action), Reasoning: p.Reasoning, Priority: op.Dec(p.Priority),
		CreatedAt: p.CreatedAt, Expiry: p.ExpiresAt, TriggeredAt: p.TriggeredAt, CancelledAt: p.CancelledAt, CancelReason: p.CancelReason,
	}
}

// Filter chooses among a book's plans.
type Filter struct {
	BookID string
	// Status, if set, is judged at Now.
	Status Status
	Now    time.Time
	// TriggeredAfter, if set, keeps only the plans that were triggered since.
	TriggeredAfter *time.Time
	// Before, if set, is the id of the last plan on the page before.
	Before *string
	Limit  int
}

// Store holds the plans of the open transaction's team.
type Store interface {
	AddPlan(ctx context.Context, plan Plan) error
	SavePlan(ctx context.Context, plan Plan) error
	PlanByID(ctx context.Context, bookID, id string) (Plan, error)
	// Plans lists the newest first.
	Plans(ctx context.Context, filter Filter) ([]Plan, error)
}

// Service runs the package's operations.
type Service struct {
	store Store
}

// NewService returns the service.
func NewService(store Store) *Service { return &Service{store: store} }

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, Create, s.create)
	op.Handle(r, CheckActive, s.checkActive)
	op.Handle(r, Cancel, s.cancel)
	op.Handle(r, List, s.list)
}
