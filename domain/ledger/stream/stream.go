// Package stream keeps projections of books, such as recall's index, in memory and up to date.
//
// Each write of a book's trades is a change, and the changes form a log in the order of their commits.
// A projection has a [Cursor] in that log. Every read asks the database, in one round trip, whether the cursor
// is still in the log and what was written after it. So a projection is never behind its caller, and one that
// holds what the database does not, as after a restore or a failover, is rebuilt before anyone reads it.
//
// A few trades are applied in the caller's transaction. More than that is a load, which runs in
// the background and in a transaction of its own, once for all the callers that wait for it.
//
// A projection that is a [Fold] is also stored, so that a load can start from it.
package stream

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/lru"
	"github.com/ballast-desk/ballast/domain/op"
)

// budget bounds the projections of all books together. The collector lets
// the heap grow to twice what is live, and the server should stay under 300 MB.
const budget = 128 << 20

// Projection is what one feature derives from a book's trades. The stream never uses one from two goroutines at once.
type Projection interface {
	// Apply takes in trades as they now stand, by closing time and then id. The first call brings all of the book's,
	// voided ones too, and later calls those written since. A trade that comes again is corrected or voided.
	// One that is withheld comes as if it were voided, and comes again once it counts.
	// A later call may give up and report false, and the projection is then built afresh. Ranging over trades again reads them again.
	Apply(trades iter.Seq[ledger.Trade]) bool
	// Bytes estimates the memory that is held.
	Bytes() int64
}

// Fields says what a projection needs of a trade beyond its id, symbol, direction, strategy,
// regime, closing time and whether it was amended. Its fees are never read.
type Fields uint8

const (
	// Figures are the provenance, P&L, R, size, excursion, ATR, confidence and times.
	// With them, a trade's symbol is its instrument's name, so that every spelling adds up as one.
	// A regime or an ATR that it does not state is then derived from the team's bars, where they allow.
	Figures Fields = 1 << iota
	// Texts are the market context, reflection and tags.
	Texts
	// Prices adds the exit price to the entry price, which Figures already has. It is valid only as Figures | Prices.
	Prices
)

// Cursor is a place in a book's log. The zero Cursor is before the first change.
type Cursor struct {
	// Revision counts the book's changes.
	Revision int64
	// ChangeID distinguishes this change from one with the same revision in another copy of the database, as after a restore.
	ChangeID int64
}

// Query asks for the trades of a book that were written after a cursor.
type Query struct {
	BookID string
	After  Cursor
	// From leaves out the trades that closed before it. It comes only with the zero cursor.
	From   time.Time
	Fields Fields
	// Limit is 0 for none. A result that reaches it may lack any of the trades.
	Limit int
}

// ErrUnknownCursor means that the log, as the open transaction sees it, does not hold the cursor.
var ErrUnknownCursor = errors.New("the cursor is not in the book's log of changes")

// Store reads the books of the open transaction's team.
type Store interface {
	// Changes visits the trades by closing time and then id, until visit returns false, and returns the cursor
	// that they lead to. Both come from one snapshot. It visits none if it fails with [ErrUnknownCursor].
	Changes(ctx context.Context, query Query, visit func(ledger.Trade) bool) (Cursor, error)
	// CountChanges counts the trades that Changes would visit, up to the query's limit.
	CountChanges(ctx context.Context, query Query) (int, error)
}

// Stream holds the projections of one server, within one budget of memory.
type Stream struct {
	transactor op.Transactor
	store      Store
	deriver    Deriver
	folds      FoldStore
	build      string
	cache      *lru.Cache[key, *entry]
	// loadSlots has a semaphore, as a channel, for each [queue].
	loadSlots sync.Map
	// running is the context of every load, and stop ends it.
	running context.Context
	stop    context.CancelFunc
}

// key names one projection of one book. It has the book's zone and catalog, since a projection may hold local days and instruments.
type key struct {
	view                            *view
	teamID, bookID, zone, catalogID string
}

// New returns a Stream that reads each book when a projection of it is first needed.
func New(transactor op.Transactor, store Store) *Stream {
	create := func() *entry { return &entry{} }
	size := func(e *entry) int64 { return e.bytes.Load() }
	running, stop := context.WithCancel(context.Background())
	return &Stream{transactor: transactor, store: store, cache: lru.New[key](budget, create, size), running: running, stop: stop}
}

// Stop ends the loads, whose connections would otherwise keep a server from stopping.
func (s *Stream) Stop() { s.stop() }

// Forget drops all that is held of a team.
func (s *Stream) Forget(teamID string) {
	s.cache.Drop(func(k key) bool { return k.teamID == teamID })
	s.loadSlots.Delete(queue{teamID, false})
	s.loadSlots.Delete(queue{teamID, true})
	if s.deriver != nil {
		s.deriver.Forget(teamID)
	}
}
