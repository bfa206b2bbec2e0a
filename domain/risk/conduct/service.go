package conduct

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// Store holds the judgements of the open transaction's team. A method that writes needs the book's lock, and is sent later.
type Store interface {
	// Facts queues its reading, and the function that it returns waits for it.
	Facts(ctx context.Context, bookID string, q Query) func() (Facts, error)
	// Drop forgets positions, and frees their decisions.
	Drop(ctx context.Context, bookID string, positionIDs []string)
	// Free frees the decisions of positions, which keep their class.
	Free(ctx context.Context, bookID string, positionIDs []string)
	Save(ctx context.Context, bookID string, positions []*Position, links []Link)
	// OfTrade is nil if the trade's position has not been judged.
	OfTrade(ctx context.Context, bookID, tradeID string) (*Position, error)
	// Parts is as [ledger.Referee] has it.
	Parts(ctx context.Context, bookID string, tradeIDs []string) ([]ledger.Part, error)
	// DefiedSinceHalt counts an agent's defied positions since its last halt for defiance was lifted,
	// leaving out voided ones. It returns 0 while such a halt is in force.
	DefiedSinceHalt(ctx context.Context, bookID, tokenID string) (int, error)
	// OpenedBefore returns the opening time of the position at offset later, counting from the newest, or nil if there is none.
	OpenedBefore(ctx context.Context, bookID string, later int) (*time.Time, error)
	Outcomes
}

// Outcomes is what a report reads.
type Outcomes interface {
	// Outcomes sums the positions that opened in a period, and that are open or have a standing trade.
	Outcomes(ctx context.Context, bookID string, start, end *time.Time) ([]Outcome, error)
	// AgentNames has the name of each of the team's tokens, by id.
	AgentNames(ctx context.Context) (map[string]string, error)
}

// Query asks for all that some entries are judged by.
type Query struct {
	Searches    []Search
	PositionIDs []string
	// Remembered names those of the positions that an agent now reports a whole trade of.
	Remembered []string
	// Names are the ids of decisions, and the client ids of orders, that the entries give.
	Names []string
	// From and To cover every search.
	From, To time.Time
}

// Subject is what a decision must be about to bear on an entry. With no token, it takes in everyone's orders.
type Subject struct {
	TokenID, Instrument, Strategy string
	Side                          ledger.Direction
}

// Search asks for the decisions on a subject from From to To, and the latest of each kind between Since and From. Each kind is
// searched separately, so that a decision is left out only for later ones that would supersede it anyway.
type Search struct {
	Subject
	Since, From, To time.Time
}

// Facts answer a [Query]. Decisions come in any order.
type Facts struct {
	// Found has the decisions of each search.
	Found [][]Decision
	// Named has those of each name. A check comes with the orders that its agent asked for [Promptly] after it.
	Named     map[string][]Decision
	Positions []Position
	Halts     []halt.Halt
	// Voided lists the positions of [Query.Remembered] whose earlier trades have all been voided.
	Voided []string
}

// Link ties a decision or a trade to a position.
type Link struct {
	Kind            LinkKind
	Ref, PositionID string
}

// LinkKind says what a link's Ref is.
type LinkKind string

// The kinds. Their values are stored.
const (
	UsedDecision LinkKind = "decision"
	WholeTrade   LinkKind = "trade"
	ClosedTrade  LinkKind = "close"
)

// Outcome is one agent's positions of one class.
type Outcome struct {
	TokenID string
	Class   Class
	Tally
}

// Service judges positions, and reports on them.
type Service struct {
	Store    Store
	Policies risk.Policies
	Halts    *halt.Service
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) { op.Handle(r, GetReport, s.getReport) }
