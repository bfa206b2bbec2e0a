package op

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// groupTime is how long a group accepts more writes after it has locked its book. It bounds the wait that a group adds to any call.
	groupTime = 25 * time.Millisecond
	// groupLimit is how long the writes that join a group may take before the group is rolled back.
	// Meanwhile the group holds the lock on the audit chain's head, which a halt needs.
	groupLimit = 250 * time.Millisecond
)

// errUndone tells a write that its group stored nothing, so that it must run by itself.
var errUndone = errors.New("the group of writes was undone")

// bookWrite is the body of a transaction that holds a book's lock.
type bookWrite func(context.Context, Book) error

// waiter is a write in line for its book.
type waiter struct {
	request Request
	write   bookWrite
	// leaveLine ends its wait, once a group has taken it in.
	leaveLine func()
	outcome   chan error
}

type bookKey struct{ teamID, name string }

// waiters are the writes that a group may take in, oldest first.
type waiters struct {
	mu     sync.Mutex
	byBook map[bookKey][]*waiter
}

func (w *waiters) add(key bookKey, added *waiter) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byBook[key] = append(w.byBook[key], added)
}

// take removes the wanted waiter, or with nil the oldest. It returns nil if there is none.
func (w *waiters) take(key bookKey, wanted *waiter) *waiter {
	w.mu.Lock()
	defer w.mu.Unlock()
	line := w.byBook[key]
	i := slices.IndexFunc(line, func(each *waiter) bool { return wanted == nil || each == wanted })
	if i < 0 {
		return nil
	}
	taken := line[i]
	if w.byBook[key] = slices.Delete(line, i, i+1); len(line) == 1 {
		delete(w.byBook, key)
	}
	return taken
}

// transactInGroup does a group commit. The write joins the transaction of a write ahead of it, or else starts one that later writes join.
// The writes run one after another, as they would have apart, and share the locks and the commit.
// None is answered before that commit. If one of them fails, all end with errUndone, so that only its own caller sees the failure.
func (r *Runner) transactInGroup(ctx context.Context, key bookKey, write bookWrite) error {
	inLine, leaveLine := context.WithCancel(ctx)
	defer leaveLine()
	me := &waiter{request: RequestFrom(ctx), write: write, leaveLine: leaveLine, outcome: make(chan error, 1)}
	r.waiters.add(key, me)
	leave, err := r.limits(ctx).Queue(inLine, key.teamID, key.name)
	if r.waiters.take(key, me) == nil {
		if err == nil {
			leave()
		}
		return <-me.outcome
	}
	if err != nil {
		return err
	}
	defer leave()
	return r.lead(ctx, key, write)
}

// lead runs a write, and then the book's waiters, in one transaction.
func (r *Runner) lead(caller context.Context, key bookKey, write bookWrite) error {
	// The caller can cancel the transaction only until its own write has run.
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(caller))
	defer cancel(nil)
	detach := context.AfterFunc(caller, func() { cancel(context.Cause(caller)) })
	defer detach()

	g := &group{runner: r, key: key, outcome: errUndone}
	defer g.answer()
	mayCommit := false
	err := r.ports.Transactor.Transact(ctx, Access{TeamID: key.teamID}, func(ctx context.Context) error {
		book, err := r.ports.Books.BookByName(ctx, key.name, true)
		if err != nil {
			return err
		}
		closes := time.Now().Add(groupTime)
		if err := write(ctx, book); err != nil {
			return err
		}
		if !detach() {
			return caller.Err()
		}
		err = g.takeIn(ctx, book, closes, func() { cancel(errUndone) })
		mayCommit = err == nil
		return err
	})
	// A commit that fails may have happened all the same, so its writes must not run again.
	if mayCommit || len(g.followers) == 0 {
		g.outcome = err
	}
	return g.outcome
}

// group is the writes that followed another into its transaction.
type group struct {
	runner    *Runner
	key       bookKey
	followers []*waiter
	outcome   error
}

// takeIn runs waiters until there is none or the group closes. If it returns nil, only the commit can still fail.
func (g *group) takeIn(ctx context.Context, book Book, closes time.Time, abort func()) error {
	next := g.next(closes)
	if next == nil {
		return nil
	}
	overdue := time.AfterFunc(groupLimit, abort)
	defer overdue.Stop()
	for ; next != nil; next = g.next(closes) {
		if err := next.follow(ctx, book); err != nil {
			return err
		}
	}
	if err := g.runner.ports.Transactor.Flush(ctx); err != nil || overdue.Stop() {
		return err
	}
	return errUndone
}

func (g *group) next(closes time.Time) *waiter {
	if time.Now().After(closes) {
		return nil
	}
	next := g.runner.waiters.take(g.key, nil)
	if next != nil {
		next.leaveLine()
		g.followers = append(g.followers, next)
	}
	return next
}

func (g *group) answer() {
	for _, follower := range g.followers {
		follower.outcome <- g.outcome
	}
}

// follow runs the waiter's write in the group's transaction, and turns a panic into an error.
// The write will panic again when it is retried alone, in its own caller's goroutine.
func (w *waiter) follow(ctx context.Context, book Book) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return w.write(WithRequest(ctx, w.request), book)
}
