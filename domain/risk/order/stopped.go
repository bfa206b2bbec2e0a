package order

import (
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// ListHabitRules says what a policy's rules against habits have done.
var ListHabitRules = op.Define[op.InBook, HabitRules](op.Definition{
	Name: "list_habit_rules", Title: "List rules against habits",
	Description: "The blocked hours, the pause and the cap after losses that a book's policy has, with the real orders that each setting has stopped.",
	Scope:       op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/policy/rules",
})

// HabitRules is the output of [ListHabitRules].
type HabitRules struct {
	Settings []HabitSetting `json:"settings" doc:"Those that are set."`
}

// HabitSetting is one setting, with what it has stopped under any of its values.
type HabitSetting struct {
	Setting string           `json:"setting" enum:"blocked_hours,pause_after_losses,max_size_after_losses"`
	Rules   []risk.HabitRule `json:"rules" doc:"One, or one for each blocked hour."`
	Stopped int              `json:"stopped" doc:"Orders that it denied or told to reduce. Each asking counts, a what-if too. list_orders lists them by stopped_by."`
	Latest  *time.Time       `json:"last_stopped_at"`
}

func (s *Service) listHabitRules(ctx context.Context, call *op.Call, _ op.InBook) (out HabitRules, err error) {
	policy, err := s.Policies.Current(ctx, call.Book)
	if err != nil {
		return out, err
	}
	for _, rule := range policy.HabitRules() {
		if n := len(out.Settings); n > 0 && out.Settings[n-1].Setting == rule.Setting {
			out.Settings[n-1].Rules = append(out.Settings[n-1].Rules, rule)
			continue
		}
		setting := HabitSetting{Setting: rule.Setting, Rules: []risk.HabitRule{rule}}
		if setting.Stopped, setting.Latest, err = s.Store.Stopped(ctx, call.Book.ID, rule.Setting); err != nil {
			return out, err
		}
		out.Settings = append(out.Settings, setting)
	}
	return out, nil
}
