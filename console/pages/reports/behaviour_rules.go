package reports

import (
	"context"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// habitRules is a book's policy, and what its rules against habits have stopped.
type habitRules struct {
	policy  risk.Settings
	inForce []order.HabitSetting
}

func loadRules(v *web.Visit) (habitRules, error) {
	policy, err := web.Call(v, risk.GetPolicy, v.InBook())
	if err != nil {
		return habitRules{}, err
	}
	rules, err := web.Call(v, order.ListHabitRules, v.InBook())
	return habitRules{policy.Settings, rules.Settings}, err
}

func adoptRule(v *web.Visit) error {
	result, err := web.Submit(v, risk.AdoptRule)
	if err != nil {
		return err
	}
	return v.Done(v.URL("/behaviour"), result.Message)
}

// adoptForm has the rule in its address, so that what is adopted is what was shown.
func (r reportView) adoptForm(rule risk.HabitRule) *ui.Form {
	query := []string{"setting", rule.Setting}
	switch rule.Setting {
	case risk.BlockedHours:
		query = append(query, "hour", strconv.Itoa(*rule.Hour))
	case risk.PauseAfterLosses:
		query = append(query, "losses", strconv.Itoa(rule.Losses), "minutes", strconv.Itoa(rule.Minutes))
	default:
		query = append(query, "losses", strconv.Itoa(rule.Losses), "risk_pct", rule.RiskPct.String())
	}
	return r.Form(r.URL("/behaviour/rules", query...))
}

func proposing(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Proposal == nil })
}

// costWords is blank for a finding that has no cost.
func costWords(ctx context.Context, f report.Finding) string {
	if f.Cost == nil || f.Cost.IsZero() {
		return ""
	}
	subject, verb := "They", " cost "
	if f.Topic == report.SizeAfterLosses {
		subject = "The extra size"
	}
	if f.Cost.IsNegative() {
		verb = " made "
	}
	return subject + verb + format.In(ctx).Money(op.Dec(f.Cost.Abs())) + " in all."
}
