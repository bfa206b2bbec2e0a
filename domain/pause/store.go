package pause

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the intents and paper fills of the open transaction's
// team. A method that writes needs the book's lock.
type Store interface {
	IntentStore
	LedgerStore
}

// Filter chooses among a book's intents.
type Filter struct {
	BookID string
	// Status, if set, is judged at Now.
	Status Status
	Now    time.Time
	// Before, if set, is the id of the last intent on the page before.
	Before *string
	Limit  int
}

// IntentStore holds intents and their preflights. Its finders fail with NotFound.
type IntentStore interface {
	AddIntent(ctx context.Context, intent Intent) error
	// SaveIntent stores all but the order, which never changes.
	SaveIntent(ctx context.Context, intent Intent) error
	Intent(ctx context.Context, bookID, id string) (Intent, error)
	// Intents lists the newest first.
	Intents(ctx context.Context, filter Filter) ([]Intent, error)
	// LastActedOn is the id of the intent on which the actor's token, or its member in person, took the latest step. It is "" for none.
	LastActedOn(ctx context.Context, bookID string, actor op.Actor) (string, error)
	// Holds lists the intents whose HoldUntil is after now.
	Holds(ctx context.Context, bookID string, now time.Time) ([]Intent, error)

	AddPreflight(ctx context.Context, bookID string, preflight Preflight) error
	Preflight(ctx context.Context, bookID, id string) (Preflight, error)
}

// LedgerStore holds what the pause knows of its fills beyond what the ledger does: their intents, and who confirmed them.
type LedgerStore interface {
	AddFill(ctx context.Context, bookID string, fill Fill) error
	// Fills lists the newest first. If before is set, it lists only fills with a lower number.
	Fills(ctx context.Context, bookID string, before *int, limit int) ([]Fill, error)
	FillOf(ctx context.Context, bookID, intentID string) (Fill, error)
	// RealizedMarks returns the result of the fills before a time, and the best that it has been, which is never under zero.
	RealizedMarks(ctx context.Context, bookID string, before time.Time) (then, best decimal.Decimal, err error)
	CountFills(ctx context.Context, bookID string, since time.Time) (int, error)
	// TakeReleasedPositions removes the positions that the first release left, and returns them, the oldest first.
	TakeReleasedPositions(ctx context.Context, bookID string) ([]ReleasedPosition, error)
}
