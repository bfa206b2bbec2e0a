package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Call is one run of an operation.
type Call struct {
	// Actor is the caller. An operation that brings a person into a team sets
	// the team and member here before it opens that team's transaction.
	Actor Actor
	// Book is set, inside a transaction, if the input embeds InBook.
	Book Book
	// Now is the call's only reading of the clock. A write that is neither Staged nor
	// LocksLate takes it once it holds its book, so that undated writes are in order.
	Now time.Time

	// Throttled is set if an operation with [Definition.Exits] is over a rate limit.
	// Its handler must return this error unless the call closes a position.
	Throttled error

	runner     *Runner
	definition *Definition
	input      any
	bookName   string
	events     []Event
	// consequences are the events from RecordConsequence. They are appended to the chain after events.
	consequences []Event
	// receipt is set by AppendNow.
	receipt Receipt
	// directory is set by OpenDirectory. form is set by Repeatable.
	directory bool
	form      *sentForm
}

// OpenDirectory lets the later transactions of a team's Staged operation see accounts too, as checking a password needs.
func (c *Call) OpenDirectory() { c.directory = true }

// Record adds an event to the chain when the open transaction commits.
func (c *Call) Record(event Event) {
	c.events = append(c.events, event)
}

// RecordConsequence is [Call.Record] for an event that the call set off, such as a halt. It follows the
// call's own events in the chain, and the call's receipt stays that of the last of those.
func (c *Call) RecordConsequence(event Event) {
	c.consequences = append(c.consequences, event)
}

// AppendNow adds the events so far to the chain, for a step that must refer to them. The call's receipt stays
// that of the last of these. The chain's head is locked from here on, so little work should follow.
func (c *Call) AppendNow(ctx context.Context) error {
	receipt, err := c.append(ctx, c.events)
	c.events, c.receipt = nil, cmp.Or(c.receipt, receipt)
	return err
}

// Writes reports whether the call's operation changes the team's data.
func (c *Call) Writes() bool { return c.definition.Effect == Writes }

// StorageSpent reports whether the team's storage is so full that new risk might go unrecorded.
func (c *Call) StorageSpent() bool { return c.runner.ports.Limits.Spent(c.Actor.TeamID) }

// LockBook locks the book and reads it again. It is for an operation with LocksLate, which starts without the lock.
func (c *Call) LockBook(ctx context.Context) error {
	book, err := c.runner.ports.Books.BookByName(ctx, c.bookName, true)
	if err == nil {
		c.Book = book
	}
	return err
}

// Transact runs one step of a Staged operation in a transaction of its own,
// and appends the events that the step records.
func (c *Call) Transact(ctx context.Context, step func(context.Context) error) error {
	return c.transact(ctx, func(ctx context.Context) error {
		if err := step(ctx); err != nil {
			return err
		}
		_, err := c.appendEvents(ctx)
		return err
	})
}

// TransactIn is [Call.Transact] for a step that writes to a book which the call's input does not name. The step is given a
// call in that book, and holds its lock. The caller's right to the book is not checked.
func (c *Call) TransactIn(ctx context.Context, bookName string, step func(context.Context, *Call) error) error {
	definition, inBook := *c.definition, *c
	definition.Effect, definition.LocksLate = Writes, false
	inBook.definition, inBook.bookName, inBook.Now = &definition, bookName, time.Time{}
	return inBook.Transact(ctx, func(ctx context.Context) error { return step(ctx, &inBook) })
}

// Answer runs the transaction that gives a Staged operation its result. If the
// request's idempotency key was answered before, that answer is returned instead.
func Answer[Out any](ctx context.Context, call *Call, step func(context.Context) (Out, error)) (Out, error) {
	var out, none Out
	err := call.transact(ctx, func(ctx context.Context) error {
		out = none // a run in a group that was undone leaves nothing for a replay to mix with
		attempt, replayed, err := call.claimKey(ctx, &out)
		if err != nil || replayed {
			return err
		}
		if out, err = step(ctx); err != nil {
			return err
		}
		receipt, err := call.appendEvents(ctx)
		if err != nil {
			return err
		}
		if target, ok := any(&out).(stamped); ok && receipt != (Receipt{}) {
			target.stamp(receipt)
		}
		return call.keepAnswer(ctx, attempt, out)
	})
	if err != nil {
		return none, err
	}
	return out, nil
}

func (c *Call) transact(ctx context.Context, body func(context.Context) error) error {
	now := c.Now
	inBook := func(ctx context.Context, book Book) error {
		c.events, c.consequences, c.receipt = nil, nil, Receipt{}
		if c.Book, c.Now = book, now; now.IsZero() {
			c.Now = c.runner.ports.Clock.Now()
		}
		return body(ctx)
	}
	if c.definition.SharesCommit {
		if err := c.runner.transactInGroup(ctx, bookKey{c.Actor.TeamID, c.bookName}, inBook); !errors.Is(err, errUndone) {
			return err
		}
	}

	access := Access{
		TeamID:    c.Actor.TeamID,
		Directory: c.directory || c.definition.Audience != Members,
		ReadOnly:  c.definition.Effect == Reads,
	}
	var lockedBook string
	if c.definition.Effect == Writes && !c.definition.LocksLate {
		lockedBook = c.bookName
	}
	return c.runner.transact(ctx, access, lockedBook, func(ctx context.Context) (err error) {
		book := c.Book
		if c.bookName != "" {
			if book, err = c.runner.ports.Books.BookByName(ctx, c.bookName, lockedBook != ""); err != nil {
				return err
			}
		}
		return inBook(ctx, book)
	})
}

func (c *Call) appendEvents(ctx context.Context) (Receipt, error) {
	if err := c.AppendNow(ctx); err != nil {
		return Receipt{}, err
	}
	_, err := c.append(ctx, c.consequences)
	return c.receipt, err
}

func (c *Call) append(ctx context.Context, events []Event) (Receipt, error) {
	if len(events) == 0 {
		return Receipt{}, nil
	}
	receipt, err := c.runner.ports.Chain.Append(ctx, c.Actor, c.Now, events)
	if err != nil {
		return Receipt{}, fmt.Errorf("append %s: %w", events[0].Type, err)
	}
	return receipt, nil
}

// ReadBook runs a read of one book for the server's own background work. Its call has no caller, counts against no limit, and may be [NotReady].
func ReadBook[Out any](ctx context.Context, r *Runner, teamID, bookName string, read func(context.Context, *Call) (Out, error)) (Out, error) {
	return whenReady(ctx, func() (out Out, err error) {
		call := &Call{Actor: Actor{TeamID: teamID}, Now: r.ports.Clock.Now(), runner: r, definition: &Definition{Effect: Reads}}
		err = r.ports.Transactor.Transact(ctx, Access{TeamID: teamID, ReadOnly: true}, func(ctx context.Context) (err error) {
			if call.Book, err = r.ports.Books.BookByName(ctx, bookName, false); err == nil {
				out, err = read(ctx, call)
			}
			return err
		})
		return out, err
	})
}
