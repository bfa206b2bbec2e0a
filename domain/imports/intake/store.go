package intake

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
)

// Import is what one file added to a book.
type Import struct {
	ID, BookID, MemberID string
	CreatedAt            time.Time
	Filename, FileSHA256 string
	Format               string
	Provenance           memory.Provenance

	Trades, Duplicates, Fills, Plans int
	// NetPnL covers the trades that were added.
	NetPnL     decimal.Decimal
	Reconciled bool
	// Overlapping means that the file had rows which the book had already.
	Overlapping bool

	VoidedAt   *time.Time
	VoidReason string
}

// Store holds the imports of the open transaction's team. All but listing them and keeping files needs [ImportStore.LockImports].
type Store interface {
	ImportStore
	BatchStore
	FillStore
	PlanStore
	FileStore
}

// ImportStore holds imports.
type ImportStore interface {
	// LockImports holds off the book's other imports and voids until the commit. It comes before the book's lock.
	LockImports(ctx context.Context, bookID string) error
	AddImport(ctx context.Context, added Import) error
	// ImportByID fails with NotFound if the book has none such.
	ImportByID(ctx context.Context, bookID, id string) (Import, error)
	// PageImports returns up to limit imports from before an id, the latest first.
	PageImports(ctx context.Context, bookID string, before *string, limit int) ([]Import, error)
	// CountOverlappingAfter counts the later imports of the same provenance that stand and are Overlapping.
	CountOverlappingAfter(ctx context.Context, earlier Import) (int, error)
	SaveVoid(ctx context.Context, voided Import) error
}

// Held gives the id of the trade or plan that holds each key.
type Held map[string]string

// BatchStore holds trades in bulk, with their records and keys.
type BatchStore interface {
	// AddTrades does not need the book's lock: it leaves room for any revisions that are made before it commits.
	AddTrades(ctx context.Context, bookID string, trades []memory.Trade) error
	// UpdateTrades needs the book's lock.
	UpdateTrades(ctx context.Context, bookID string, trades []memory.Trade) error
	// AddPages stores sealed pages. keys has one for each of their records, or is nil.
	AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page, keys []string) error
	// NoteGrowth tells the store that a book has many more trades than it had.
	NoteGrowth(ctx context.Context) error
	// HeldTrades covers those of the keys that are held, and perhaps others.
	HeldTrades(ctx context.Context, bookID string, keys []string) (Held, error)
	// ReleaseKeys frees the keys, and ReleaseKeysOf those of an import. Both return the trades that held them.
	ReleaseKeys(ctx context.Context, bookID string, keys []string) (tradeIDs []string, err error)
	ReleaseKeysOf(ctx context.Context, importID string) (tradeIDs []string, err error)
}

// FillSet chooses fills that may pair with each other.
type FillSet struct {
	BookID, Currency string
	Provenance       memory.Provenance
	// Symbols is sorted.
	Symbols []string
}

// FillStore holds the fills of the imports that stand.
type FillStore interface {
	// Fills returns them in the order that they were stored.
	Fills(ctx context.Context, set FillSet) ([]imports.Fill, error)
	AddFills(ctx context.Context, by Import, fills []imports.Fill) error
	// SymbolsOf lists the symbols of an import's fills, sorted.
	SymbolsOf(ctx context.Context, of Import) ([]string, error)
	DropFills(ctx context.Context, of Import) error
}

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
	// KeepFile stores the file or prolongs it, and drops all but the member's most that expire last.
	KeepFile(ctx context.Context, file File, most int) error
	// KeptFile returns the content, or nil if it is unknown or has expired.
	KeptFile(ctx context.Context, memberID, sha256 string, now time.Time) ([]byte, error)
}
