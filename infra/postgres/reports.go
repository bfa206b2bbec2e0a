package postgres

import (
	"context"
	"database/sql"

	"github.com/ballast-desk/ballast/domain/memory"
)

// Reports reads what the reports keep of a book. It is a report.Store.
type Reports struct{}

const reportedColumns = "id, symbol, direction, strategy, provenance, regime, pnl, pnl_r, lot_size, max_adverse_excursion, confidence, " +
	"stated_at, entry_at, exit_at, recorded_at, voided, revision"

func scanReported(rows *sql.Rows) (t memory.Trade, err error) {
	err = rows.Scan(&t.ID, &t.Symbol, &t.Direction, &t.Strategy, &t.Provenance, &t.Regime, &t.PnL, &t.PnLR, &t.LotSize, &t.MaxAdverseExcursion, &t.Confidence,
		&t.Timestamp, &t.EntryAt, &t.ExitAt, &t.RecordedAt, &t.Voided, &t.Revision)
	return t, err
}

// EachWritten streams the trades that were written after a revision. Asking for an order keeps a cached plan on the index.
func (Reports) EachWritten(ctx context.Context, bookID string, revision int64, visit func(memory.Trade)) error {
	return eachRow(ofBook(ctx, "trades", reportedColumns, bookID).Where("revision > ?", revision).Order("revision"), scanReported, visit)
}

// TradesByID returns the trades that exist.
func (Reports) TradesByID(ctx context.Context, bookID string, ids ...string) ([]memory.Trade, error) {
	return Memory{}.TradesByID(ctx, bookID, ids...)
}

// Adjustments returns all of a book's adjustments, the earliest first.
func (Reports) Adjustments(ctx context.Context, bookID string) ([]memory.Adjustment, error) {
	return allRows(ofBook(ctx, "adjustments", adjustmentColumns, bookID).Order("occurred_at, id"), scanAdjustment)
}
