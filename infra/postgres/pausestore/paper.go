package pausestore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type paperFillRow struct {
	BookID         string
	Number         int
	ID             string
	IntentID       string
	Symbol         string
	Side           paper.Side
	Quantity       decimal.Decimal
	Price          decimal.Decimal
	Currency       string
	Realized       *decimal.Decimal
	RealizedToDate decimal.Decimal
	SpentToDate    decimal.Decimal
	Reduces        string
	Leaves         string
	Overridden     []string `gorm:"serializer:json"`
	ConfirmedBy    op.ActorKind
	MemberID       string
	TradeID        string
	FilledAt       time.Time
}

func (paperFillRow) TableName() string { return "paper_fills" }

func (r paperFillRow) fill() pause.Fill {
	return pause.Fill{
		Number: r.Number, ID: r.ID, IntentID: r.IntentID, Symbol: r.Symbol, Side: r.Side, Quantity: r.Quantity, Price: r.Price, Currency: r.Currency,
		Realized: r.Realized, RealizedToDate: r.RealizedToDate, SpentToDate: r.SpentToDate, Reduces: r.Reduces, Leaves: r.Leaves, Overridden: r.Overridden,
		ConfirmedBy: r.ConfirmedBy, MemberID: r.MemberID, TradeID: r.TradeID, FilledAt: r.FilledAt,
	}
}

// AddFill stores a fill.
func (Store) AddFill(ctx context.Context, bookID string, f pause.Fill) error {
	return postgres.Tx(ctx).Create(&paperFillRow{
		BookID: bookID, Number: f.Number, ID: f.ID, IntentID: f.IntentID, Symbol: f.Symbol, Side: f.Side, Quantity: f.Quantity, Price: f.Price, Currency: f.Currency,
		Realized: f.Realized, RealizedToDate: f.RealizedToDate, SpentToDate: f.SpentToDate, Overridden: append([]string{}, f.Overridden...), Reduces: f.Reduces, Leaves: f.Leaves,
		ConfirmedBy: f.ConfirmedBy, MemberID: f.MemberID, TradeID: f.TradeID, FilledAt: f.FilledAt,
	}).Error
}

// Fills lists a book's fills, newest first.
func (Store) Fills(ctx context.Context, bookID string, before *int, limit int) ([]pause.Fill, error) {
	var rows []paperFillRow
	err := postgres.Tx(ctx).Where("book_id = ?", bookID).Scopes(postgres.NewestFirst("number", before, limit)).Find(&rows).Error
	return postgres.Convert(rows, paperFillRow.fill), err
}

// FillOf finds an intent's fill.
func (Store) FillOf(ctx context.Context, bookID, intentID string) (pause.Fill, error) {
	var row paperFillRow
	err := postgres.Tx(ctx).Where("book_id = ? AND intent_id = ?", bookID, intentID).Take(&row).Error
	return row.fill(), postgres.OrNotFound(err, "the intent %q has no fill", intentID)
}

// CountFills counts a book's fills at or after a time.
func (Store) CountFills(ctx context.Context, bookID string, since time.Time) (int, error) {
	var count int64
	err := postgres.Tx(ctx).Model(&paperFillRow{}).Where("book_id = ? AND filled_at >= ?", bookID, since).Count(&count).Error
	return int(count), err
}

// TakeReleasedPositions empties the book's part of paper_positions.
func (Store) TakeReleasedPositions(ctx context.Context, bookID string) (released []pause.ReleasedPosition, err error) {
	err = postgres.Tx(ctx).Raw(`
		WITH taken AS (DELETE FROM paper_positions WHERE book_id = ? RETURNING *)
		SELECT f.id AS fill_id, intent_id, p.symbol, p.strategy, p.reasoning, p.quantity, p.cost, p.stop_loss, p.opened_at
		FROM taken p JOIN paper_fills f USING (book_id, intent_id) ORDER BY f.number`, bookID).Scan(&released).Error
	return released, err
}
