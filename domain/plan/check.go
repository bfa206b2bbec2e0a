package plan

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// recently is how long a triggered plan stays in the answers, for an agent that lost the one that triggered it.
const recently = time.Hour

// CheckInput is the market now.
type CheckInput struct {
	ContextRegime string      `json:"context_regime,omitempty" maxLength:"64" doc:"The market's regime now, such as volatile."`
	ContextATRD1  *op.Decimal `json:"context_atr_d1,omitempty" minimum:"0" doc:"The daily ATR now."`
	op.InBook
}

// Checked divides the plans that were armed, each part by falling priority.
type Checked struct {
	Triggered []View `json:"triggered" doc:"Act on these now. They are no longer armed."`
	Pending   []View `json:"pending"`

	RecentlyTriggered []View `json:"recently_triggered" doc:"Triggered by earlier checks in the last hour, newest first. Act on any that you have not seen."`
}

// CheckActive triggers the plans whose condition holds.
var CheckActive = op.Define[CheckInput, Checked](op.Definition{
	Name: "check_active_plans", Title: "Check active plans",
	Description: "Compare the armed plans with the market now. A plan whose whole condition holds is triggered, once; one that asks about something you did not give stays pending.",
	Scope:       op.ScopeMemory, InLoop: true, Effect: op.Writes, Tool: true, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/plan-checks",
})

func (in CheckInput) market() Market {
	market := Market{Regime: ledger.NormalRegime(in.ContextRegime), ATR: in.ContextATRD1.Optional()}
	if market.ATR != nil && market.ATR.IsZero() {
		market.ATR = nil // as in recall, 0 is unknown: it must not spend a plan that waits for calm
	}
	return market
}

func (s *Service) byPriority(ctx context.Context, call *op.Call) ([]Plan, error) {
	plans, err := s.active(ctx, call)
	slices.SortFunc(plans, func(a, b Plan) int { return cmp.Or(b.Priority.Cmp(a.Priority), cmp.Compare(a.ID, b.ID)) })
	return plans, err
}

// Due returns the plans that [CheckActive] would trigger, and leaves them armed.
func (s *Service) Due(ctx context.Context, call *op.Call, in CheckInput) (due []View, err error) {
	plans, err := s.byPriority(ctx, call)
	market := in.market()
	for _, plan := range plans {
		if plan.Trigger.holds(market) {
			due = append(due, plan.view(call.Now))
		}
	}
	return due, err
}

func (s *Service) checkActive(ctx context.Context, call *op.Call, in CheckInput) (Checked, error) {
	plans, err := s.byPriority(ctx, call)
	if err != nil {
		return Checked{}, err
	}
	market := in.market()
	var checked Checked
	if checked.RecentlyTriggered, err = s.recentlyTriggered(ctx, call); err != nil {
		return Checked{}, err
	}
	for _, plan := range plans {
		if !plan.Trigger.holds(market) {
			checked.Pending = append(checked.Pending, plan.view(call.Now))
			continue
		}
		plan.TriggeredAt = &call.Now
		if err := s.store.SavePlan(ctx, plan); err != nil {
			return Checked{}, err
		}
		call.Record(planEvent("plan.triggered", plan, &market))
		checked.Triggered = append(checked.Triggered, plan.view(call.Now))
	}
	return checked, nil
}

func (s *Service) recentlyTriggered(ctx context.Context, call *op.Call) ([]View, error) {
	plans, err := s.store.Plans(ctx, Filter{BookID: call.Book.ID, TriggeredAfter: new(call.Now.Add(-recently)), Limit: maxActive})
	var views []View
	for _, plan := range plans {
		views = append(views, plan.view(call.Now))
	}
	return views, err
}
