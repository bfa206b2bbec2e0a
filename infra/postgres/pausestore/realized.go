package pausestore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// RealizedMarks returns the paper account's result before a time, and the best that it has had.
func (Store) RealizedMarks(ctx context.Context, bookID string, before time.Time) (then, best decimal.Decimal, err error) {
	err = postgres.Tx(ctx).Raw(`
		SELECT coalesce((SELECT realized_to_date FROM paper_fills WHERE book_id = ? AND filled_at < ? ORDER BY filled_at DESC, number DESC LIMIT 1), 0),
		       greatest((SELECT max(realized_to_date) FROM paper_fills WHERE book_id = ?), 0)`, bookID, before, bookID).Row().Scan(&then, &best)
	return then, best, err
}
