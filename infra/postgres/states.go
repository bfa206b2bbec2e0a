package postgres

import (
	"context"
	"database/sql"
	"time"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	stateColumns      = "last_at, last_id, entries, trades, equity, peak, confidence, consecutive_wins, consecutive_losses, " + holdColumns
	adjustmentColumns = "occurred_at, id, kind, amount, reason, member_id, recorded_at"
	stateOfBook       = "SELECT " + stateColumns + " FROM book_states WHERE book_id = $1"
)

func stateFields(s *memory.State) []any {
	return []any{
		&s.Last.At, &s.Last.ID, &s.Entries, &s.Trades, &s.Equity, &s.Peak, &s.Confidence, &s.ConsecutiveWins, &s.ConsecutiveLosses,
		&s.Holds.Winners, &s.Holds.Losers, &s.Holds.WinnerSeconds, &s.Holds.LoserSeconds,
	}
}

func scanState(row scanner) (s memory.State, err error) {
	err = row.Scan(stateFields(&s)...)
	return s, err
}

// State returns the book's saved state, or nil.
func (Memory) State(ctx context.Context, bookID string) (*memory.State, error) {
	return find(ctx, scanState, stateOfBook, bookID)
}

var (
	stateRow       = numbered(" (" + stateColumns + ", book_id) VALUES (" + marks(stateColumns) + ", ?)")
	insertSnapshot = "INSERT INTO state_snapshots" + stateRow
	upsertState    = "INSERT INTO book_states" + stateRow + " ON CONFLICT (book_id) DO UPDATE SET " + setExcluded(stateColumns)
)

// SaveState stores the book's state.
func (Memory) SaveState(ctx context.Context, bookID string, state memory.State) error {
	later(ctx, upsertState, append(stateFields(&state), bookID)...)
	return nil
}

// SnapshotBefore returns the latest snapshot from before the position, or nil.
func (Memory) SnapshotBefore(ctx context.Context, bookID string, p memory.Position) (*memory.State, error) {
	return find(ctx, scanState, "SELECT "+stateColumns+` FROM state_snapshots
		WHERE book_id = $1 AND (last_at, last_id) < ($2, $3) ORDER BY last_at DESC, last_id DESC LIMIT 1`, bookID, p.At, p.ID)
}

// ReplaceSnapshots drops the snapshots after the position, and adds these.
func (Memory) ReplaceSnapshots(ctx context.Context, bookID string, after memory.Position, snapshots []memory.State) error {
	later(ctx, "DELETE FROM state_snapshots WHERE book_id = $1 AND (last_at, last_id) > ($2, $3)", bookID, after.At, after.ID)
	for _, snapshot := range snapshots {
		later(ctx, insertSnapshot, append(stateFields(&snapshot), bookID)...)
	}
	return nil
}

// EachEntry streams a book's live trades and adjustments in order.
func (Memory) EachEntry(ctx context.Context, bookID string, after memory.Position, before *time.Time, visit func(memory.Entry)) error {
	query := tx(ctx).Raw(`
		(SELECT closed_at, id, '', pnl, entry_at, exit_at FROM trades
		 WHERE book_id = @book AND provenance = 'live' AND NOT voided
		   AND (closed_at, id) > (@at, @id) AND closed_at < coalesce(@before, timestamptz 'infinity'))
		UNION ALL
		(SELECT occurred_at, id, kind, amount, NULL, NULL FROM adjustments
		 WHERE book_id = @book AND (occurred_at, id) > (@at, @id) AND occurred_at < coalesce(@before, timestamptz 'infinity'))
		ORDER BY 1, 2`,
		sql.Named("book", bookID), sql.Named("at", after.At), sql.Named("id", after.ID), sql.Named("before", before))
	return eachRow(query, func(rows *sql.Rows) (e memory.Entry, err error) {
		var entry, exit *time.Time
		err = rows.Scan(&e.At, &e.ID, &e.Adjustment, &e.Amount, &entry, &exit)
		e.Hold = memory.HoldBetween(entry, exit)
		return e, err
	}, visit)
}

func adjustmentFields(a *memory.Adjustment) []any {
	return []any{&a.At, &a.ID, &a.Kind, &a.Amount, &a.Reason, &a.MemberID, &a.RecordedAt}
}

func scanAdjustment(rows *sql.Rows) (a memory.Adjustment, err error) {
	err = rows.Scan(adjustmentFields(&a)...)
	return a, err
}

// InsertAdjustment stores a deposit, a withdrawal or a reset of the peak.
func (Memory) InsertAdjustment(ctx context.Context, bookID string, a memory.Adjustment) error {
	return tx(ctx).Exec("INSERT INTO adjustments ("+adjustmentColumns+", book_id) VALUES ?", append(adjustmentFields(&a), bookID)).Error
}

// PageAdjustments returns a page of adjustments, the latest first.
func (Memory) PageAdjustments(ctx context.Context, bookID string, before *memory.Position, limit int) ([]memory.Adjustment, error) {
	query := ofBook(ctx, "adjustments", adjustmentColumns, bookID)
	if before != nil {
		query = query.Where("(occurred_at, id) < (?, ?)", before.At, before.ID)
	}
	return allRows(query.Order("occurred_at DESC, id DESC").Limit(limit), scanAdjustment)
}
