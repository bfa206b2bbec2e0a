package plan

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxActive keeps every check complete, and short enough for an agent to read.
const maxActive = 200

// CreateInput describes a plan.
type CreateInput struct {
	TriggerType      string      `json:"trigger_type" maxLength:"64" doc:"A label for the kind of trigger, such as market_condition."`
	TriggerCondition op.JSONText `json:"trigger_condition" maxLength:"1000" example:"{\"regime\": \"volatile\"}" doc:"A JSON object with one or more of regime, atr_d1_min and atr_d1_max. All must hold; bounds are included."`
	PlannedAction    op.JSONText `json:"planned_action" maxLength:"4000" example:"{\"type\": \"skip_trade\"}" doc:"A JSON object that says what to do. It is handed back, never carried out."`
	Reasoning        string      `json:"reasoning" maxLength:"4000" doc:"Why."`
	ExpiryDays       int         `json:"expiry_days,omitempty" default:"30" minimum:"1" maximum:"3650"`
	Priority         *float64    `json:"priority,omitempty" default:"0.5" minimum:"0" maximum:"1" doc:"Higher priorities are listed first."`
	op.InBook
}

// Created is a new plan.
type Created struct {
	PlanID string    `json:"plan_id"`
	Expiry time.Time `json:"expiry"`
}

// Create arms a plan.
var Create = op.Define[CreateInput, Created](op.Definition{
	Name: "create_trading_plan", Title: "Create a trading plan",
	Description: "Decide now what to do when the market reaches a regime or a range of volatility. The plan stays armed until check_active_plans triggers it, it expires, or it is cancelled.",
	Scope:       op.ScopeMemory, Effect: op.Writes, Tool: true,
	Method: http.MethodPost, Path: "/plans", Status: http.StatusCreated,
})

func (s *Service) create(ctx context.Context, call *op.Call, in CreateInput) (Created, error) {
	trigger, err := parseTrigger(in.TriggerCondition)
	if err != nil {
		return Created{}, err
	}
	action, err := parseAction(in.PlannedAction)
	if err != nil {
		return Created{}, err
	}
	active, err := s.active(ctx, call)
	if err != nil {
		return Created{}, err
	}
	if len(active) >= maxActive {
		return Created{}, op.Errorf(op.Conflict, "a book may have %d active plans, and this one has them: cancel one first", maxActive)
	}

	expiry := call.Now.AddDate(0, 0, in.ExpiryDays)
	plan := Plan{
		ID: op.NewID("plan"), BookID: call.Book.ID, TriggerType: in.TriggerType, Trigger: trigger, Action: action,
		Reasoning: in.Reasoning, Priority: decimal.NewFromFloat(*in.Priority), CreatedAt: call.Now, ExpiresAt: &expiry,
	}
	call.Record(planEvent("plan.created", plan, nil))
	return Created{PlanID: plan.ID, Expiry: expiry}, s.store.AddPlan(ctx, plan)
}

func parseAction(text op.JSONText) (string, error) {
	var action bytes.Buffer
	if json.Compact(&action, []byte(text)) != nil || action.Bytes()[0] != '{' {
		return "", op.Invalid("planned_action", `must be a JSON object, such as {"type": "skip_trade"}`)
	}
	return action.String(), nil
}

func (s *Service) active(ctx context.Context, call *op.Call) ([]Plan, error) {
	return s.store.Plans(ctx, Filter{BookID: call.Book.ID, Status: Active, Now: call.Now, Limit: maxActive})
}
