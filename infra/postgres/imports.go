package postgres

import (
	"context"
	"database/sql"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
)

// Imports stores imports and what they add. It is an [intake.Store].
type Imports struct{}

type importRow struct {
	ID, BookID, MemberID string
	CreatedAt            time.Time
	Filename             string
	FileSHA256           string `gorm:"column:file_sha256"`
	Format               string
	Provenance           memory.Provenance

	Trades, Duplicates, Fills, Plans int
	NetPnL                           decimal.Decimal `gorm:"column:net_pnl"`
	Reconciled, Overlapping          bool

	VoidedAt   *time.Time
	VoidReason string
}

func (importRow) TableName() string { return "imports" }

// LockImports holds off the book's other imports until the commit.
func (Imports) LockImports(ctx context.Context, bookID string) error {
	return lockName(ctx, "imports/"+bookID)
}

// AddImport stores a new import.
func (Imports) AddImport(ctx context.Context, added intake.Import) error {
	return tx(ctx).Create(new(importRow(added))).Error
}

// ImportByID finds one of a book's imports.
func (Imports) ImportByID(ctx context.Context, bookID, id string) (intake.Import, error) {
	var row importRow
	err := tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&row).Error
	return intake.Import(row), orNotFound(err, "this book has no import %q", id)
}

// PageImports lists a book's imports, newest first.
func (Imports) PageImports(ctx context.Context, bookID string, before *string, limit int) ([]intake.Import, error) {
	var rows []importRow
	err := tx(ctx).Where("book_id = ?", bookID).Scopes(newestFirst("id", before, limit)).Find(&rows).Error
	return convert(rows, func(row importRow) intake.Import { return intake.Import(row) }), err
}

// CountOverlappingAfter counts the later imports that may have shared rows with one.
func (Imports) CountOverlappingAfter(ctx context.Context, earlier intake.Import) (count int, err error) {
	err = ofBook(ctx, "imports", "count(*)", earlier.BookID).
		Where("id > ? AND provenance = ? AND overlapping AND voided_at IS NULL", earlier.ID, earlier.Provenance).Row().Scan(&count)
	return count, err
}

// SaveVoid stores that an import was voided.
func (Imports) SaveVoid(ctx context.Context, voided intake.Import) error {
	return tx(ctx).Select("voided_at", "void_reason").Updates(new(importRow(voided))).Error
}

// held reads rows of a key and an id.
func held(query *gorm.DB) (intake.Held, error) {
	found := intake.Held{}
	return found, eachRow(query, func(rows *sql.Rows) (pair [2]string, err error) {
		err = rows.Scan(&pair[0], &pair[1])
		return pair, err
	}, func(pair [2]string) { found[pair[0]] = pair[1] })
}

// HeldPlans returns the keys of imported plans.
func (Imports) HeldPlans(ctx context.Context, bookID, importID string) (intake.Held, error) {
	query := ofBook(ctx, "import_plans", "key, plan_id", bookID)
	if importID != "" {
		query = query.Where("import_id = ?", importID)
	}
	return held(query)
}

// HoldPlan stores a plan's key.
func (Imports) HoldPlan(ctx context.Context, by intake.Import, key, planID string) error {
	return tx(ctx).Exec("INSERT INTO import_plans (book_id, key, import_id, plan_id) VALUES (?, ?, ?, ?)", by.BookID, key, by.ID, planID).Error
}

// ReleasePlan frees a plan's key.
func (Imports) ReleasePlan(ctx context.Context, bookID, key string) error {
	return tx(ctx).Exec("DELETE FROM import_plans WHERE book_id = ? AND key = ?", bookID, key).Error
}

// KeepFile stores a file, and drops the member's older ones.
func (Imports) KeepFile(ctx context.Context, file intake.File, most int) error {
	err := tx(ctx).Exec(`INSERT INTO import_files (member_id, sha256, expires_at, content) VALUES (?, ?, ?, ?)
		ON CONFLICT (team_id, member_id, sha256) DO UPDATE SET expires_at = excluded.expires_at`,
		file.MemberID, file.SHA256, file.ExpiresAt, file.Content).Error
	if err != nil {
		return err
	}
	return tx(ctx).Exec(`DELETE FROM import_files WHERE member_id = @member AND sha256 IN (
		SELECT sha256 FROM import_files WHERE member_id = @member ORDER BY expires_at DESC OFFSET @most)`,
		sql.Named("member", file.MemberID), sql.Named("most", most)).Error
}

// KeptFile returns a file's content, or nil.
func (Imports) KeptFile(ctx context.Context, memberID, sha256 string, now time.Time) (content []byte, err error) {
	query := tx(ctx).Table("import_files").Select("content").Where("member_id = ? AND sha256 = ? AND expires_at > ?", memberID, sha256, now)
	err = eachRow(query, func(rows *sql.Rows) (found []byte, err error) {
		err = rows.Scan(&found)
		return found, err
	}, func(found []byte) { content = found })
	return content, err
}
