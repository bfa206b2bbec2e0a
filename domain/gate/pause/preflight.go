package pause

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
	"github.com/ballast-desk/ballast/domain/op"
)

// Preflight is one judgement of one intent, under one version of the policy.
type Preflight struct {
	ID, IntentID  string
	PolicyVersion int
	Rules         []policy.Rule
	// Price, Equity and the quantity Held in the symbol are what it went by.
	Price, Equity, Held decimal.Decimal
	RanAt               time.Time
}

func (p Preflight) failed() []string { return policy.Failed(p.Rules) }

func (p Preflight) passed() bool { return len(p.failed()) == 0 }

// covers reports whether a person who accepts this preflight has accepted a later one's failures too.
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

// standing is an intent's book at the moment of a call.
type standing struct {
	policy  Policy
	account paper.Account
	// fills counts all that the book has had.
	fills int
	facts policy.Case
}

func (t *turn) standing(ctx context.Context) (st standing, err error) {
	book, now, order := t.call.Book, t.call.Now, t.intent.Order
	if st.policy, err = t.policy(ctx, book); err != nil {
		return st, err
	}
	if st.account, st.fills, err = t.account(ctx, book); err != nil {
		return st, err
	}
	st.facts = policy.Case{Order: order, Price: paper.Price(order.Symbol, now), Equity: st.account.Equity(now), Held: st.account.Position(order.Symbol).Quantity}
	st.facts.Exposure, st.facts.SymbolExposure = st.account.Exposure(order.Symbol, now)
	if st.facts.FillsToday, err = t.fillsToday(ctx, t.call); err != nil {
		return st, err
	}
	// A held intent serves any earlier hold within its own cooldown.
	if len(t.intent.HeldFor) == 0 {
		_, opens := order.Split(st.facts.Held)
		until, err := t.earlierHold(ctx, opens.IsZero())
		if err != nil {
			return st, err
		}
		st.facts.HoldSeconds = seconds(until.Sub(now))
	}
	return st, nil
}

// earlierHold is when the last hold on the same order ends, or now if there is none.
// An order that only reduces a position is not the same as one that was held for opening one.
func (t *turn) earlierHold(ctx context.Context, onlyReduces bool) (time.Time, error) {
	holds, err := t.Store.Holds(ctx, t.intent.BookID, t.call.Now)
	until := t.call.Now
	for _, held := range holds {
		if onlyReduces && slices.ContainsFunc(held.HeldFor, policy.JudgesOpening) {
			continue
		}
		if t.intent.restates(held) && held.HoldUntil.After(until) {
			until = *held.HoldUntil
		}
	}
	return until, err
}

func (t *turn) judge(st standing) Preflight {
	return Preflight{
		ID: op.NewID("preflight"), IntentID: t.intent.ID, PolicyVersion: st.policy.Version, Rules: st.policy.Judge(st.facts),
		Price: st.facts.Price, Equity: st.facts.Equity, Held: st.facts.Held, RanAt: t.call.Now,
	}
}

func (s *Service) runPreflight(ctx context.Context, call *op.Call, in PreflightInput) (PreflightResult, error) {
	t, err := s.begin(ctx, call, in.IntentID, 0, rejectionValue{Operation: RunPreflight.Name})
	if err != nil {
		return PreflightResult{}, err
	}
	if reason := t.obstacle(pass); reason != "" {
		return PreflightResult{Result: t.reject(reason), WhatIf: in.WhatIf != nil}, nil
	}
	st, err := t.standing(ctx)
	if err != nil {
		return PreflightResult{}, err
	}
	if in.WhatIf != nil {
		return t.simulate(st, *in.WhatIf)
	}
	preflight := t.judge(st)
	if err := t.bind(ctx, preflight); err != nil {
		return PreflightResult{}, err
	}
	return preflight.result(t.done("The preflight " + preflight.value().verdict())), nil
}

func (p Preflight) result(result Result) PreflightResult {
	return PreflightResult{Result: result, PreflightID: p.ID, Passed: p.passed(), PolicyVersion: p.PolicyVersion, Rules: p.view().Rules}
}

// simulate leaves an event and nothing else: its preflight is never stored, so no step can name it.
func (t *turn) simulate(st standing, whatIf WhatIf) (out PreflightResult, err error) {
	if st.policy.Limits, err = whatIf.applyTo(st.policy.Limits); err != nil {
		return out, err
	}
	if whatIf.Equity != nil {
		st.facts.Equity = whatIf.Equity.Decimal
	}
	preflight := t.judge(st)
	evidence := stepValue{Preflight: preflight.value(), WhatIf: new(limitsValueOf(st.policy.Limits))}
	t.record(IntentSimulated, evidence)
	out = preflight.result(t.done(evidence.summary(IntentSimulated)))
	out.WhatIf = true
	return out, nil
}

// bind makes the preflight the intent's latest. The first to fail holds the intent.
func (t *turn) bind(ctx context.Context, preflight Preflight) error {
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
	// Mere repetition does not renew a hold, or an agent that retries would never be free of it.
	if !slices.Equal(t.intent.HeldFor, []string{policy.RestatedOrder}) {
		t.intent.HoldUntil = new(t.call.Now.Add(t.cooldownLength()))
	}
	return t.advance(ctx, fail, IntentHeld, evidence)
}
