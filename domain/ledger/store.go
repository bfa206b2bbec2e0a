package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the ledger of the open transaction's team. A method that writes trades, adjustments
// or derived data needs the book's lock. A visit function must not call the store.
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
	InsertTrade(ctx context.Context, book op.Book, trade Trade, cited Cited) (*Precedent, error)
	UpdateTrade(ctx context.Context, bookID string, trade Trade) error
	// TradesByID returns those that exist, voided or not, in any order.
	TradesByID(ctx context.Context, bookID string, ids ...string) ([]Trade, error)
	// PageTrades returns up to limit trades from before the place, the latest first.
	PageTrades(ctx context.Context, bookID string, filter TradeFilter, before *Place, limit int) ([]Trade, error)
	// SumTrades counts the matches, and sums the P&L of those of one provenance that are not voided.
	SumTrades(ctx context.Context, bookID string, filter TradeFilter, of Provenance) (int, decimal.Decimal, error)
	// EachTrade visits the matches by closing time and then id.
	EachTrade(ctx context.Context, bookID string, filter TradeFilter, visit func(Trade)) error
	// EachPiece visits, by closing time and then id, the standing trades of each reference in known.
	// It skips a reference that has no more trades than its count in known.
	// It fills in only what [Observation.With] and [Facts.PositionKey] read.
	EachPiece(ctx context.Context, bookID string, known map[PositionRef]int, visit func(Trade)) error
	// AllBooks lists the team's books.
	AllBooks(ctx context.Context) ([]op.Book, error)
}

// Cited names a decision by its id or, with none, as the token's last for the trade's symbol.
type Cited struct{ DecisionID, TokenID string }

// Precedent is what was stored just before a new trade. Each part is nil if there is none.
type Precedent struct {
	Decision *Decision
	// Tally is that of the trade's cell.
	Tally *Tally
	State *State
	// Parted means that another stored trade may belong to the same position.
	Parted bool
}

// MadeIDPrefix starts the id of each trade that Ballast names. The rest is random, and may spell any ticker.
const MadeIDPrefix = "trade_"

// ShortestIDWord is the fewest bytes with which a searched word matches within such an id.
const ShortestIDWord = 6

// TradeFilter chooses trades. Its zero value matches all that are not voided, and a symbol matches every spelling of its instrument.
type TradeFilter struct {
	Cell
	Direction         Direction
	Outcome           Outcome
	Regime, Tag, Text string
	// Start is inclusive and End exclusive.
	Start, End *time.Time
	Voided     Voided
	// NotWithheld leaves out the gains that wait for the book's feed.
	NotWithheld bool
	// TokenID is the agent, and Conduct the class of the position. OpenedFrom and OpenedBefore bound when a judged position opened.
	TokenID, Conduct         string
	OpenedFrom, OpenedBefore *time.Time
}

// StateStore holds adjustments, and the fold of a book's entries.
type StateStore interface {
	InsertAdjustment(ctx context.Context, bookID string, adjustment Adjustment) error
	// VoidAdjustment stores that the adjustment is voided, and why.
	VoidAdjustment(ctx context.Context, bookID string, adjustment Adjustment) error
	// Adjustment is nil if there is none.
	Adjustment(ctx context.Context, bookID, id string) (*Adjustment, error)
	// Adjustments returns all of the book's adjustments in order, voided ones too.
	Adjustments(ctx context.Context, bookID string) ([]Adjustment, error)
	// PageAdjustments returns up to limit adjustments from before the place, the latest first.
	PageAdjustments(ctx context.Context, bookID string, before *Place, limit int) ([]Adjustment, error)
	// EachEntry visits in order the entries after one place and up to another. A trade comes with its times, Hearsay and what
	// [Facts.PositionKey] reads, and must not be kept. If earlier is not nil, it first gets the live trades up to the first
	// place that share a reference with one of the entries, as from [TradeStore.EachPiece].
	EachEntry(ctx context.Context, bookID string, after, upTo Place, earlier func(Trade), visit func(Entry, *Trade)) error

	// State queues its query, and returns a function that waits for the result. The state is nil until one has been saved.
	State(ctx context.Context, bookID string) func() (*State, error)
	SaveState(ctx context.Context, bookID string, state State) error
	// Spans returns in order the level's spans that end after one place and up to another.
	Spans(ctx context.Context, bookID string, level Level, after, upTo Place) ([]Span, error)
	// SaveSpans stores spans of a level in place of any with the same last entry, and deletes those that end at the given places.
	SaveSpans(ctx context.Context, bookID string, level Level, spans []Span, gone []Place) error
}

// TallyStore holds a tally for each cell that has trades.
type TallyStore interface {
	// Tallies returns the matches, by strategy and then symbol.
	Tallies(ctx context.Context, bookID string, filter Cell) ([]Tally, error)
	// TalliesOf returns the tallies that the cells have, in any order.
	TalliesOf(ctx context.Context, bookID string, cells []Cell) ([]Tally, error)
	// Results is Tallies with only each one's Cell and Results.
	Results(ctx context.Context, bookID string, filter Cell) ([]Tally, error)
	// SaveTallies stores tallies, and deletes any that has no trades.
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

// UnreadableTradeError is a store's answer for a row that was edited into something that no trade can hold, such as a P&L of NaN.
type UnreadableTradeError struct {
	ID    string
	Cause error
}

func (e *UnreadableTradeError) Error() string { return fmt.Sprintf("read trade %q: %v", e.ID, e.Cause) }

func (e *UnreadableTradeError) Unwrap() error { return e.Cause }
