// Package report turns a book's trades into what a desk reviews: the equity
// curve, the calendar, strategies, behaviour, and a replay of the gate.
//
// Each report is a pass over a [journal], the book's trades held in memory, so
// none reads them all from the store. docs/reports.md gives the methods.
package report

import (
	"context"
	"sync"

	"github.com/ballast-desk/ballast/domain/lru"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// cacheBudget holds about 200,000 trades, of all books together.
const cacheBudget = 32 << 20

// Store reads the books of the open transaction's team.
type Store interface {
	// EachWritten visits the trades that were written after a revision, voided ones too.
	// It leaves out their prices and texts.
	EachWritten(ctx context.Context, bookID string, revision int64, visit func(memory.Trade)) error
	// TradesByID returns whole trades, in any order.
	TradesByID(ctx context.Context, bookID string, ids ...string) ([]memory.Trade, error)
	// Adjustments returns all of the book's, in order.
	Adjustments(ctx context.Context, bookID string) ([]memory.Adjustment, error)
}

// Service runs the reports.
type Service struct {
	store    Store
	journals *lru.Cache[bookKey, *cached]
}

// bookKey has the zone, since a journal holds local days.
type bookKey struct{ teamID, bookID, zone string }

type cached struct {
	mu      sync.Mutex
	journal journal
}

// NewService returns a Service that reads each book on its first report.
func NewService(store Store) *Service {
	create := func() *cached { return &cached{} }
	size := func(c *cached) int64 { return c.journal.bytes() }
	return &Service{store: store, journals: lru.New[bookKey](cacheBudget, create, size)}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, GetEquityCurve, s.equityCurve)
	op.Handle(runner, GetCalendar, s.calendar)
	op.Handle(runner, GetStrategies, s.strategies)
	op.Handle(runner, GetBehavior, s.behavior)
	op.Handle(runner, ReplayGate, s.replay)
	op.Handle(runner, ListTrades, s.listTrades)
}

// journal returns the call's book, as of the call's snapshot or a later one.
func (s *Service) journal(ctx context.Context, call *op.Call) (journal, error) {
	entry, done := s.journals.Borrow(bookKey{call.Actor.TeamID, call.Book.ID, call.Book.Zone.String()})
	entry.mu.Lock()
	defer entry.mu.Unlock()
	defer done()
	current, err := entry.journal.caughtUp(ctx, s.store, call.Book)
	if err == nil {
		entry.journal = current
	}
	return current, err
}
