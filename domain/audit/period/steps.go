package period

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// A statement lists at most mostSteps steps of each kind, and at most longestStep characters of each.
const mostSteps, longestStep = 500, 600

// firstLimits are a book's before any change. An event leaves out a setting that has the value here, or that is not set.
var firstLimits = map[string]string{
	"max_position_pct": "10", "max_symbol_pct": "25", "max_exposure_pct": "100", "require_stop": "true", "max_orders_per_day": "5",
	"max_trade_risk_pct": "2", "max_open_risk_pct": "6", "day_starts_at": "00:00", "max_loss_basis": "static",
	"max_orders_per_minute": "20", "price_band_pct": "10", "assumed_stop_pct": "10",
}

// telling puts one book's events into words.
type telling struct {
	scope Scope
	*Figures
	policy, settings map[string]string
	created          time.Time
	// standing are the halts from before the period that no event has lifted.
	standing []event
}

// tellers has each type of event that a statement reads, besides the trades.
var tellers = map[string]func(*telling, event){
	"book.created":   (*telling).book,
	"book.updated":   (*telling).book,
	"policy.changed": (*telling).limits,
	"halt.raised":    (*telling).raised,
	"halt.lifted":    (*telling).lifted,
	"order.approved": func(t *telling, e event) { t.decided(e, "Approved") },
	"order.rejected": func(t *telling, e event) { t.decided(e, "Rejected") },
	"order.defied":   (*telling).defied,

	"adjustment.recorded": func(t *telling, e event) {
		if e.value.Kind == "peak_reset" {
			t.override(e, "Reset the peak.")
		}
	},
	"adjustment.corrected": func(t *telling, e event) {
		t.override(e, "Corrected a cash entry to a "+e.value.Kind+" of "+e.value.Amount+".")
	},
	"adjustment.voided": func(t *telling, e event) { t.override(e, "Voided a "+e.value.Kind+" of "+e.value.Amount+".") },
	"trade.corrected":   func(t *telling, e event) { t.override(e, "Corrected the trade "+e.SubjectID+".") },
	"trade.voided":      func(t *telling, e event) { t.override(e, "Voided the trade "+e.SubjectID+".") },
	"fill.voided":       func(t *telling, e event) { t.override(e, "Voided the fill "+e.SubjectID+".") },
	"trades.voided": func(t *telling, e event) {
		if e.value.Cause == "import_voided" {
			t.override(e, "Voided an import, and "+op.Plural(e.value.Count, "trade")+" with it.")
		}
	},
	"intent.filled": func(t *telling, e event) {
		f := e.value.Fill
		t.override(e, fmt.Sprintf("Overrode %s to %s %s %s on paper.", strings.Join(f.Overridden, ", "), f.Side, f.Quantity, f.Symbol))
	},
	"reconciliation.settled": func(t *telling, e event) {
		t.override(e, "Ruled on "+op.Plural(len(e.value.TradeIDs), "disputed trade")+": "+e.value.Decision+".")
	},
}

// tell fills in the limits and the steps, and returns when the book was created.
func (r *Record) tell(scope Scope, f *Figures) time.Time {
	t := &telling{scope: scope, Figures: f, policy: firstLimits}
	for _, steps := range []*Steps{&f.Changes, &f.Halts, &f.Approvals, &f.Overrides, &f.Breaches} {
		steps.First = []Step{}
	}
	for _, e := range r.events {
		if e.BookID != nil && *e.BookID != scope.BookID {
			continue
		}
		if !scope.precedes(e.RecordedAt.Time) && t.settings != nil {
			t.begin()
		}
		tellers[e.Type](t, e)
	}
	t.begin()
	return t.created
}

// begin notes what was in force as the period began. It does so once.
func (t *telling) begin() {
	if t.Limits != nil {
		return
	}
	t.Limits = []Limit{{"drawdown_limit", t.settings["drawdown_limit"]}}
	for _, name := range slices.Sorted(maps.Keys(t.policy)) {
		t.Limits = append(t.Limits, Limit{name, t.policy[name]})
	}
	for _, e := range t.standing {
		t.Halts.add(e.halt("Still halted from before the period:", e.value.Reason))
	}
}

func (e event) step(text, reason string) Step {
	step := Step{Seq: e.Seq, At: e.RecordedAt, Text: op.Clip(strings.TrimSpace(text+" "+reason), longestStep), By: e.Actor.MemberID}
	if e.Actor.Kind == op.Agent {
		step.By = e.Actor.TokenID
	}
	return step
}

func (s *Steps) add(step Step) {
	if s.Count++; s.Count <= mostSteps {
		s.First = append(s.First, step)
	}
}

func (t *telling) list(steps *Steps, step Step) {
	if t.scope.has(step.At.Time) {
		steps.add(step)
	}
}

func (t *telling) override(e event, text string) { t.list(&t.Overrides, e.step(text, e.value.Reason)) }

func (t *telling) book(e event) {
	v, was := e.value, t.settings
	t.settings = map[string]string{"drawdown_limit": v.DrawdownLimit, "starting_equity": v.StartingEquity, "timezone": v.Timezone, "currency": v.Currency}
	if was == nil {
		t.created = e.RecordedAt.Time
	} else if text := differences(was, t.settings, nil); text != "" {
		t.list(&t.Changes, e.step(text, v.Reason))
	}
}

func (t *telling) limits(e event) {
	was := t.policy
	t.policy = maps.Clone(firstLimits)
	for name, raw := range e.value.Limits {
		if text := plain(raw); text != "" {
			t.policy[name] = text
		}
	}
	t.list(&t.Changes, e.step(differences(was, t.policy, e.value.Loosens), e.value.Reason))
}

// plain writes a setting without JSON's marks.
func plain(raw json.RawMessage) string {
	return strings.NewReplacer(`"`, "", "[", "", "]", "", "{", "", "}", "", ",", ", ").Replace(strings.ReplaceAll(string(raw), `":`, " "))
}

func differences(was, is map[string]string, loosened []string) string {
	both := maps.Clone(was)
	maps.Copy(both, is)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if was[name] == is[name] {
			continue
		}
		change := fmt.Sprintf("%s from %s to %s", name, op.Clip(cmp.Or(was[name], "none"), 60), op.Clip(cmp.Or(is[name], "none"), 60))
		if slices.Contains(loosened, name) {
			change += " (looser)"
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return ""
	}
	return strings.Join(changes, "; ") + "."
}

func (e event) halt(verb, reason string) Step {
	what, about := "the "+e.value.Scope, ""
	if e.value.Scope == "agent" {
		what, about = "the agent", e.value.Target
	} else if e.value.Target != "" {
		what += " " + e.value.Target
	}
	step := e.step(verb+" "+what+".", reason)
	if step.About = about; e.value.Limit != "" && e.Type == "halt.raised" {
		step.By = ""
	}
	return step
}

func (t *telling) raised(e event) {
	if ends := e.value.EndsAt; t.scope.precedes(e.RecordedAt.Time) && (ends == nil || ends.After(t.scope.From.Time)) {
		t.standing = append(t.standing, e)
	}
	t.list(&t.Halts, e.halt("Halted", e.value.Reason))
}

func (t *telling) lifted(e event) {
	t.standing = slices.DeleteFunc(t.standing, func(raised event) bool { return raised.SubjectID == e.SubjectID })
	t.list(&t.Halts, e.halt("Lifted the halt of", e.value.LiftReason))
}

func (t *telling) decided(e event, verb string) {
	v := e.value
	t.list(&t.Approvals, e.step(fmt.Sprintf("%s an order to %s %s %s, worth %s.", verb, v.Side, v.Figures.Opens, v.Symbol, v.Figures.Value), v.Reason))
}

func (t *telling) defied(e event) {
	v, size := e.value, ""
	if v.Quantity != "0" {
		size = " of " + v.Quantity
	}
	step := e.step(fmt.Sprintf("Opened a %s%s in %s %s.", v.Side, size, v.Symbol, cmp.Or(map[string]string{
		"deny": "after the order was denied", "skip": "after a verdict of skip", "hold": "without approval", "halt": "under a halt",
	}[v.Cause], "when "+v.Allowed+" was allowed")), "")
	step.By = cmp.Or(v.TokenID, "No agent")
	t.list(&t.Breaches, step)
}
