package pause

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Preflight is one judgement of one intent, under one version of the policy.
type Preflight struct {
	ID, IntentID  string
	PolicyVersion int
	Rules         []risk.Rule
	// Price, Equity and Held are the figures that it judged by. Held is the quantity of the symbol in the account.
	Price, Equity, Held decimal.Decimal
	RanAt               time.Time
}

func (p Preflight) failed() []string { return risk.Failed(p.Rules) }

func (p Preflight) passed() bool { return len(p.failed()) == 0 }

// covers reports whether a person who has accepted this preflight has also accepted a later one's
// failures. That needs the same position, and no failure that is new.
func (p Preflight) covers(later Preflight) bool {
	unseen := func(code string) bool { return !slices.Contains(p.failed(), code) }
	return later.passed() || later.Held.Equal(p.Held) && !slices.ContainsFunc(later.failed(), unseen)
}

func (p Preflight) view() *PreflightView {
	view := &PreflightView{PreflightID: p.ID, PolicyVersion: p.PolicyVersion, Passed: p.passed(), Price: op.Dec(p.Price), Equity: op.Dec(p.Equity), RanAt: p.RanAt}
	for _, rule := range p.Rules {
		view.Rules = append(view.Rules, RuleView{
			Code: rule.Code, Passed: rule.Passed, Limit: op.Dec(rule.Limit), Actual: op.OptionalDec(rule.Actual), Unit: rule.Unit, Message: rule.Message,
		})
	}
	return view
}

func (t *step) judge(snap snapshot) Preflight {
	return Preflight{
		ID: op.NewID("preflight"), IntentID: t.intent.ID, PolicyVersion: snap.policy.Version, Rules: snap.policy.Judge(snap.under(snap.policy.Limits)).Rules,
		Price: snap.facts.Order.Price, Equity: snap.facts.Equity, Held: snap.account.Position(t.intent.Order.Symbol).Quantity, RanAt: t.call.Now,
	}
}

func (s *Service) runPreflight(ctx context.Context, call *op.Call, in PreflightInput) (PreflightResult, error) {
	t, err := s.begin(ctx, call, in.IntentID, 0, rejectionValue{Operation: RunPreflight.Name})
	if err != nil {
		return PreflightResult{}, err
	}
	if reason := t.refusal(pass); reason != "" {
		return PreflightResult{Result: t.reject(reason), WhatIf: in.WhatIf != nil}, nil
	}
	snap, err := t.snapshot(ctx)
	if err != nil {
		return PreflightResult{}, err
	}
	if in.WhatIf != nil {
		return t.simulate(snap, *in.WhatIf)
	}
	preflight := t.judge(snap)
	if err := t.bind(ctx, snap, preflight); err != nil {
		return PreflightResult{}, err
	}
	return preflight.result(t.done("The preflight " + preflight.value().verdict())), nil
}

func (p Preflight) result(result Result) PreflightResult {
	return PreflightResult{Result: result, PreflightID: p.ID, Passed: p.passed(), PolicyVersion: p.PolicyVersion, Rules: p.view().Rules}
}

// simulate answers a what-if. It records an event, but does not store the preflight, so no later step can cite it.
func (t *step) simulate(snap snapshot, whatIf WhatIf) (out PreflightResult, err error) {
	if snap.policy.Limits, err = whatIf.ApplyTo(snap.policy.Limits); err != nil {
		return out, err
	}
	if whatIf.Equity != nil {
		snap.facts.Equity = whatIf.Equity.Decimal
	}
	preflight := t.judge(snap)
	evidence := stepValue{Preflight: preflight.value(), WhatIf: new(snap.policy.EventValue())}
	t.record(IntentSimulated, evidence)
	out = preflight.result(t.done(evidence.summary(IntentSimulated)))
	out.WhatIf = true
	return out, nil
}

// bind makes the preflight the intent's latest. The first preflight that fails puts the intent on hold.
func (t *step) bind(ctx context.Context, snap snapshot, preflight Preflight) error {
	if err := t.Store.AddPreflight(ctx, t.intent.BookID, preflight); err != nil {
		return err
	}
	t.intent.PreflightID = preflight.ID
	evidence := stepValue{Preflight: preflight.value()}
	switch {
	case preflight.passed():
		return t.advance(ctx, pass, IntentChecked, evidence)
	case len(t.intent.HeldFor) > 0:
		return t.advance(ctx, fail, IntentChecked, evidence)
	}
	t.intent.HeldFor, t.intent.ExpiresAt = preflight.failed(), t.call.Now.Add(holdLifetime)
	t.intent.HoldPolicy, t.intent.HoldFills = preflight.PolicyVersion, snap.fills
	// Being held only for repeating an order does not start a new hold.
	// Otherwise an agent that retries would be held for ever.
	if !slices.Equal(t.intent.HeldFor, []string{risk.RestatedOrder}) {
		t.intent.HoldUntil = new(t.call.Now.Add(t.cooldownLength()))
	}
	return t.advance(ctx, fail, IntentHeld, evidence)
}
