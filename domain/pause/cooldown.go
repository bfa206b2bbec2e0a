package pause

import (
	"cmp"
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

func (s *Service) cooldownLength() time.Duration { return cmp.Or(s.DemoCooldown, risk.CooldownLength) }

func (s *Service) startCooldown(ctx context.Context, call *op.Call, in CooldownInput) (CooldownResult, error) {
	attempt := rejectionValue{Operation: StartCooldown.Name, PreflightID: in.PreflightID}
	out, err := withTimer(ctx, s, call, in.IntentID, attempt, func(ctx context.Context, t *step) (CooldownResult, error) {
		return t.cool(ctx, in.PreflightID)
	})
	if op.Is(err, op.NotFound) {
		err = s.nameTheIntent(ctx, call, in.PreflightID, err)
	}
	return out, err
}

// nameTheIntent adds the right intent's id to the error, for a caller who sent a real preflight with the wrong intent.
func (s *Service) nameTheIntent(ctx context.Context, call *op.Call, preflightID string, notFound error) error {
	var preflight Preflight
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		preflight, err = s.Store.Preflight(ctx, call.Book.ID, preflightID)
		return err
	})
	if err != nil {
		return notFound
	}
	return op.Errorf(op.NotFound, "%s; that preflight is of the intent %q", notFound, preflight.IntentID)
}

func (t *step) cool(ctx context.Context, preflightID string) (CooldownResult, error) {
	if reason := t.refusal(cool); reason != "" {
		return CooldownResult{Result: t.reject(reason)}, nil
	}
	preflight, err := t.Store.Preflight(ctx, t.intent.BookID, preflightID)
	if err != nil && !op.Is(err, op.NotFound) {
		return CooldownResult{}, err
	}
	if preflight.IntentID != t.intent.ID {
		return CooldownResult{Result: t.reject(PreflightMismatch)}, nil
	}

	eventType := CooldownRepeated
	if t.intent.Cooldown == nil {
		eventType = CooldownStarted
		if err := t.setDeadline(ctx); err != nil {
			return CooldownResult{}, err
		}
	}
	if err := t.advance(ctx, cool, eventType, stepValue{}); err != nil {
		return CooldownResult{}, err
	}
	message := "The cooldown is over."
	if t.remaining() > 0 {
		message = "The cooldown has " + span(t.remaining()) + " left."
	}
	return CooldownResult{Result: t.done(message), EndsAt: &t.intent.Cooldown.EndsAt, RemainingSeconds: new(t.remaining()), DemoCooldown: t.intent.Cooldown.Demo}, nil
}

// setDeadline starts a full cooldown for the intent. It is extended if an earlier hold on the same order ends later.
func (t *step) setDeadline(ctx context.Context) error {
	endsAt, err := t.earlierHold(ctx, nil)
	if own := t.call.Now.Add(t.cooldownLength()); own.After(endsAt) {
		endsAt = own
	}
	t.intent.Cooldown = &Cooldown{StartedAt: t.call.Now, EndsAt: endsAt, Demo: t.DemoCooldown != 0}
	t.intent.HoldUntil, t.intent.ExpiresAt = &endsAt, endsAt.Add(holdLifetime)
	return err
}
