package gate

import (
	"context"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
)

// FoldName is what the checks' record of a book is stored under.
const FoldName = "checks"

// Ports are what the checks read and write.
type Ports struct {
	Stream    *stream.Stream
	Decisions ledger.DecisionStore
	Ledger    *ledger.Service
	Recall    *recall.Service
	Plans     *plan.Service
	Lessons   Lessons
	Limits    Limits
	Positions *position.Service
}

// Service runs the checks.
type Service struct {
	ports   Ports
	records stream.View[*follower]
	pasts   stream.View[past]
}

// NewService returns a Service that reads each book on its first check.
func NewService(ports Ports) *Service {
	const fields = stream.Figures | stream.Prices
	return &Service{ports: ports, records: stream.NewStoredView(ports.Stream, FoldName, fields, newFollower), pasts: stream.NewView(ports.Stream, fields, newPast)}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, CheckLegitimacy, s.checkLegitimacy)
	op.Handle(runner, ComputeQuality, s.computeQuality)
	op.Handle(runner, PreTradeBrief, s.brief)
	op.Handle(runner, ListStandings, s.listStandings)
}

// StoreRecord brings the checks' stored record of a book up to date, so that the first check after a start need not read the book.
func (s *Service) StoreRecord(ctx context.Context, runner *op.Runner, teamID, bookName string) error {
	return s.records.Store(ctx, runner, teamID, bookName)
}

// judging calls body with the judge of a proposal in the call's book, which must not be kept. It fails as [stream.View.Read] does.
func (s *Service) judging(ctx context.Context, call *op.Call, p Proposal, body func(judge)) error {
	book, err := s.ports.Limits.Preview(ctx, call, p.terms())
	if err != nil {
		return err
	}
	return s.records.Read(ctx, call, func(f *follower) {
		body(judge{record: f.current.record, book: call.Book, state: book.State, now: call.Now, halts: book.Halts, tokenID: call.Actor.TokenID, limits: book.Outlooks})
	})
}
