package postgres

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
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
}

func (bookRow) TableName() string { return "books" }

func newBookRow(b op.Book) *bookRow {
	return &bookRow{
		ID: b.ID, Name: b.Name, Currency: b.Currency, StartingEquity: b.StartingEquity,
		TimeZone: b.Zone.String(), DrawdownLimit: b.DrawdownLimit, CreatedAt: b.CreatedAt,
	}
}

func (r bookRow) book() (op.Book, error) {
	zone, err := loadZone(r.TimeZone)
	return op.Book{
		ID: r.ID, Name: r.Name, Currency: r.Currency, StartingEquity: r.StartingEquity,
		Zone: zone, DrawdownLimit: r.DrawdownLimit, CreatedAt: r.CreatedAt,
	}, err
}

// zones saves reading a zone's file on every call.
var zones sync.Map // name -> *time.Location

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("load a book's time zone: %w", err)
	}
	zones.Store(name, zone)
	return zone, nil
}

// BookByName finds a book. Its lock holds off other writers, but not rows that only refer to the book.
func (Books) BookByName(ctx context.Context, name string, lock bool) (op.Book, error) {
	query := `SELECT id, name, currency, starting_equity, time_zone, drawdown_limit, created_at FROM books WHERE name = $1`
	if lock {
		query += ` FOR NO KEY UPDATE`
	}
	row, err := find(ctx, func(row scanner) (r bookRow, err error) {
		err = row.Scan(&r.ID, &r.Name, &r.Currency, &r.StartingEquity, &r.TimeZone, &r.DrawdownLimit, &r.CreatedAt)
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
	if err := tx(ctx).Order("id").Find(&rows).Error; err != nil {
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
	return orConflict(tx(ctx).Create(newBookRow(book)).Error, "this team already has a book named %q", book.Name)
}

// SaveBook stores a book's changed settings.
func (Books) SaveBook(ctx context.Context, book op.Book) error {
	return tx(ctx).Select("*").Updates(newBookRow(book)).Error
}
