package stream

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// loadsAtOnce is the most loads that run at once in a [queue].
	// Each holds a database connection, and one team must not exhaust the pool.
	loadsAtOnce = 2
	// LongLoad is the most trades that an [Impatient] reader waits for. They take about a tenth of a second.
	LongLoad = 10_000
)

// ErrLoading tells an [Impatient] reader that the projection needs a long load, which has begun.
var ErrLoading = errors.New("the book is still being read")

var (
	errLeft   = &op.Error{Code: op.Unavailable, RetryAfter: time.Second, Message: "the call ended while its book was being read, which goes on: retry in 1 s"}
	errGaveUp = errors.New("the projection could not apply the book's changes")
)

type impatience struct{}

// Impatient marks the reads of a caller that can do without a projection. Rather than wait for a long load, they fail with [ErrLoading].
func Impatient(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatience{}, true)
}

// queue identifies a group of loads that share a semaphore.
// A team's folds have their own, so that their mostly brief loads never wait behind the others.
type queue struct {
	teamID string
	folds  bool
}

// task is work in the background. err is set before done is closed.
type task struct {
	done chan struct{}
	err  error
}

// load is a reading of a book in the background.
type load struct {
	task
	// long is closed once the load is known to need more than LongLoad trades.
	long chan struct{}
}

func (l *load) isLong() bool {
	select {
	case <-l.long:
		return true
	default:
		return false
	}
}

// measure closes l.long if more than LongLoad trades follow the cursor. A fold's load is never marked long, so readers always wait for it.
func (v *view) measure(ctx context.Context, l *load, bookID string, after Cursor) error {
	if v.name != "" || l.isLong() {
		return nil
	}
	trades, err := v.stream.store.CountChanges(ctx, Query{BookID: bookID, After: after, Limit: LongLoad + 1})
	if trades > LongLoad {
		close(l.long)
	}
	return err
}

// startLoad hands the entry's state to a new load. The caller has borrowed and locked the entry.
func (v *view) startLoad(ctx context.Context, k key, book source, e *entry) (*load, error) {
	started := &load{task{done: make(chan struct{})}, make(chan struct{})}
	if err := v.measure(ctx, started, book.ID, e.state.cursor); err != nil {
		return nil, err
	}
	_, release := v.stream.cache.Borrow(k)
	from := e.take()
	e.loading = started
	go func() {
		defer close(started.done)
		defer release()
		loaded, err := v.load(started, k, book, from)
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.loading, started.err = nil, err; err == nil {
			v.put(k, e, loaded)
		}
	}()
	return started, nil
}

// load brings a state up to date if it can, or else the stored one, or else reads the whole book. No caller can cancel it.
func (v *view) load(l *load, k key, book source, from state) (loaded state, err error) {
	found, _ := v.stream.loadSlots.LoadOrStore(queue{k.teamID, v.name != ""}, make(chan struct{}, loadsAtOnce))
	slots := found.(chan struct{})
	slots <- struct{}{}
	defer func() {
		<-slots
		// A panic must fail the calls that wait, as one in a handler would, and not end the server.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("load a book: %v\n%s", cause, debug.Stack())
		}
	}()
	err = v.stream.transactor.Transact(v.stream.running, op.Access{TeamID: k.teamID, ReadOnly: true}, func(ctx context.Context) (err error) {
		if loaded, err = v.advance(ctx, book, from); errors.Is(err, ErrUnknownCursor) {
			if from, err = v.restore(ctx, k, book); err == nil {
				loaded, err = v.advance(ctx, book, from)
			}
		}
		if !errors.Is(err, ErrUnknownCursor) && !errors.Is(err, errGaveUp) {
			return err
		}
		if err := v.measure(ctx, l, book.ID, Cursor{}); err != nil {
			return err
		}
		loaded = state{projection: v.create(book.Book), marketsID: book.markets.ID()}
		return v.apply(ctx, book, &loaded, Query{})
	})
	return loaded, err
}

// advance applies the trades after a state's cursor. It fails with [ErrUnknownCursor] if there is nothing to build on.
func (v *view) advance(ctx context.Context, book source, s state) (state, error) {
	if s.cursor == (Cursor{}) {
		return s, ErrUnknownCursor
	}
	err := v.apply(ctx, book, &s, Query{After: s.cursor})
	if errors.Is(err, errGaveUp) && v.name != "" {
		err = v.apply(ctx, book, &s, Query{From: s.projection.(Fold).Rewind()})
	}
	return s, err
}

// apply hands over a query's trades as they arrive, so that they are never all in memory.
func (v *view) apply(ctx context.Context, book source, s *state, query Query) (err error) {
	applied := s.projection.Apply(func(yield func(ledger.Trade) bool) {
		if err == nil {
			s.cursor, err = v.changes(ctx, book, query, func(t ledger.Trade) bool {
				s.unsaved++
				return yield(t)
			})
		}
	})
	if err == nil && !applied {
		return errGaveUp
	}
	return err
}

// await waits for loads, or only until one proves long. It keeps the entries in the cache until ctx ends, or else
// the books of a call that needs more than the budget would evict each other for ever.
func (s *Stream) await(ctx context.Context, keys []key, loads []*load, impatient bool) error {
	for _, k := range keys {
		_, release := s.cache.Borrow(k)
		context.AfterFunc(ctx, release)
	}
	for _, running := range loads {
		var long chan struct{}
		if impatient {
			long = running.long
		}
		select {
		case <-ctx.Done():
			return errLeft
		case <-long:
			return nil
		case <-running.done:
			if running.err != nil {
				return running.err
			}
		}
	}
	return nil
}
