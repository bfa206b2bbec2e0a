package memory

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the memory of the open transaction's team. A method that writes
// trades, adjustments or derived data needs the book's lock. A visitor must not call the store.
// A write that returns only an error may be sent later: its failure then fails the transaction.
type Store interface {
	TradeStore
	StateStore
	TallyStore
	DecisionStore
}

// TradeStore holds trades.
type TradeStore interface {
	// InsertTrade returns nil, and stores nothing, if the id is taken.
	InsertTrade(ctx context.Context, bookID string, trade Trade, cited Cited) (*Precedent, error)
	UpdateTrade(ctx context.Context, bookID string, trade Trade) error
	// TradesByID returns those that exist, voided or not, in any order.
	TradesByID(ctx context.Context, bookID string, ids ...string) ([]Trade, error)
	// PageTrades returns up to limit trades from before the position, the latest first.
	PageTrades(ctx context.Context, bookID string, filter TradeFilter, before *Position, limit int) ([]Trade, error)
	// SumTrades counts the matches, and sums the P&L of those of one provenance that are not voided.
	SumTrades(ctx context.Context, bookID string, filter TradeFilter, of Provenance) (int, decimal.Decimal, error)
	// EachTrade visits the matches in the order of their revisions.
	EachTrade(ctx context.Context, bookID string, filter TradeFilter, visit func(Trade)) error
	// AllBooks lists the books that a recall of the whole team searches.
	AllBooks(ctx context.Context) ([]op.Book, error)
}

// Cited names a decision by its id or, with none, as the token's last for the trade's symbol.
type Cited struct{ DecisionID, TokenID string }

// Precedent is what a new trade builds on. Each part is nil if there is none.
type Precedent struct {
	Decision *Decision
	// Tally is that of the trade's cell.
	Tally *Tally
	State *State
}

// TradeFilter chooses trades. Its zero value matches all that are not voided.
type TradeFilter struct {
	Cell
	Direction         Direction
	Outcome           Outcome
	Regime, Tag, Text string
	// Start is inclusive and End exclusive.
	Start, End    *time.Time
	Voided        Voided
	AfterRevision int64
}

// StateStore holds adjustments, and the fold of a book's entries.
type StateStore interface {
	InsertAdjustment(ctx context.Context, bookID string, adjustment Adjustment) error
	// PageAdjustments returns up to limit adjustments from before the position, the latest first.
	PageAdjustments(ctx context.Context, bookID string, before *Position, limit int) ([]Adjustment, error)
	// EachEntry visits in order the entries after a position, and before a time if there is one.
	EachEntry(ctx context.Context, bookID string, after Position, before *time.Time, visit func(Entry)) error

	// State is nil until one has been saved.
	State(ctx context.Context, bookID string) (*State, error)
	SaveState(ctx context.Context, bookID string, state State) error
	// SnapshotBefore returns the latest snapshot from before the position, or nil.
	SnapshotBefore(ctx context.Context, bookID string, position Position) (*State, error)
	// ReplaceSnapshots drops the snapshots after the position, and adds these.
	ReplaceSnapshots(ctx context.Context, bookID string, after Position, snapshots []State) error
}

// TallyStore holds a tally for each cell that has trades.
type TallyStore interface {
	// Tallies returns the matches, by strategy and then symbol.
	Tallies(ctx context.Context, bookID string, filter Cell) ([]Tally, error)
	// Results is Tallies with only each one's Cell and Results.
	Results(ctx context.Context, bookID string, filter Cell) ([]Tally, error)
	// SaveTallies deletes a tally of no trades.
	SaveTallies(ctx context.Context, bookID string, tallies ...Tally) error
}

// DecisionStore holds the recalls and checks that trades cite.
type DecisionStore interface {
	InsertDecision(ctx context.Context, bookID string, decision Decision) error
	// InsertCitation lets the trade be found from the decision that it cites.
	InsertCitation(ctx context.Context, bookID, tradeID string, citation Citation) error
	// Decision is nil if there is none.
	Decision(ctx context.Context, bookID, id string) (*Decision, error)
	// PageDecisions returns up to limit decisions from before an id, the latest first.
	PageDecisions(ctx context.Context, bookID string, filter DecisionFilter, before *string, limit int) ([]Decision, error)
}

// DecisionFilter chooses decisions. A blank field matches all.
type DecisionFilter struct{ Kind, NotKind, Symbol string }
