// Package importstore stores imports, and the files that await one.
package importstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store holds imports and what they add. It is an [intake.Store].
type Store struct{}

type importRow struct {
	ID, BookID, MemberID string
	CreatedAt            time.Time
	Filename             string
	FileSHA256           string `gorm:"column:file_sha256"`
	Format               string
	Provenance           ledger.Provenance

	Confirmed            bool
	PeriodFrom, PeriodTo *time.Time

	Trades, Duplicates, Matched, Fills, Plans int
	NetPnL                                    decimal.Decimal `gorm:"column:net_pnl"`
	Reconciled, Overlapping                   bool

	CashFrom, CashTo *time.Time
	Opening          *decimal.Decimal
	SharedCash       []string `gorm:"serializer:json"`

	VoidedAt   *time.Time
	VoidReason string
	ReplacedBy string
}

func (importRow) TableName() string { return "imports" }

// LockImports holds off the book's other imports until the commit.
func (Store) LockImports(ctx context.Context, bookID string) error {
	return postgres.LockName(ctx, "imports/"+bookID)
}

// AddImport stores a new import.
func (Store) AddImport(ctx context.Context, added intake.Import) error {
	return postgres.Tx(ctx).Create(new(importRow(added))).Error
}

// ImportByID finds one of a book's imports.
func (Store) ImportByID(ctx context.Context, bookID, id string) (intake.Import, error) {
	var row importRow
	err := postgres.Tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&row).Error
	return intake.Import(row), postgres.OrNotFound(err, "this book has no import %q", id)
}

// PageImports lists a book's imports, newest first.
func (Store) PageImports(ctx context.Context, bookID string, before *string, limit int) ([]intake.Import, error) {
	return importsOf(postgres.Tx(ctx).Where("book_id = ?", bookID).Scopes(postgres.NewestFirst("id", before, limit)))
}

// CountOverlappingAfter counts the later imports that may have shared rows with one.
func (Store) CountOverlappingAfter(ctx context.Context, earlier intake.Import) (count int, err error) {
	err = postgres.OfBook(ctx, "imports", "count(*)", earlier.BookID).
		Where("id > ? AND provenance = ? AND overlapping AND voided_at IS NULL AND replaced_by = ''", earlier.ID, earlier.Provenance).Row().Scan(&count)
	return count, err
}

// ImportsWithCash lists the standing imports that recorded cash, by their periods.
func (Store) ImportsWithCash(ctx context.Context, bookID string) ([]intake.Import, error) {
	return importsOf(standing(ctx, bookID).Where("cash_from IS NOT NULL").Order("cash_from, cash_to DESC, id"))
}

// ImportsOfFile lists the imports that have the rows of the same file, newest first.
func (Store) ImportsOfFile(ctx context.Context, like intake.Import) ([]intake.Import, error) {
	return importsOf(standing(ctx, like.BookID).Where("file_sha256 = ? AND replaced_by = ''", like.FileSHA256).Order("id DESC"))
}

// Statements lists the imports that confirm a period.
func (Store) Statements(ctx context.Context, bookID string) ([]intake.Import, error) {
	return importsOf(standing(ctx, bookID).
		Where("confirmed AND period_from IS NOT NULL AND replaced_by = '' AND provenance IN ('live', 'paper')").Order("provenance, period_from"))
}

func standing(ctx context.Context, bookID string) *gorm.DB {
	return postgres.Tx(ctx).Where("book_id = ? AND voided_at IS NULL", bookID)
}

func importsOf(query *gorm.DB) ([]intake.Import, error) {
	var rows []importRow
	err := query.Find(&rows).Error
	return postgres.Convert(rows, func(row importRow) intake.Import { return intake.Import(row) }), err
}

// SaveFate stores that an import was voided or replaced.
func (Store) SaveFate(ctx context.Context, ended intake.Import) error {
	return postgres.Tx(ctx).Select("voided_at", "void_reason", "replaced_by").Updates(new(importRow(ended))).Error
}

// held reads rows of a key and an id.
func held(query *gorm.DB) (intake.Held, error) {
	found := intake.Held{}
	return found, postgres.EachRow(query, func(rows *sql.Rows) (pair [2]string, err error) {
		err = rows.Scan(&pair[0], &pair[1])
		return pair, err
	}, func(pair [2]string) { found[pair[0]] = pair[1] })
}
