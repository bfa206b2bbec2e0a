package pause

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) confirm(ctx context.Context, call *op.Call, in ConfirmInput) (ConfirmResult, error) {
	attempt := rejectionValue{Operation: Confirm.Name, PreflightID: in.PreflightID, Phrase: &in.Phrase}
	return withTimer(ctx, s, call, in.IntentID, attempt, func(ctx context.Context, t *step) (ConfirmResult, error) {
		if reason := t.unauthorised(in); reason != "" {
			out := ConfirmResult{Result: t.reject(reason)}
			if reason == CooldownRunning {
				out.RemainingSeconds = new(t.remaining())
			}
			return out, nil
		}
		return t.checkAndFill(ctx)
	})
}

// unauthorised returns why this confirmation may not fill the intent, or "" if it may.
func (t *step) unauthorised(in ConfirmInput) Reason {
	switch {
	case t.refusal(fill) != "":
		return t.refusal(fill)
	case in.PreflightID != "" && in.PreflightID != t.intent.PreflightID:
		return PreflightMismatch
	case t.status() == StatusReady && t.call.Actor.Kind != op.Person:
		return PersonRequired
	case !t.call.Actor.Has(op.ScopeConfirm):
		return ScopeRequired
	case in.Phrase != Phrase:
		return PhraseRequired
	}
	return ""
}

// checkAndFill judges the order again, under the book's lock. It fills the order if every rule passes, or if
// the only failures are those that the person saw in the intent's latest preflight.
func (t *step) checkAndFill(ctx context.Context) (ConfirmResult, error) {
	bound, err := t.Store.Preflight(ctx, t.intent.BookID, t.intent.PreflightID)
	if err != nil {
		return ConfirmResult{}, err
	}
	snap, err := t.snapshot(ctx)
	if err != nil {
		return ConfirmResult{}, err
	}
	check := t.judge(snap)
	_, opens := t.intent.Order.Split(check.Held)
	switch {
	case bound.PolicyVersion != check.PolicyVersion:
		return ConfirmResult{Result: t.reject(PolicyChanged)}, nil
	case t.intent.ReduceOnly && opens.IsPositive():
		return ConfirmResult{Result: t.reject(PositionChanged)}, nil
	case !bound.covers(check):
		if err := t.bind(ctx, snap, check); err != nil {
			return ConfirmResult{}, err
		}
		return ConfirmResult{Result: t.reject(LimitsFailed), Preflight: check.view()}, nil
	}

	filled, evidence, err := t.book(ctx, snap, check)
	if err != nil {
		return ConfirmResult{}, err
	}
	t.intent.ClosedAt = &t.call.Now
	if err := t.advance(ctx, fill, IntentFilled, stepValue{Preflight: check.value(), Fill: &evidence}); err != nil {
		return ConfirmResult{}, err
	}
	return ConfirmResult{Result: t.done(evidence.summary()), Fill: new(filled.view())}, nil
}

func (s *Service) abandon(ctx context.Context, call *op.Call, in AbandonInput) (Result, error) {
	t, err := s.begin(ctx, call, in.IntentID, 0, rejectionValue{Operation: Abandon.Name})
	if err != nil {
		return Result{}, err
	}
	if reason := t.refusal(abandon); reason != "" {
		return t.reject(reason), nil
	}
	t.intent.ClosedAt, t.intent.AbandonReason = &call.Now, in.Reason
	if err := t.advance(ctx, abandon, IntentAbandoned, stepValue{}); err != nil {
		return Result{}, err
	}
	return t.done("The intent is abandoned. Nothing was filled."), nil
}
