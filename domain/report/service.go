// Package report turns a book's trades into what a desk reviews: the equity
// curve, the calendar, strategies, behaviour, and a replay of the gate.
//
// Each report is a pass over a [journal], the book's trades held in memory, so
// none reads them all from the store. docs/reference/memory.md gives the methods.
package report

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// Store reads the books of the open transaction's team.
type Store interface {
	// TradesByID returns whole trades, in any order.
	TradesByID(ctx context.Context, bookID string, ids ...string) ([]ledger.Trade, error)
	// Adjustments returns all of the book's, in order.
	Adjustments(ctx context.Context, bookID string) ([]ledger.Adjustment, error)
}

// Service runs the reports.
type Service struct {
	store    Store
	journals stream.View[*projection]
}

// NewService returns a Service that reads each book on its first report.
func NewService(store Store, changes *stream.Stream) *Service {
	return &Service{store: store, journals: stream.NewView(changes, stream.Figures, newProjection)}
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

// journal returns the call's book, as of the call's snapshot.
func (s *Service) journal(ctx context.Context, call *op.Call) (j journal, err error) {
	if err := s.journals.Read(ctx, call, func(p *projection) { j = p.journal }); err != nil {
		return journal{}, err
	}
	adjustments, err := s.store.Adjustments(ctx, call.Book.ID)
	j.adjustments = slices.DeleteFunc(adjustments, func(a ledger.Adjustment) bool { return a.Voided })
	return j, err
}
