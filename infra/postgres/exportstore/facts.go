// Package exportstore reads what exports add to the events: names, conduct, and what a broker confirmed.
package exportstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/conductstore"
)

// Facts is an [export.Facts].
type Facts struct{ conductstore.Store }

// Names has those of the books, the tokens and perhaps the members. A member who was erased has none.
func (Facts) Names(ctx context.Context, members bool) (map[string]string, error) {
	return postgres.Names(postgres.Tx(ctx).Raw(`SELECT id, name FROM books UNION ALL SELECT id, name FROM tokens
		UNION ALL SELECT m.id, u.email FROM members m JOIN users u ON u.id = m.user_id WHERE m.team_id = current_team() AND ?`, members))
}

// Confirmation sums a period's live trades.
func (Facts) Confirmation(ctx context.Context, bookID string, from *time.Time, before time.Time) (c export.Confirmation, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT coalesce(sum(abs(pnl)), 0), coalesce(sum(abs(pnl)) FILTER (WHERE confirmed), 0), coalesce(sum(pnl) FILTER (WHERE confirmed), 0)
		FROM trades WHERE book_id = ? AND provenance = 'live' AND NOT voided AND NOT withheld AND closed_at >= coalesce(?::timestamptz, '-infinity') AND closed_at < ?`,
		bookID, from, before).Row().Scan(&c.Gross, &c.ConfirmedGross, &c.Confirmed)
	return c, err
}

// Withheld lists the trades whose gains wait for the book's feed, or did until they were voided.
func (Facts) Withheld(ctx context.Context, bookID string) ([]string, error) {
	return postgres.AllRows(postgres.OfBook(ctx, "trades", "id", bookID).Where("withheld").Order("id"), postgres.ScanID)
}
