package stream

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// fewTrades is the most trades that are applied in the caller's transaction. Reading that many takes about as long as starting a load.
	fewTrades = 100
	// entryBytes estimates an entry with its key and its place in the cache.
	entryBytes = 600
)

// View gives one kind of projection of any book.
type View[P Projection] struct{ *view }

type view struct {
	stream *Stream
	fields Fields
	create func(op.Book) Projection
	// name is empty unless the projection is a [Fold].
	name string
}

// NewView adds a kind of projection to the stream. create returns an empty one, and may depend on no setting of the book but its zone and its catalog.
func NewView[P Projection](stream *Stream, fields Fields, create func(op.Book) P) View[P] {
	return View[P]{&view{stream: stream, fields: fields, create: func(book op.Book) Projection { return create(book) }}}
}

// Read calls read with the projection of the call's book, as the open transaction sees it. The projection is locked
// meanwhile, and must not be kept. If it needs a load, Read fails with [op.NotReady], which the handler must return.
// Read before writing trades: a projection that has seen uncommitted ones is rebuilt if anyone else reads it before the commit.
func (v View[P]) Read(ctx context.Context, call *op.Call, read func(P)) error {
	return v.ReadEach(ctx, call, []op.Book{call.Book}, func(_ int, projection P) { read(projection) })
}

// ReadEach is [View.Read] for several of the team's books in turn. read is given each one's index.
func (v View[P]) ReadEach(ctx context.Context, call *op.Call, books []op.Book, read func(int, P)) error {
	keys := make([]key, len(books))
	var loads []*load
	for i, book := range books {
		keys[i] = v.key(call.Actor.TeamID, book)
		markets, err := v.Markets(ctx, call, book)
		if err != nil {
			return err
		}
		running, err := v.read(ctx, keys[i], source{book, markets}, func(projection Projection) { read(i, projection.(P)) })
		if err != nil {
			return err
		}
		if running != nil {
			loads = append(loads, running)
		}
	}
	if len(loads) == 0 {
		return nil
	}
	impatient := ctx.Value(impatience{}) != nil
	if impatient && slices.ContainsFunc(loads, (*load).isLong) {
		return ErrLoading
	}
	return &op.NotReady{Wait: func(ctx context.Context) error { return v.stream.await(ctx, keys, loads, impatient) }}
}

func (v *view) key(teamID string, book op.Book) key {
	k := key{view: v, teamID: teamID, bookID: book.ID, zone: book.Zone.String()}
	if book.Catalog != nil {
		k.catalogID = book.Catalog.ID
	}
	return k
}

// entry is one projection of one book in the cache.
type entry struct {
	mu sync.Mutex
	// While a load runs it owns the state, and the entry has none.
	state   state
	loading *load
	// saving is the latest storing of the projection, or nil.
	saving *task
	bytes  atomic.Int64
}

// state is a projection with the cursor that it has reached. With the zero cursor there is nothing to build on.
type state struct {
	projection Projection
	cursor     Cursor
	// marketsID names what the trades' derived values came from.
	marketsID uint64
	// unsaved counts the trades that have been read since the projection was stored or restored.
	unsaved int
}

// source is a book, with what its team's bars say.
type source struct {
	op.Book
	markets Markets
}

// take leaves the entry empty, so that a state which fails half way through a change is never read.
func (e *entry) take() (taken state) {
	taken, e.state = e.state, state{}
	return taken
}

func (v *view) put(k key, e *entry, s state) {
	e.state = s
	bytes := s.projection.Bytes()
	if e.bytes.Store(entryBytes + bytes); s.unsaved >= max(WorthStoring, int(bytes/storedPerTrade)) {
		v.save(k, e)
	}
}

// base is the projection to which the trades after the state's cursor are applied.
func (v *view) base(s state, book op.Book) Projection {
	if s.cursor == (Cursor{}) {
		return v.create(book)
	}
	return s.projection
}

// changes visits a query's trades in a book, with the fields that the view needs.
func (v *view) changes(ctx context.Context, book source, query Query, visit func(ledger.Trade) bool) (Cursor, error) {
	query.BookID, query.Fields = book.ID, v.fields
	return v.stream.store.Changes(ctx, query, func(t ledger.Trade) bool {
		if v.fields&Figures != 0 {
			t.Symbol = book.Instrument(t.Symbol).Name
			book.markets.OfTrade(t).Fill(&t.Regime, &t.ATRD1)
		}
		t.Voided = t.Voided || t.Withheld
		return visit(t)
	})
}

// read either brings the projection up to date and calls body with it, or returns the load to wait for.
func (v *view) read(ctx context.Context, k key, book source, body func(Projection)) (*load, error) {
	e, release := v.stream.cache.Borrow(k)
	defer release()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loading != nil {
		return e.loading, nil
	}
	if e.state.marketsID != book.markets.ID() {
		e.take()
	}

	var trades []ledger.Trade
	cursor, err := v.changes(ctx, book, Query{After: e.state.cursor, Limit: fewTrades + 1}, func(t ledger.Trade) bool {
		trades = append(trades, t)
		return true
	})
	// An unknown cursor may simply be newer than the caller's snapshot. A load takes a fresh snapshot, and so can tell.
	if errors.Is(err, ErrUnknownCursor) || len(trades) > fewTrades {
		return v.startLoad(ctx, k, book, e)
	}
	if err != nil {
		return nil, err
	}
	from := e.take()
	to := state{v.base(from, book.Book), cursor, book.markets.ID(), from.unsaved + len(trades)}
	if !to.projection.Apply(slices.Values(trades)) {
		if v.name != "" {
			e.state = to // the load rewinds it
		}
		return v.startLoad(ctx, k, book, e)
	}
	v.put(k, e, to)
	body(to.projection)
	return nil, nil
}
