package teamstore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Books stores a team's books.
type Books struct{}

type bookRow struct {
	ID             string
	Name           string
	Currency       string
	StartingEquity decimal.Decimal
	TimeZone       string
	DrawdownLimit  decimal.Decimal
	CreatedAt      time.Time
	Catalog        *instrument.Catalog `gorm:"serializer:json"`
	Witnessed      bool
	BarsID         string `gorm:"->"`
}

// barsID is read with the book, so that knowing whether the team's bars have changed takes no round trip.
const barsID = `(SELECT coalesce(sum(hashtextextended(s.id || s.bars_hash, 0))::text, '') FROM bar_series s) AS bars_id`

func (bookRow) TableName() string { return "books" }

func newBookRow(b op.Book) *bookRow {
	return &bookRow{
		ID: b.ID, Name: b.Name, Currency: b.Currency, StartingEquity: b.StartingEquity,
		TimeZone: b.Zone.String(), DrawdownLimit: b.DrawdownLimit, CreatedAt: b.CreatedAt, Catalog: b.Catalog, Witnessed: b.Witnessed,
	}
}

func (r bookRow) book() (op.Book, error) {
	zone, err := op.LoadZone(r.TimeZone)
	return op.Book{
		ID: r.ID, Name: r.Name, Currency: r.Currency, StartingEquity: r.StartingEquity,
		Zone: zone, DrawdownLimit: r.DrawdownLimit, CreatedAt: r.CreatedAt, Catalog: r.Catalog, Witnessed: r.Witnessed, BarsID: r.BarsID,
	}, err
}

// BookByName finds a book. Its lock blocks the book's other writers, but still lets rows that refer to the book be inserted.
func (Books) BookByName(ctx context.Context, name string, lock bool) (op.Book, error) {
	query := `SELECT id, name, currency, starting_equity, time_zone, drawdown_limit, created_at, catalog, witnessed, ` + barsID + ` FROM books WHERE name = $1`
	if lock {
		query += ` FOR NO KEY UPDATE`
	}
	row, err := postgres.Find(ctx, func(row postgres.Scanner) (r bookRow, err error) {
		err = row.Scan(&r.ID, &r.Name, &r.Currency, &r.StartingEquity, &r.TimeZone, &r.DrawdownLimit, &r.CreatedAt, &r.Catalog, &r.Witnessed, &r.BarsID)
		return r, err
	}, query, name)
	switch {
	case err != nil:
		return op.Book{}, err
	case row == nil:
		return op.Book{}, op.Errorf(op.NotFound, "this team has no book named %q", name)
	}
	return row.book()
}

// AllBooks lists the team's books, oldest first.
func (Books) AllBooks(ctx context.Context) ([]op.Book, error) {
	var rows []bookRow
	if err := postgres.Tx(ctx).Raw(`SELECT *, ` + barsID + ` FROM books ORDER BY id`).Scan(&rows).Error; err != nil {
		return nil, err
	}
	books := make([]op.Book, len(rows))
	for i, row := range rows {
		book, err := row.book()
		if err != nil {
			return nil, err
		}
		books[i] = book
	}
	return books, nil
}

// AddBook stores a new book.
func (Books) AddBook(ctx context.Context, book op.Book) error {
	return postgres.OrConflict(postgres.Tx(ctx).Create(newBookRow(book)).Error, "this team already has a book named %q", book.Name)
}

// SaveBook stores a book's changed settings.
func (Books) SaveBook(ctx context.Context, book op.Book) error {
	return postgres.Tx(ctx).Select("*").Updates(newBookRow(book)).Error
}
