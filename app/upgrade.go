package app

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// rebuildOutdatedBooks recomputes the figures that an earlier release derived by other rules, which a migration cannot do in SQL.
// Each book is rebuilt under its lock, so replicas may start together, and one that is stopped half way loses nothing.
func (r *Replica) rebuildOutdatedBooks(ctx context.Context) error {
	outdated, err := r.DB.OutdatedBooks(ctx)
	if err != nil {
		return fmt.Errorf("find the books to rebuild: %w", err)
	}
	if len(outdated) > 0 {
		r.Logger.InfoContext(ctx, "rebuilding the figures of books from an earlier release", "books", len(outdated))
	}
	for _, each := range outdated {
		err := r.DB.Transact(ctx, op.Access{TeamID: each.TeamID}, func(ctx context.Context) error {
			book, err := teamstore.Books{}.BookByName(ctx, each.Name, true)
			if err != nil {
				return err
			}
			if err := r.positions.Adopt(ctx, book, r.Clock.Now()); err != nil {
				return err
			}
			if err := r.pauses.AdoptPositions(ctx, book, r.Clock.Now()); err != nil {
				return err
			}
			return r.ledger.Rebuild(ctx, book)
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// One team's damaged row must not keep every other team from being served.
		if err != nil {
			r.Logger.ErrorContext(ctx, "a book's figures could not be rebuilt, and will be tried again at the next start", "team_id", each.TeamID, "book", each.Name, "error", err)
		}
	}
	if len(outdated) == 0 {
		return nil
	}
	if err := r.storeFolds(ctx); err != nil {
		r.Logger.ErrorContext(ctx, "the checks' records were not all stored", "cause", err)
	}
	return ctx.Err()
}
