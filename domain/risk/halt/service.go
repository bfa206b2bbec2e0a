package halt

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the halts and watermarks of the open transaction's team.
type Store interface {
	// Lock waits for the transactions that have read the halts to judge an order, and blocks new ones until the commit.
	Lock(ctx context.Context) error
	// InForce lists the halts that bind a book, or with no book all of the team's, oldest first.
	InForce(ctx context.Context, bookID string, now time.Time) ([]Halt, error)
	// HaltByID is nil if there is none.
	HaltByID(ctx context.Context, id string) (*Halt, error)
	AddHalt(ctx context.Context, h Halt)
	SaveLift(ctx context.Context, h Halt)
	// AgentByID is nil if the team has no such token.
	AgentByID(ctx context.Context, tokenID string) (*AgentToken, error)

	// Load reads all that is stored about a book in one round trip. If hold is set, any call of Lock waits for this transaction to end.
	Load(ctx context.Context, book op.Book, now time.Time, hold bool) (Stored, error)
	// BooksBehindBars names the books with a live position whose mark is older than the team's newest real bar.
	BooksBehindBars(ctx context.Context) ([]string, error)
	SaveWatermarks(ctx context.Context, bookID string, w Watermarks)
	// EachResult visits the live trades from a time on, by their dates. A trade that was dated ahead has the time that it was recorded.
	EachResult(ctx context.Context, bookID string, since time.Time, visit func(ledger.Entry)) error
}

// AgentToken is what a halt needs to know of an agent.
type AgentToken struct{ Name, BookName string }

// Stored is a book's halts in force, its watermarks and its ledger's totals.
type Stored struct {
	Halts []Halt
	// Watermarks is nil until the book first moves.
	Watermarks *Watermarks
	// Equity and Peak are those of the book's state, and Cash is its deposits less its withdrawals.
	Equity, Peak, Cash decimal.Decimal
}

// Positions sums what a book holds.
type Positions interface {
	Totals(ctx context.Context, book op.Book, provenance ledger.Provenance, assumedPct decimal.Decimal) position.Pending[position.Totals]
}

// Ports are the Service's dependencies. Reading a book's [Standing] needs only the Store.
type Ports struct {
	Store     Store
	Books     op.Books
	Positions Positions
}

// Service raises and lifts halts, and keeps each book's watermarks.
type Service struct{ Ports }

// NewService returns a Service on the ports.
func NewService(ports Ports) *Service { return &Service{ports} }

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, Raise, s.raise)
	op.Handle(runner, List, s.list)
	op.Handle(runner, Lift, s.lift)
}

// Standing is a book's halts in force, and the floors at which further halts would be raised.
type Standing struct {
	// Halts are all that are in force in the book, whatever their scope.
	Halts []Halt
	// NextFloors are the next day's, if nothing more is realised in this one.
	Floors, NextFloors Floors
}

// Binding lists the halts that apply to a subject in the book.
func (s Standing) Binding(book op.Book, subject Subject) []Halt {
	return slices.DeleteFunc(slices.Clone(s.Halts), func(h Halt) bool { return !h.Binds(book, subject) })
}

// Standing reads the halts and floors of the call's book in one round trip. If the call writes, a halt that is
// being raised commits either before this reading or after the call, so no order is allowed behind a halt's back.
func (s *Service) Standing(ctx context.Context, call *op.Call) (Standing, error) {
	stored, err := s.Store.Load(ctx, call.Book, call.Now, call.Writes())
	if err != nil {
		return Standing{}, err
	}
	floors, next := stored.watermarks(call.Book).floorsAt(call.Book, call.Now)
	return Standing{Halts: stored.Halts, Floors: floors, NextFloors: next}, nil
}

// InForce lists the halts that apply to an agent, a strategy and a symbol in the call's book. Any of the three may be blank.
func (s *Service) InForce(ctx context.Context, call *op.Call, tokenID, strategy, symbol string) ([]Halt, error) {
	standing, err := s.Standing(ctx, call)
	return standing.Binding(call.Book, Subject{TokenID: tokenID, Strategy: strategy, Symbol: symbol}), err
}
