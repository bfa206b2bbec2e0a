package risk

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

func showPlans(v *web.Visit) error {
	status := plan.Status(v.Query("status"))
	listing, err := web.Call(v, plan.List, plan.ListInput{InBook: v.InBook(), Paging: v.Paging(), Status: status})
	if err != nil {
		return err
	}
	tabs := []ui.Link{{Title: "All", URL: v.URL("/plans"), Current: status == ""}}
	for _, tab := range []plan.Status{plan.Active, plan.Triggered, plan.Expired, plan.Cancelled} {
		tabs = append(tabs, ui.Link{Title: format.Words(tab), URL: v.URL("/plans", "status", string(tab)), Current: status == tab})
	}
	return v.Render("Plans", plansPage(v, listing, status, tabs))
}

func showNewPlan(v *web.Visit) error {
	form := v.Form(v.URL("/plans/new"), "trigger_type", "market_condition", "expiry_days", "30", "priority", "0.5")
	return v.Render("New plan", newPlanPage(v, form))
}

func createPlan(v *web.Visit) error {
	_, err := web.Submit(v, plan.Create)
	if err == nil {
		return v.Done(v.URL("/plans"), "The plan is armed.")
	}
	if errors.Is(err, plan.ErrEmptyTrigger) {
		// The operation's message explains the trigger's JSON, which the user of this form never writes.
		err = op.Errorf(op.InvalidArgument, "the trigger has nothing to check")
	}
	return v.Refuse(err, showNewPlan)
}

func cancelPlan(v *web.Visit) error {
	if _, err := web.Submit(v, plan.Cancel); err != nil {
		return v.Refuse(err, showPlans)
	}
	return v.Done(v.URL("/plans"), "The plan is cancelled.")
}

// DescribeTrigger puts a plan's condition into words.
func DescribeTrigger(c plan.Condition) string {
	var parts []string
	if c.Regime != "" {
		parts = append(parts, "regime is "+c.Regime)
	}
	if c.MinATR != nil {
		parts = append(parts, "ATR ≥ "+format.Price(*c.MinATR))
	}
	if c.MaxATR != nil {
		parts = append(parts, "ATR ≤ "+format.Price(*c.MaxATR))
	}
	return strings.Join(parts, " and ")
}

// DescribeAction leads with the action's type. The rest is its author's own JSON, so nothing of it is left out.
func DescribeAction(action json.RawMessage) string {
	var members map[string]json.RawMessage
	var kind string
	if json.Unmarshal(action, &members) != nil || json.Unmarshal(members["type"], &kind) != nil {
		return string(action)
	}
	delete(members, "type")
	parts := []string{format.Words(kind)}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value := string(members[name])
		_ = json.Unmarshal(members[name], &value) // only a string changes, and loses its quotes
		parts = append(parts, name+": "+value)
	}
	return strings.Join(parts, " · ")
}
