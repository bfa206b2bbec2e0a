package plan

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// CancelInput names a plan.
type CancelInput struct {
	PlanID string `json:"plan_id"`
	Reason string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept with the plan."`
	op.InBook
}

// Cancel disarms a plan.
var Cancel = op.Define[CancelInput, View](op.Definition{
	Name: "cancel_trading_plan", Title: "Cancel a trading plan", Description: "Disarm an active plan. It stays on record.",
	Scope: op.ScopeMemory, Effect: op.Writes, Tool: true, Idempotent: true, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/plans/{plan_id}/cancel",
})

func (s *Service) cancel(ctx context.Context, call *op.Call, in CancelInput) (View, error) {
	plan, err := s.store.PlanByID(ctx, call.Book.ID, in.PlanID)
	if err != nil {
		return View{}, err
	}
	switch status := plan.status(call.Now); status {
	case Cancelled:
		return plan.view(call.Now), nil
	case Triggered, Expired:
		return View{}, op.Errorf(op.Conflict, "the plan has already %s, so there is nothing to cancel", status)
	}
	plan.CancelledAt, plan.CancelReason = &call.Now, in.Reason
	call.Record(planEvent("plan.cancelled", plan, nil))
	return plan.view(call.Now), s.store.SavePlan(ctx, plan)
}
