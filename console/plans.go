package console

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

func showPlans(v *visit) error {
	status := plan.Status(v.query("status"))
	listing, err := call(v, plan.List, plan.ListInput{InBook: v.inBook(), Paging: v.paging(), Status: status})
	if err != nil {
		return err
	}
	tabs := []ui.Link{{Title: "All", URL: v.url("/plans"), Current: status == ""}}
	for _, tab := range []plan.Status{plan.Active, plan.Triggered, plan.Expired, plan.Cancelled} {
		tabs = append(tabs, ui.Link{Title: format.Words(tab), URL: v.url("/plans", "status", string(tab)), Current: status == tab})
	}
	return v.render("Plans", plansPage(v, listing, status, tabs))
}

func showNewPlan(v *visit) error {
	form := v.form(v.url("/plans/new"), "trigger_type", "market_condition", "expiry_days", "30", "priority", "0.5")
	return v.render("New plan", newPlanPage(v, form))
}

func createPlan(v *visit) error {
	_, err := submit(v, plan.Create)
	if err == nil {
		return v.done(v.url("/plans"), "The plan is armed.")
	}
	if errors.Is(err, plan.ErrEmptyTrigger) {
		// Its own message teaches the JSON, which this form writes itself.
		err = op.Errorf(op.InvalidArgument, "the trigger has nothing to check")
	}
	return v.refuse(err, showNewPlan)
}

func cancelPlan(v *visit) error {
	if _, err := submit(v, plan.Cancel); err != nil {
		return v.refuse(err, showPlans)
	}
	return v.done(v.url("/plans"), "The plan is cancelled.")
}

func describeTrigger(c plan.Condition) string {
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

// describeAction leads with the action's type. The rest is its author's own JSON, so nothing of it is left out.
func describeAction(action json.RawMessage) string {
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
