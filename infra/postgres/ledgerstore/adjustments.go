package ledgerstore

import (
	"context"
	"database/sql"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const adjustmentColumns = "occurred_at, id, kind, amount, reason, member_id, recorded_at, voided, void_reason, replaces, import_id"

func adjustmentFields(a *ledger.Adjustment) []any {
	return []any{&a.At, &a.ID, &a.Kind, &a.Amount, &a.Reason, &a.MemberID, &a.RecordedAt, &a.Voided, &a.VoidReason, &a.Replaces, &a.ImportID}
}

func scanAdjustment(rows *sql.Rows) (a ledger.Adjustment, err error) {
	err = rows.Scan(adjustmentFields(&a)...)
	return a, err
}

// InsertAdjustment stores a deposit, a withdrawal or a reset of the peak.
func (Store) InsertAdjustment(ctx context.Context, bookID string, a ledger.Adjustment) error {
	return postgres.Tx(ctx).Exec("INSERT INTO adjustments ("+adjustmentColumns+", book_id) VALUES ?", append(adjustmentFields(&a), bookID)).Error
}

// VoidAdjustment stores that an adjustment is voided, and why.
func (Store) VoidAdjustment(ctx context.Context, bookID string, a ledger.Adjustment) error {
	return postgres.Tx(ctx).Exec("UPDATE adjustments SET voided = true, void_reason = ? WHERE book_id = ? AND occurred_at = ? AND id = ?", a.VoidReason, bookID, a.At, a.ID).Error
}

// Adjustment finds an adjustment by its id, or is nil.
func (Store) Adjustment(ctx context.Context, bookID, id string) (*ledger.Adjustment, error) {
	return postgres.FirstRow(postgres.OfBook(ctx, "adjustments", adjustmentColumns, bookID).Where("id = ?", id), scanAdjustment)
}

// Adjustments returns all of a book's adjustments, the earliest first.
func (Store) Adjustments(ctx context.Context, bookID string) ([]ledger.Adjustment, error) {
	return postgres.AllRows(postgres.OfBook(ctx, "adjustments", adjustmentColumns, bookID).Order("occurred_at, id"), scanAdjustment)
}

// PageAdjustments returns a page of adjustments, the latest first.
func (Store) PageAdjustments(ctx context.Context, bookID string, before *ledger.Place, limit int) ([]ledger.Adjustment, error) {
	query := postgres.OfBook(ctx, "adjustments", adjustmentColumns, bookID)
	if before != nil {
		query = query.Where("(occurred_at, id) < (?, ?)", before.At, before.ID)
	}
	return postgres.AllRows(query.Order("occurred_at DESC, id DESC").Limit(limit), scanAdjustment)
}
