package order

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Store holds the orders of the open transaction's team. A method that writes needs the book's lock.
type Store interface {
	// Stopped counts the orders that a rule denied or told to reduce, and says when the latest was asked about.
	Stopped(ctx context.Context, bookID, code string) (count int, latest *time.Time, err error)
	// SaveOrder adds an order, or stores what a step changed.
	SaveOrder(ctx context.Context, bookID string, o Order)
	// Order fails with NotFound if the book has none with the id.
	Order(ctx context.Context, bookID, id string) (Order, error)
	// Orders lists the newest first.
	Orders(ctx context.Context, bookID string, filter Filter) ([]Order, error)
	// Reserved queues the reading of the orders in those instruments that are reserved until after a time, oldest first.
	Reserved(ctx context.Context, bookID string, instruments []string, after time.Time) func() ([]Order, error)
	// Released lists the released orders that have one of the names as their id or client id, and had been reserved until after a time, newest first.
	Released(ctx context.Context, bookID string, names []string, after time.Time) ([]Order, error)
	// Awaiting lists the reserved orders that wait for the feed: an agent has claimed more fills than the
	// feed has reported, or has asked to release them.
	Awaiting(ctx context.Context, bookID string, now time.Time) ([]Order, error)
	// Commitments queues its reading, and the function that it returns waits for it.
	Commitments(ctx context.Context, bookID string, about Order, dayStart time.Time, perMinute int) func() (Commitments, error)
}

// Filter chooses among a book's orders.
type Filter struct {
	// Status, if set, is judged at Now.
	Status Status
	Now    time.Time
	// StoppedBy, if set, is the code of a rule that denied the order or told it to reduce.
	StoppedBy string
	// Before, if set, is the id of the last order on the page before.
	Before *string
	Limit  int
}

// Commitments are what a book's earlier orders mean for a new one, at the time that it was asked.
type Commitments struct {
	// Reserved counts the orders that hold room. Risk and Value sum it, and SymbolValue is that of the new order's underlying.
	Reserved                 int
	Risk, Value, SymbolValue decimal.Decimal
	// Today counts the book's allowed orders, less those that were released unfilled. Allowed counts all of the asker's, and Waiting its held ones.
	Today, Allowed, Waiting int
	// AtRate is set if the asker has reached its limit of orders a minute.
	AtRate bool
	// Exits are reserved to close the position that the new order would close.
	Exits []Order
	// Entries are those of the new order's instrument, and the mixed ones of any other.
	Entries []Entry
	// Earlier are the asker's orders that the new one may repeat, newest first. With a client id, that is the last order with the same id.
	// Without one, it is the orders with no client id that wait for a person, or that a person has decided.
	Earlier []Order
	// Clock is the database's time.
	Clock time.Time
}

// Service runs the package's operations.
type Service struct {
	Live
	Store     Store
	Policies  risk.Policies
	Decisions ledger.DecisionStore
	Recall    *recall.Service
	// Blind is needed only for books that have a feed.
	Blind Blind
	// SystemClock says that the calls' clock is the machine's, so that it can be checked against the database's.
	SystemClock bool
}

// Register attaches the operations, and has fills take the place of reservations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, Check, s.check)
	op.Handle(r, Release, s.release)
	op.Handle(r, Approve, s.approve)
	op.Handle(r, Reject, s.reject)
	op.Handle(r, List, s.list)
	op.Handle(r, ListHabitRules, s.listHabitRules)
	op.Handle(r, Get, s.get)
	op.Handle(r, GetRoom, s.getRoom)
	s.Positions.BeforeFills(s.beforeFills)
}
