package pause

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// timerSlack is how long a timer may outlast the stored deadline and be ignored. It always runs a little
// late, because it starts after the commit and Redis expires keys in ticks.
const timerSlack = time.Second

// Timers count cooldowns down on a clock that all replicas share, so that one
// whose own clock runs fast cannot end a cooldown early. They may be lost.
type Timers interface {
	// StartTimer leaves a running timer alone.
	StartTimer(ctx context.Context, key string, length time.Duration) error
	// TimerLeft is 0 if there is no such timer.
	TimerLeft(ctx context.Context, key string) (time.Duration, error)
}

// withTimer runs the transaction of a Staged operation. It reads the intent's timer first, and
// afterwards starts one if a running cooldown has none. This way Redis is never called while a lock
// is held. If Redis is down, the stored deadline alone decides.
func withTimer[Out any](ctx context.Context, s *Service, call *op.Call, intentID string, attempt rejectionValue, run func(context.Context, *step) (Out, error)) (Out, error) {
	key := "cooldown:" + call.Actor.TeamID + ":" + intentID
	left, timerErr := s.Timers.TimerLeft(ctx, key)

	var t *step
	call.Now = time.Time{} // the Runner reads the clock again under the book's lock, so that fills are in time order
	out, err := op.Answer(ctx, call, func(ctx context.Context) (out Out, err error) {
		if t, err = s.begin(ctx, call, intentID, left, attempt); err != nil {
			return out, err
		}
		return run(ctx, t)
	})
	// t is nil if the answer was replayed for an idempotency key.
	if err == nil && timerErr == nil && left == 0 && t != nil && t.status() == StatusCooling {
		timerErr = s.Timers.StartTimer(context.WithoutCancel(ctx), key, t.intent.Cooldown.EndsAt.Sub(call.Now))
	}
	if timerErr != nil {
		s.Logger.WarnContext(ctx, "a cooldown has only its stored deadline", "request_id", op.RequestFrom(ctx).ID, "cause", timerErr.Error())
	}
	return out, err
}
