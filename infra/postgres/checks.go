package postgres

import (
	"context"
	"database/sql"

	"github.com/ballast-desk/ballast/domain/memory"
)

// Checks reads the part of each trade that a verdict depends on. It is a gate.Store.
type Checks struct{}

const checkedColumns = "id, symbol, direction, strategy, provenance, regime, pnl, pnl_r, lot_size, stated_at, entry_at, exit_at, recorded_at, corrected, voided, revision"

func scanChecked(rows *sql.Rows) (t memory.Trade, err error) {
	err = rows.Scan(&t.ID, &t.Symbol, &t.Direction, &t.Strategy, &t.Provenance, &t.Regime, &t.PnL, &t.PnLR, &t.LotSize,
		&t.Timestamp, &t.EntryAt, &t.ExitAt, &t.RecordedAt, &t.Corrected, &t.Voided, &t.Revision)
	return t, err
}

// EachResult streams a book's trades in closing order.
func (Checks) EachResult(ctx context.Context, bookID string, visit func(memory.Trade)) error {
	return eachRow(ofBook(ctx, "trades", checkedColumns, bookID).Order("closed_at, id"), scanChecked, visit)
}

// ResultsAfter returns the trades that were written after a revision.
func (Checks) ResultsAfter(ctx context.Context, bookID string, revision int64, limit int) ([]memory.Trade, error) {
	return allRows(ofBook(ctx, "trades", checkedColumns, bookID).Where("revision > ?", revision).Order("revision").Limit(limit), scanChecked)
}
