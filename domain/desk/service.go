// Package desk reads across the other features, for the people who answer for
// a team: a decision's timeline, search, exposure, and the books side by side. It writes nothing.
package desk

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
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
	StateFor(ctx context.Context, call *op.Call) (ledger.StateOutput, error)
}

// Positions reads a book's open positions.
type Positions interface {
	Open(ctx context.Context, book op.Book, provenance ledger.Provenance, name string) position.Pending[[]position.Position]
}

// Service runs the package's operations.
type Service struct {
	Links     LinkStore
	Index     SearchStore
	Ledger    ledger.Store
	States    States
	Positions Positions
	Holders   HolderStore
	History   audit.History
	Prover    Prover
	Stream    *stream.Stream

	words stream.View[*bookWords]
}

// Register attaches the operations.
func (s *Service) Register(runner *op.Runner) {
	s.words = stream.NewView(s.Stream, stream.Texts, newBookWords)
	op.Handle(runner, GetTimeline, s.timeline)
	op.Handle(runner, Search, s.search)
	op.Handle(runner, CompareBooks, s.compareBooks)
	op.Handle(runner, GetExposure, s.exposure)
}

// TradeResult is how a trade came out.
type TradeResult struct {
	PnL        op.Decimal        `json:"pnl"`
	PnLR       *float64          `json:"pnl_r"`
	Currency   string            `json:"currency"`
	Provenance ledger.Provenance `json:"provenance"`
	ClosedAt   time.Time         `json:"closed_at" doc:"As its author claims."`
	Voided     bool              `json:"voided"`
}
