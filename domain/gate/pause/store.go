package pause

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
)

// Store holds the pause of the open transaction's team. A method that writes needs the book's lock.
type Store interface {
	IntentStore
	PolicyStore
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
	// Holds lists the intents whose HoldUntil is after now.
	Holds(ctx context.Context, bookID string, now time.Time) ([]Intent, error)

	AddPreflight(ctx context.Context, bookID string, preflight Preflight) error
	Preflight(ctx context.Context, bookID, id string) (Preflight, error)
}

// PolicyStore holds each version of a book's policy after the first.
type PolicyStore interface {
	AddPolicy(ctx context.Context, bookID string, policy Policy) error
	// Policies lists the newest first, from before the version if there is one.
	Policies(ctx context.Context, bookID string, before *int, limit int) ([]Policy, error)
}

// LedgerStore holds paper fills and open positions.
type LedgerStore interface {
	// AddFill also stores the position that the fill left, or deletes it if it is flat.
	AddFill(ctx context.Context, bookID string, fill Fill, position paper.Position) error
	// Fills lists the newest first, from before the number if there is one.
	Fills(ctx context.Context, bookID string, before *int, limit int) ([]Fill, error)
	FillOf(ctx context.Context, bookID, intentID string) (Fill, error)
	CountFills(ctx context.Context, bookID string, since time.Time) (int, error)
	// Positions lists them by symbol.
	Positions(ctx context.Context, bookID string) ([]paper.Position, error)
}
