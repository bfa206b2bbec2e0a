package op

import (
	"context"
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

	runner     *Runner
	definition *Definition
	input      any
	bookName   string
	events     []Event
}

// Record adds an event to the chain when the open transaction commits.
func (c *Call) Record(event Event) {
	c.events = append(c.events, event)
}

// LockBook takes the lock that an operation which LocksLate has gone without, and reads the book again.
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

// Answer runs the transaction that gives a Staged operation its result. If the
// request's idempotency key was answered before, that answer is returned instead.
func Answer[Out any](ctx context.Context, call *Call, step func(context.Context) (Out, error)) (Out, error) {
	var out Out
	err := call.transact(ctx, func(ctx context.Context) error {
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
		var none Out
		return none, err
	}
	return out, nil
}

func (c *Call) transact(ctx context.Context, body func(context.Context) error) error {
	c.events = nil
	access := Access{
		TeamID:    c.Actor.TeamID,
		Directory: c.definition.Audience != Members,
		ReadOnly:  c.definition.Effect == Reads,
	}
	var lockedBook string
	if c.definition.Effect == Writes && !c.definition.LocksLate {
		lockedBook = c.bookName
	}
	return c.runner.transact(ctx, access, lockedBook, func(ctx context.Context) error {
		if c.bookName != "" {
			book, err := c.runner.ports.Books.BookByName(ctx, c.bookName, lockedBook != "")
			if err != nil {
				return err
			}
			c.Book = book
		}
		if c.Now.IsZero() {
			c.Now = c.runner.ports.Clock.Now()
		}
		return body(ctx)
	})
}

func (c *Call) appendEvents(ctx context.Context) (Receipt, error) {
	if len(c.events) == 0 {
		return Receipt{}, nil
	}
	receipt, err := c.runner.ports.Chain.Append(ctx, c.Actor, c.Now, c.events)
	if err != nil {
		return Receipt{}, fmt.Errorf("append %s: %w", c.events[0].Type, err)
	}
	return receipt, nil
}
