package auditstore

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

var _ trail.Store = Chain{}

// EachHash streams the stored data_hash of the events from first to last.
func (Chain) EachHash(ctx context.Context, first, last int64, visit func(seq int64, dataHash string) error) error {
	rows, err := postgres.Tx(ctx).Raw(`SELECT seq, data_hash FROM events WHERE seq BETWEEN ? AND ? ORDER BY seq`, first, last).Rows()
	if err != nil {
		return fmt.Errorf("read hashes from %d: %w", first, err)
	}
	defer rows.Close()
	for rows.Next() {
		var seq int64
		var hash string
		if err := rows.Scan(&seq, &hash); err != nil {
			return err
		}
		if err := visit(seq, hash); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Link returns one event, or nil.
func (Chain) Link(ctx context.Context, seq int64) (*audit.Link, error) {
	return postgres.FirstRow(postgres.Tx(ctx).Table("events").Select(linkColumns).Where("seq = ?", seq), scanLink)
}

// PageLinks returns up to limit matches, the latest first.
func (Chain) PageLinks(ctx context.Context, filter trail.EventFilter, limit int) ([]audit.Link, error) {
	query := postgres.Tx(ctx).Table("events")
	if filter.SubjectID != "" {
		// OFFSET 0 stops the planner from scanning the whole chain in order of seq.
		query = postgres.Tx(ctx).Table("(SELECT * FROM events WHERE subject_id = ? OFFSET 0) about", filter.SubjectID)
	}
	query = query.Select(linkColumns).Where("seq BETWEEN ? AND ?", filter.FirstSeq, filter.LastSeq)
	if filter.BookID != "" {
		query = query.Where("book_id = ?", filter.BookID)
	}
	if filter.Type != "" {
		query = query.Where("starts_with(type || '.', ?)", filter.Type+".")
	}
	return postgres.AllRows(query.Order("seq DESC").Limit(limit), scanLink)
}

// DayBefore is the last day before this one with an event or a checkpoint, or "".
func (Chain) DayBefore(ctx context.Context, day audit.Day) (before audit.Day, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT coalesce(to_char(greatest(
		(SELECT chained_at AT TIME ZONE 'UTC' FROM events WHERE chained_at < ? ORDER BY chained_at DESC LIMIT 1)::date,
		(SELECT max(day) FROM checkpoints WHERE day < ?::date)), 'YYYY-MM-DD'), '')`, day.Start(), string(day)).Row().Scan(&before)
	return before, err
}

// DayAfterSeq is the day of the first stored event after this one, or "".
func (Chain) DayAfterSeq(ctx context.Context, seq int64) (day audit.Day, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT coalesce(
		(SELECT to_char(chained_at AT TIME ZONE 'UTC', 'YYYY-MM-DD') FROM events WHERE seq > ? ORDER BY seq LIMIT 1), '')`, seq).Row().Scan(&day)
	return day, err
}

// UnvouchedTrade finds a trade that no event is about, or returns nil.
func (Chain) UnvouchedTrade(ctx context.Context) (*trail.TradeKey, error) {
	// A set difference costs one pass over each table, even when the planner knows nothing of them.
	query := postgres.Tx(ctx).Table(`(SELECT book_id, id FROM trades
		EXCEPT SELECT book_id, subject_id FROM events WHERE starts_with(type, 'trade.')
		EXCEPT SELECT e.book_id, filed.trade_id FROM events e,
			LATERAL (SELECT * FROM batch_pages WHERE batch_id = e.subject_id AND book_id = e.book_id AND page >= 0 OFFSET 0) p,
			LATERAL (SELECT trade_id FROM ` + filedOnPage + ` OFFSET 0) filed
		WHERE e.type IN ('trades.imported', 'trades.added', 'fills.recorded')) unvouched`).Select("book_id, id").Order("book_id, id")
	return postgres.FirstRow(query, func(rows *sql.Rows) (key trail.TradeKey, err error) {
		err = rows.Scan(&key.BookID, &key.TradeID)
		return key, err
	})
}

// PageCandidates returns the positions of up to limit trades whose record may match, the latest first.
func (Chain) PageCandidates(ctx context.Context, bookID string, filter trail.RecordFilter, before *ledger.Place, limit int) ([]ledger.Place, error) {
	query := postgres.OfBook(ctx, "trades", "closed_at, id", bookID)
	if filter.Strategy != "" {
		// This column's collation ignores case only in ASCII, so any name with other characters must stay a candidate.
		query = query.Where(`(corrected OR lower(strategy) = lower(? COLLATE "C") OR octet_length(strategy) > length(strategy))`, filter.Strategy)
	}
	if filter.Start != nil {
		query = query.Where("(corrected OR coalesce(stated_at, closed_at) >= ?)", filter.Start)
	}
	if filter.End != nil {
		query = query.Where("(corrected OR coalesce(stated_at, closed_at) < ?)", filter.End)
	}
	if before != nil {
		query = query.Where("(closed_at, id) < (?, ?)", before.At, before.ID)
	}
	return postgres.AllRows(query.Order("closed_at DESC, id DESC").Limit(limit), func(rows *sql.Rows) (p ledger.Place, err error) {
		err = rows.Scan(&p.At, &p.ID)
		return p, err
	})
}
