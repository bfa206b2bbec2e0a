// Package desk reads across the other features, for the people who answer for
// a team: a decision's timeline, search, and the books side by side. It writes nothing.
package desk

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/lru"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// Kind is the sort of thing that an id names.
type Kind string

// The kinds. A timeline has the first five.
const (
	Decision Kind = "decision"
	Intent   Kind = "intent"
	Trade    Kind = "trade"
	Lesson   Kind = "lesson"
	Ban      Kind = "ban"
	Plan     Kind = "plan"
	Event    Kind = "event"
)

// Prover checks events against their neighbours and checkpoints.
type Prover interface {
	ProveEvent(ctx context.Context, call *op.Call, link audit.Link) (trail.EventProof, error)
	ProveTrade(ctx context.Context, call *op.Call, tradeID string) (trail.TradeVerdict, error)
}

// States gives a book's present state.
type States interface {
	State(ctx context.Context, book op.Book) (memory.State, error)
}

// Service runs the package's operations.
type Service struct {
	Links   LinkStore
	Index   SearchStore
	Memory  memory.Store
	States  States
	History audit.History
	Prover  Prover

	words *lru.Cache[string, *teamWords]
}

// Register attaches the operations.
func (s *Service) Register(runner *op.Runner) {
	s.words = newWordCache()
	op.Handle(runner, GetTimeline, s.timeline)
	op.Handle(runner, Search, s.search)
	op.Handle(runner, CompareBooks, s.compareBooks)
}

// TradeResult is how a trade came out.
type TradeResult struct {
	PnL        op.Decimal        `json:"pnl"`
	PnLR       *float64          `json:"pnl_r"`
	Currency   string            `json:"currency"`
	Provenance memory.Provenance `json:"provenance"`
	ClosedAt   time.Time         `json:"closed_at" doc:"As its author claims."`
	Voided     bool              `json:"voided"`
}
