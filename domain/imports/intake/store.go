package intake

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Import is what one file added to a book.
type Import struct {
	ID, BookID, MemberID string
	CreatedAt            time.Time
	Filename, FileSHA256 string
	Format               string
	Provenance           ledger.Provenance

	// Confirmed marks a person's statement. PeriodFrom and PeriodTo are the times of its first and last rows.
	Confirmed            bool
	PeriodFrom, PeriodTo *time.Time

	Trades, Duplicates, Matched, Fills, Plans int
	// NetPnL covers the trades that were added.
	NetPnL     decimal.Decimal
	Reconciled bool
	// Overlapping means that an earlier release left out the rows which the book had already, so the import does not support them.
	Overlapping bool

	// CashFrom and CashTo are the statement's period, if the import recorded its cash. Opening is its first balance, if it gave one.
	CashFrom, CashTo *time.Time
	Opening          *decimal.Decimal
	// SharedCash has the ids of other imports' cash entries that record movements which this statement lists too.
	SharedCash []string

	VoidedAt   *time.Time
	VoidReason string
	// ReplacedBy is the import that read the same file again. This one then keeps only its cash and plans.
	ReplacedBy string
}

// Store holds the imports of the open transaction's team. All but listing them and keeping files needs [ImportStore.LockImports].
type Store interface {
	ImportStore
	PlanStore
	FileStore
}

// ImportStore holds imports.
type ImportStore interface {
	// LockImports holds off the book's other imports and voids until the commit. It comes before the book's lock.
	LockImports(ctx context.Context, bookID string) error
	AddImport(ctx context.Context, added Import) error
	// ImportByID fails with NotFound if the book has no such import.
	ImportByID(ctx context.Context, bookID, id string) (Import, error)
	// PageImports returns up to limit imports from before an id, the latest first.
	PageImports(ctx context.Context, bookID string, before *string, limit int) ([]Import, error)
	// CountOverlappingAfter counts the later imports of the same provenance that stand and are Overlapping.
	CountOverlappingAfter(ctx context.Context, earlier Import) (int, error)
	// ImportsWithCash returns those that stand and recorded cash. The earliest period is first, and of two that start together, the longer.
	ImportsWithCash(ctx context.Context, bookID string) ([]Import, error)
	// ImportsOfFile returns those that have the same file, and are neither voided nor replaced, the latest first.
	ImportsOfFile(ctx context.Context, like Import) ([]Import, error)
	// Statements returns the live and paper imports that confirm a period, by provenance and then by the period's start.
	Statements(ctx context.Context, bookID string) ([]Import, error)
	// SaveFate stores that an import was voided or replaced.
	SaveFate(ctx context.Context, ended Import) error
}

// Held gives the id of the plan that holds each key.
type Held map[string]string

// PlanStore holds the keys of imported plans.
type PlanStore interface {
	// HeldPlans covers one import's, or the whole book's if importID is empty.
	HeldPlans(ctx context.Context, bookID, importID string) (Held, error)
	HoldPlan(ctx context.Context, by Import, key, planID string) error
	ReleasePlan(ctx context.Context, bookID, key string) error
}

// File is one that a member keeps between its preview and its import.
type File struct {
	MemberID, SHA256 string
	ExpiresAt        time.Time
	Content          []byte
}

// FileStore holds kept files.
type FileStore interface {
	// KeepFile stores the file, or extends its expiry. If the member then has more than most files, it deletes those that expire first.
	KeepFile(ctx context.Context, file File, most int) error
	// KeptFile returns the content, or nil if it is unknown or has expired.
	KeptFile(ctx context.Context, memberID, sha256 string, now time.Time) ([]byte, error)
}
