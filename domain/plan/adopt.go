package plan

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxAction is the limit of [CreateInput]'s planned_action.
const maxAction = 4000

// Adopt builds a plan that was imported from another server, in the status that it had there. The draft must have everything but its
// id and trigger. Adopt refuses any trigger or action that [Create] would refuse.
func Adopt(draft Plan, condition string, status Status, now time.Time) (adopted Plan, err error) {
	if draft.Trigger, err = parseTrigger(op.JSONText(condition)); err != nil {
		return Plan{}, err
	}
	if draft.Action, err = parseAction(op.JSONText(draft.Action)); err != nil {
		return Plan{}, err
	}
	if length := utf8.RuneCountInString(draft.Action); length > maxAction {
		return Plan{}, op.Invalid("planned_action", "may be at most %d characters long; got %d", maxAction, length)
	}
	draft.ID = op.NewID("plan")
	switch {
	case status != Triggered:
		draft.TriggeredAt = nil
	case draft.TriggeredAt == nil:
		draft.TriggeredAt = &draft.CreatedAt
	}
	switch {
	case status == Cancelled:
		draft.CancelledAt, draft.CancelReason = &now, "It was cancelled before it was imported."
	case status == Expired && draft.status(now) != Expired:
		draft.ExpiresAt = &now
	}
	return draft, nil
}

// Armed reports whether the plan can still trigger.
func (p Plan) Armed(now time.Time) bool { return p.status(now) == Active }

// Room is how many more plans the book may arm.
func (s *Service) Room(ctx context.Context, call *op.Call) (int, error) {
	active, err := s.active(ctx, call)
	return maxActive - len(active), err
}

// AdoptedValue is a plan as the event of its import holds it.
type AdoptedValue struct {
	PlanID string `json:"plan_id"`
	planValue
}

// Keep stores an adopted plan. The caller holds the book's lock, and records the value.
func (s *Service) Keep(ctx context.Context, plan Plan) (AdoptedValue, error) {
	return AdoptedValue{plan.ID, valueOf(plan, nil)}, s.store.AddPlan(ctx, plan)
}

// Disarm cancels a plan if it is armed, and reports whether it was. The caller holds the book's lock.
func (s *Service) Disarm(ctx context.Context, call *op.Call, id, reason string) (bool, error) {
	plan, err := s.store.PlanByID(ctx, call.Book.ID, id)
	if err != nil || !plan.Armed(call.Now) {
		return false, err
	}
	_, err = s.cancel(ctx, call, CancelInput{PlanID: id, Reason: reason})
	return true, err
}
