package pause

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) confirm(ctx context.Context, call *op.Call, in ConfirmInput) (ConfirmResult, error) {
	attempt := rejectionValue{Operation: Confirm.Name, PreflightID: in.PreflightID, Phrase: &in.Phrase}
	return timed(ctx, s, call, in.IntentID, attempt, func(ctx context.Context, t *turn) (ConfirmResult, error) {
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

// unauthorised is empty if the intent, the caller and the phrase allow a fill.
func (t *turn) unauthorised(in ConfirmInput) Reason {
	switch {
	case t.obstacle(fill) != "":
		return t.obstacle(fill)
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

// checkAndFill judges the order again, under the book's lock. It fills over no
// failure but those of the bound preflight, which only a held intent can have.
func (t *turn) checkAndFill(ctx context.Context) (ConfirmResult, error) {
	bound, err := t.Store.Preflight(ctx, t.intent.BookID, t.intent.PreflightID)
	if err != nil {
		return ConfirmResult{}, err
	}
	st, err := t.standing(ctx)
	if err != nil {
		return ConfirmResult{}, err
	}
	check := t.judge(st)
	_, opens := t.intent.Order.Split(check.Held)
	switch {
	case bound.PolicyVersion != check.PolicyVersion:
		return ConfirmResult{Result: t.reject(PolicyChanged)}, nil
	case t.intent.ReduceOnly && opens.IsPositive():
		return ConfirmResult{Result: t.reject(PositionChanged)}, nil
	case !bound.covers(check):
		if err := t.bind(ctx, check); err != nil {
			return ConfirmResult{}, err
		}
		return ConfirmResult{Result: t.reject(LimitsFailed), Preflight: check.view()}, nil
	}

	filled, evidence, err := t.book(ctx, st, check)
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
	if reason := t.obstacle(abandon); reason != "" {
		return t.reject(reason), nil
	}
	t.intent.ClosedAt, t.intent.AbandonReason = &call.Now, in.Reason
	if err := t.advance(ctx, abandon, IntentAbandoned, stepValue{}); err != nil {
		return Result{}, err
	}
	return t.done("The intent is abandoned. Nothing was filled."), nil
}
