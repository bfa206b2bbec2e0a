package pause

import (
	"context"
	"log/slog"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Positions is the ledger that pairs the paper account's fills, within the open transaction.
type Positions interface {
	RecordWithin(ctx context.Context, call *op.Call, provenance ledger.Provenance, fills ...lots.Fill) (position.Recorded, error)
	Open(ctx context.Context, book op.Book, provenance ledger.Provenance, name string) position.Pending[[]position.Position]
	AdoptHoldings(ctx context.Context, book op.Book, now time.Time, provenance ledger.Provenance, held []lots.Fill) error
}

// Service runs the package's operations.
type Service struct {
	Store     Store
	Policies  risk.Policies
	Live      LiveBook
	Timers    Timers
	Positions Positions
	History   audit.History
	Logger    *slog.Logger
	// DemoCooldown, if set, replaces [risk.CooldownLength] for new cooldowns.
	DemoCooldown time.Duration
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, GetQuote, quote)
	op.Handle(r, Capture, s.capture)
	op.Handle(r, RunPreflight, s.runPreflight)
	op.Handle(r, StartCooldown, s.startCooldown)
	op.Handle(r, Confirm, s.confirm)
	op.Handle(r, Abandon, s.abandon)
	op.Handle(r, ReviewDecision, s.review)
	op.Handle(r, ListIntents, s.listIntents)
	op.Handle(r, GetIntent, s.getIntent)
	op.Handle(r, GetPaperAccount, s.getAccount)
	op.Handle(r, ListFills, s.listFills)
}

// IsEmpty reports whether the book may still change its currency: it has no fill, and no intent that could make one.
func (s *Service) IsEmpty(ctx context.Context, book op.Book, now time.Time) (bool, error) {
	open, err := s.Store.Intents(ctx, Filter{BookID: book.ID, Status: StatusOpen, Now: now, Limit: 1})
	if err != nil {
		return false, err
	}
	fills, err := s.Store.Fills(ctx, book.ID, nil, 1)
	return len(open)+len(fills) == 0, err
}
