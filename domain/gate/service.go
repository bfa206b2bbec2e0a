package gate

import (
	"context"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// cacheBudget holds the records of about a hundred busy books.
const cacheBudget = 32 << 20

// Ports are what the checks read and write.
type Ports struct {
	Store     Store
	Decisions memory.DecisionStore
	Memory    *memory.Service
	Plans     *plan.Service
	Lessons   Lessons
}

// Service runs the checks.
type Service struct {
	ports   Ports
	records *cache
}

// NewService returns a Service that reads each book on its first check.
func NewService(ports Ports) *Service { return &Service{ports: ports, records: newCache(cacheBudget)} }

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, CheckLegitimacy, s.checkLegitimacy)
	op.Handle(runner, ComputeQuality, s.computeQuality)
	op.Handle(runner, PreTradeBrief, s.brief)
	op.Handle(runner, ListStandings, s.listStandings)
}

// judging lends out the judge of the call's book, which must not be kept. It must
// not run in a transaction that has written trades: only committed ones may enter a record.
func (s *Service) judging(ctx context.Context, call *op.Call, body func(judge)) error {
	state, err := s.ports.Memory.State(ctx, call.Book)
	if err != nil {
		return err
	}
	return s.records.use(bookKey{call.Actor.TeamID, call.Book.ID}, func(f *follower) error {
		if err := f.catchUp(ctx, s.ports.Store, call.Book.ID); err != nil {
			return err
		}
		body(judge{f.current, call.Book, state, call.Now})
		return nil
	})
}
