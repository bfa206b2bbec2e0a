package postgres

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/op"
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
		Realized: r.Realized, RealizedToDate: r.RealizedToDate, Overridden: r.Overridden,
		ConfirmedBy: r.ConfirmedBy, MemberID: r.MemberID, TradeID: r.TradeID, FilledAt: r.FilledAt,
	}
}

type paperPositionRow struct {
	BookID     string
	Symbol     string
	Quantity   decimal.Decimal
	Cost       decimal.Decimal
	StopLoss   *decimal.Decimal
	Entered    decimal.Decimal
	EntryValue decimal.Decimal
	ExitValue  decimal.Decimal
	Risk       *decimal.Decimal
	IntentID   string
	Strategy   string
	Reasoning  string
	OpenedAt   time.Time
}

func (paperPositionRow) TableName() string { return "paper_positions" }

func (r paperPositionRow) position() paper.Position {
	return paper.Position{
		Symbol: r.Symbol, Quantity: r.Quantity, Cost: r.Cost, Stop: r.StopLoss, Entered: r.Entered, EntryValue: r.EntryValue, ExitValue: r.ExitValue, Risk: r.Risk,
		Origin: paper.Origin{IntentID: r.IntentID, Strategy: r.Strategy, Reasoning: r.Reasoning, At: r.OpenedAt},
	}
}

// AddFill stores a fill, and replaces its symbol's position.
func (Pause) AddFill(ctx context.Context, bookID string, f pause.Fill, p paper.Position) error {
	err := tx(ctx).Create(&paperFillRow{
		BookID: bookID, Number: f.Number, ID: f.ID, IntentID: f.IntentID, Symbol: f.Symbol, Side: f.Side, Quantity: f.Quantity, Price: f.Price, Currency: f.Currency,
		Realized: f.Realized, RealizedToDate: f.RealizedToDate, Overridden: append([]string{}, f.Overridden...),
		ConfirmedBy: f.ConfirmedBy, MemberID: f.MemberID, TradeID: f.TradeID, FilledAt: f.FilledAt,
	}).Error
	if err != nil {
		return err
	}
	err = tx(ctx).Where("book_id = ? AND symbol = ?", bookID, f.Symbol).Delete(&paperPositionRow{}).Error
	if err != nil || p.Quantity.IsZero() {
		return err
	}
	return tx(ctx).Create(&paperPositionRow{
		BookID: bookID, Symbol: p.Symbol, Quantity: p.Quantity, Cost: p.Cost, StopLoss: p.Stop, Entered: p.Entered, EntryValue: p.EntryValue, ExitValue: p.ExitValue, Risk: p.Risk,
		IntentID: p.Origin.IntentID, Strategy: p.Origin.Strategy, Reasoning: p.Origin.Reasoning, OpenedAt: p.Origin.At,
	}).Error
}

// Fills lists a book's fills, newest first.
func (Pause) Fills(ctx context.Context, bookID string, before *int, limit int) ([]pause.Fill, error) {
	var rows []paperFillRow
	err := tx(ctx).Where("book_id = ?", bookID).Scopes(countingDown("number", before, limit)).Find(&rows).Error
	return convert(rows, paperFillRow.fill), err
}

// FillOf finds an intent's fill.
func (Pause) FillOf(ctx context.Context, bookID, intentID string) (pause.Fill, error) {
	var row paperFillRow
	err := tx(ctx).Where("book_id = ? AND intent_id = ?", bookID, intentID).Take(&row).Error
	return row.fill(), orNotFound(err, "the intent %q has no fill", intentID)
}

// CountFills counts a book's fills at or after a time.
func (Pause) CountFills(ctx context.Context, bookID string, since time.Time) (int, error) {
	var count int64
	err := tx(ctx).Model(&paperFillRow{}).Where("book_id = ? AND filled_at >= ?", bookID, since).Count(&count).Error
	return int(count), err
}

// Positions lists a book's open positions, by symbol.
func (Pause) Positions(ctx context.Context, bookID string) ([]paper.Position, error) {
	var rows []paperPositionRow
	err := tx(ctx).Where("book_id = ?", bookID).Order("symbol").Find(&rows).Error
	return convert(rows, paperPositionRow.position), err
}
