package position

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// Ports are what the Service needs.
type Ports struct {
	Store     Store
	Sources   *source.Service
	Ledger    *ledger.Service
	Decisions ledger.DecisionStore
	// AssumedStop is the percentage that a position with no stop is taken to lose.
	AssumedStop func(ctx context.Context, book op.Book) (decimal.Decimal, error)
}

// Service runs the operations on fills and positions.
type Service struct {
	Ports
	beforeFills Hook
}

// NewService returns a Service on the ports.
func NewService(ports Ports) *Service { return &Service{Ports: ports} }

// Hook is told the instruments of a call's or a feed's live fills, in its transaction and under the book's lock.
// It queues its queries, which then share the caller's round trip.
type Hook func(ctx context.Context, call *op.Call, instruments []string) Settle

// Settle is called with the new executions before they are paired. It may fill in what they left out: Stop, Strategy,
// Note, DecisionID, TokenID, Multiplier and Rate. It may also change the Effect of a feed's fill.
type Settle func(executions []*Report) error

// BeforeFills sets the hook. Call it before the Service is in use.
func (s *Service) BeforeFills(hook Hook) { s.beforeFills = hook }

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, RecordFills, s.recordFills)
	op.Handle(runner, GetPositions, s.getPositions)
	op.Handle(runner, ListPositionFills, s.listPositionFills)
	op.Handle(runner, ListUnconfirmedFills, s.listUnconfirmed)
	op.Handle(runner, VoidFill, s.voidFill)
}
