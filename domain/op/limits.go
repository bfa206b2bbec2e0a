package op

import (
	"context"
	"fmt"
	"time"
)

// refusalPause keeps a client that ignores Retry-After from spinning: each of its connections gets two refusals a second.
const refusalPause = 500 * time.Millisecond

// Limits share a replica among teams. Each method may wait, and its caller calls leave when the work is done.
type Limits interface {
	// Admit lets a call begin. It comes before the call's file is read.
	Admit(ctx context.Context, actor Actor, definition *Definition) (leave func(), err error)
	// Queue lets a transaction begin. lockedBook is the book whose lock it starts with, if any.
	Queue(ctx context.Context, teamID, lockedBook string) (leave func(), err error)
}

type unlimited struct{}

func (unlimited) Admit(context.Context, Actor, *Definition) (func(), error) { return func() {}, nil }

func (unlimited) Queue(context.Context, string, string) (func(), error) { return func() {}, nil }

// Throttle refuses a call that is over the limit which reason names. It takes a moment to do so.
func Throttle(ctx context.Context, retryAfter time.Duration, reason string) error {
	select {
	case <-ctx.Done():
	case <-time.After(refusalPause):
	}
	failure := &Error{Code: RateLimited, RetryAfter: retryAfter}
	failure.Message = fmt.Sprintf("%s: retry in %d s", reason, failure.RetrySeconds())
	return failure
}

// transact waits for its turn in the process, where waiting holds no connection to the database.
func (r *Runner) transact(ctx context.Context, access Access, lockedBook string, body func(context.Context) error) error {
	leave, err := r.ports.Limits.Queue(ctx, access.TeamID, lockedBook)
	if err != nil {
		return err
	}
	defer leave()
	return r.ports.Transactor.Transact(ctx, access, body)
}

// MaxCallBytes bounds the JSON of one call, so that an operation takes the same input on every surface.
const MaxCallBytes = 4 << 20
