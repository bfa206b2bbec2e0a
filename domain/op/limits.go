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
	// Spent reports whether the team, when it was last measured, had stored too much to take on new risk. It does not wait.
	Spent(teamID string) bool
	// Room lets an admitted call bring files into memory.
	Room(ctx context.Context, actor Actor) (Room, error)
}

// Room is one call's share of a replica's memory for files.
type Room interface {
	// Hold counts so many more bytes of a file, as they arrive.
	Hold(bytes int) error
	// Parse waits for the memory that it takes to parse the files.
	Parse(ctx context.Context, files ...Upload) error
	// Leave gives all of it back.
	Leave()
}

type unlimited struct{}

func (unlimited) Admit(context.Context, Actor, *Definition) (func(), error) { return func() {}, nil }

func (unlimited) Queue(context.Context, string, string) (func(), error) { return func() {}, nil }

func (unlimited) Spent(string) bool { return false }

func (unlimited) Room(context.Context, Actor) (Room, error) { return unlimited{}, nil }

func (unlimited) Hold(int) error { return nil }

func (unlimited) Parse(context.Context, ...Upload) error { return nil }

func (unlimited) Leave() {}

// Throttle waits for refusalPause, and then returns a RateLimited error. reason names the limit that the call is over.
func Throttle(ctx context.Context, retryAfter time.Duration, reason string) error {
	select {
	case <-ctx.Done():
	case <-time.After(refusalPause):
	}
	return Throttled(retryAfter, reason)
}

// Throttled returns the same error as [Throttle] without the pause, for a call that has already waited.
func Throttled(retryAfter time.Duration, reason string) error {
	failure := &Error{Code: RateLimited, RetryAfter: retryAfter}
	failure.Message = fmt.Sprintf("%s: retry in %d s", reason, failure.RetrySeconds())
	return failure
}

func (r *Runner) limits(ctx context.Context) Limits {
	if RequestFrom(ctx).Urgent {
		return unlimited{}
	}
	return r.ports.Limits
}

// transact queues in the process before it opens the transaction, so that a waiting call holds no database connection.
func (r *Runner) transact(ctx context.Context, access Access, lockedBook string, body func(context.Context) error) error {
	leave, err := r.limits(ctx).Queue(ctx, access.TeamID, lockedBook)
	if err != nil {
		return err
	}
	defer leave()
	return r.ports.Transactor.Transact(ctx, access, body)
}
