package pause

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// timerSlack is how far a timer may run past its deadline and be ignored: it starts after the commit, and Redis expires keys in ticks.
const timerSlack = time.Second

// Timers count cooldowns down on a clock that all replicas share, so that one
// whose own clock runs fast cannot end a cooldown early. They may be lost.
type Timers interface {
	// StartTimer leaves a running timer alone.
	StartTimer(ctx context.Context, key string, length time.Duration) error
	// TimerLeft is 0 if there is no such timer.
	TimerLeft(ctx context.Context, key string) (time.Duration, error)
}

// timed runs a Staged operation's one transaction between reading the intent's
// timer and, if a running cooldown has none, starting it. So Redis is never
// called under a lock, and without Redis the stored deadline decides alone.
func timed[Out any](ctx context.Context, s *Service, call *op.Call, intentID string, attempt rejectionValue, step func(context.Context, *turn) (Out, error)) (Out, error) {
	key := "cooldown:" + call.Actor.TeamID + ":" + intentID
	left, timerErr := s.Timers.TimerLeft(ctx, key)

	var t *turn
	call.Now = time.Time{} // to be read again once the book is held, so that fills are in order
	out, err := op.Answer(ctx, call, func(ctx context.Context) (out Out, err error) {
		if t, err = s.begin(ctx, call, intentID, left, attempt); err != nil {
			return out, err
		}
		return step(ctx, t)
	})
	// An answer that is replayed has no turn.
	if err == nil && timerErr == nil && left == 0 && t != nil && t.status() == StatusCooling {
		timerErr = s.Timers.StartTimer(context.WithoutCancel(ctx), key, t.intent.Cooldown.EndsAt.Sub(call.Now))
	}
	if timerErr != nil {
		s.Logger.WarnContext(ctx, "a cooldown has only its stored deadline", "request_id", op.RequestFrom(ctx).ID, "cause", timerErr.Error())
	}
	return out, err
}
