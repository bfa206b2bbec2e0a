package position

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// AdoptHoldings opens positions that an earlier release kept elsewhere, and records no event. Each fill
// must be of another instrument, in which nothing is open. The caller holds the book's lock.
func (s *Service) AdoptHoldings(ctx context.Context, book op.Book, now time.Time, provenance ledger.Provenance, held []lots.Fill) error {
	call, set, e := &op.Call{Book: book, Now: now}, Set{book.ID, provenance}, &edit{}
	for _, fill := range held {
		e.added = append(e.added, newClaim(call, fill))
	}
	stored, err := s.standing(ctx, book, set, instrumentsOf(e.added))()
	if err != nil {
		return err
	}
	plan, err := s.plan(ctx, call, set, e, stored)
	if err != nil {
		return err
	}
	return s.Commit(ctx, plan)
}
