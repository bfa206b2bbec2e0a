package risk

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// HabitRule is one rule against a habit, as the behaviour report proposes it.
type HabitRule struct {
	Setting string      `json:"setting" enum:"blocked_hours,pause_after_losses,max_size_after_losses"`
	Hour    *int        `json:"hour,omitempty" minimum:"0" maximum:"23" doc:"For blocked_hours, in the book's zone."`
	Losses  int         `json:"losses,omitempty" minimum:"1" maximum:"100" doc:"For the other two: losing positions in a row."`
	Minutes int         `json:"minutes,omitempty" minimum:"1" maximum:"10080" doc:"For pause_after_losses."`
	RiskPct *op.Decimal `json:"risk_pct,omitempty" exclusiveMinimum:"0" maximum:"100" doc:"For max_size_after_losses."`
}

// AdoptRule adds a rule to a book's policy.
var AdoptRule = op.Define[AdoptInput, PolicyResult](op.Definition{
	Name: "adopt_rule", Title: "Adopt a rule",
	Description: "Add a rule that the behaviour report proposes to a book's policy. An hour joins those already blocked. " +
		"It never loosens or replaces a setting: a rule that the policy already covers changes nothing, and another of the same kind is a conflict.",
	Scope: op.ScopeGate, Effect: op.Writes, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/policy/rules",
})

// AdoptInput is the input of [AdoptRule].
type AdoptInput struct {
	HabitRule
	op.InBook
}

// String is the rule as a command, with no full stop.
func (r HabitRule) String() string {
	switch r.Setting {
	case BlockedHours:
		return fmt.Sprintf("Open nothing from %02d:00 to %02[1]d:59", *r.Hour)
	case PauseAfterLosses:
		return fmt.Sprintf("Open nothing for %d minutes after %s", r.Minutes, losses(r.Losses))
	default:
		return fmt.Sprintf("Risk at most %s%% of equity after %s", r.RiskPct, losses(r.Losses))
	}
}

// HabitRules lists the rules against habits that the limits have.
func (l Limits) HabitRules() []HabitRule { return l.settings().habitRules() }

func (s Settings) habitRules() (rules []HabitRule) {
	for _, hour := range s.BlockedHours {
		rules = append(rules, HabitRule{Setting: BlockedHours, Hour: &hour})
	}
	if pause := s.PauseAfterLosses; pause != nil {
		rules = append(rules, HabitRule{Setting: PauseAfterLosses, Losses: pause.Losses, Minutes: pause.Minutes})
	}
	if size := s.MaxSizeAfterLosses; size != nil {
		rules = append(rules, HabitRule{Setting: MaxSizeAfterLosses, Losses: size.Losses, RiskPct: &size.RiskPct})
	}
	return rules
}

// Against reports whether the policy is already as strict as the rule. If it is not, rival is the
// policy's conflicting rule of the same kind, or nil.
func (r HabitRule) Against(s Settings) (covered bool, rival *HabitRule) {
	if r.Setting == BlockedHours {
		return slices.Contains(s.BlockedHours, *r.Hour), nil
	}
	for _, held := range s.habitRules() {
		if held.Setting != r.Setting {
			continue
		}
		if held.Losses <= r.Losses && held.Minutes >= r.Minutes && (r.RiskPct == nil || held.RiskPct.LessThanOrEqual(r.RiskPct.Decimal)) {
			return true, nil
		}
		return false, &held
	}
	return false, nil
}

func (r HabitRule) check() error {
	for _, field := range []struct {
		name          string
		sent, belongs bool
	}{
		{"hour", r.Hour != nil, r.Setting == BlockedHours},
		{"losses", r.Losses != 0, r.Setting != BlockedHours},
		{"minutes", r.Minutes != 0, r.Setting == PauseAfterLosses},
		{"risk_pct", r.RiskPct != nil, r.Setting == MaxSizeAfterLosses},
	} {
		switch {
		case field.belongs && !field.sent:
			return op.Invalid(field.name, "is required for %s", r.Setting)
		case field.sent && !field.belongs:
			return op.Invalid(field.name, "must be left out for %s", r.Setting)
		}
	}
	return nil
}

func (s Policies) adoptRule(ctx context.Context, call *op.Call, in AdoptInput) (PolicyResult, error) {
	rule := in.HabitRule
	if err := rule.check(); err != nil {
		return PolicyResult{}, err
	}
	current, err := s.Current(ctx, call.Book)
	if err != nil {
		return PolicyResult{}, err
	}
	change := SetPolicyInput{Reason: "Adopted against a habit: " + rule.String() + "."}
	switch covered, rival := rule.Against(current.settings()); {
	case covered:
	case rival != nil:
		return PolicyResult{}, op.Errorf(op.Conflict, "the policy has another rule of this kind (%s), so nothing was changed. Edit the policy to replace it", strings.ToLower(rival.String()))
	case rule.Setting == BlockedHours:
		change.BlockedHours = new(append(slices.Clone(current.BlockedHours), *rule.Hour))
	case rule.Setting == PauseAfterLosses:
		change.PauseAfterLosses = &LossPause{rule.Losses, rule.Minutes}
	default:
		change.MaxSizeAfterLosses = &LossCap{rule.Losses, *rule.RiskPct}
	}
	return s.setPolicy(ctx, call, change)
}
