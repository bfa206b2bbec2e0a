// Package lab tests a pattern before it becomes a strategy: backtests, discovery, and runs of evolution.
//
// The packages below it compute, and know nothing of teams. This one gives them bars, cores and a model within
// each team's limits, keeps what they find, and sees a run through restarts. It holds no transaction while they work.
package lab

import (
	"context"
	"log/slog"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

// Store holds the runs of the open transaction's team.
type Store interface {
	// LockRuns makes the team's other new runs wait until the commit.
	LockRuns(ctx context.Context) error
	CountRuns(ctx context.Context, since time.Time) (RunCounts, error)
	AddRun(ctx context.Context, run Run, series *bars.Series) error
	SaveRun(ctx context.Context, run Run) error
	RunByID(ctx context.Context, id string) (Run, error)
	// LockRun also holds the run until the commit.
	LockRun(ctx context.Context, id string) (Run, error)
	// Lease moves the end of an attempt's lease, unless the run has ended or has a later attempt.
	Lease(ctx context.Context, id string, attempt int, until time.Time) (held bool, err error)
	// Revisions are newest first.
	Revisions(ctx context.Context, before *string, limit int) ([]Revision, error)
	// CountJudged counts the runs whose finalists met any of a symbol's bars in the period.
	CountJudged(ctx context.Context, symbol string, period evolve.Period) (int, error)

	Bury(ctx context.Context, runID string, eliminated []evolve.Hypothesis) error
	ClearGraveyard(ctx context.Context, runID string) error
	// Graveyard has the finalists first, and then the rest by generation.
	Graveyard(ctx context.Context, filter GraveyardFilter) ([]evolve.Hypothesis, error)

	// A run's bars and its model's proposals are its workings, from which it can be repeated.
	RunBars(ctx context.Context, run Run) (*bars.Series, error)
	AddProposal(ctx context.Context, runID string, generation int, proposal Proposal) error
	Proposals(ctx context.Context, runID string) ([]Proposal, error)
	DropWorkings(ctx context.Context, runID string) error

	// Spend adds to a UTC day's tokens and returns their total, which it holds until the commit.
	Spend(ctx context.Context, day time.Time, tokens int64) (total int64, err error)
}

// RunCounts are of a team's runs. Recent ones started after a given time.
type RunCounts struct{ All, Running, Recent int }

// Revision is how often a run has changed.
type Revision struct {
	RunID  string
	Number int
}

// GraveyardFilter chooses among a run's eliminated patterns.
type GraveyardFilter struct {
	RunID, HypothesisID string
	Cause               evolve.Cause
	Offset, Limit       int
}

// RunLog holds an entry for each of a team's runs. It may lose any of them.
type RunLog interface {
	LogRun(ctx context.Context, teamID, runID string, entry []byte) error
	// LoggedRuns returns an entry for each run, which is empty if it was lost.
	LoggedRuns(ctx context.Context, teamID string, runIDs []string) ([][]byte, error)
}

// Queue has some replica call [Service.Work], if the open transaction commits.
type Queue interface {
	Enqueue(ctx context.Context, task, teamID, runID string) error
}

// Market gives a team its bars.
type Market interface {
	Load(ctx context.Context, teamID, symbol string, window market.Window) (market.Loaded, error)
}

// Constitution is that of the open transaction's team.
type Constitution interface {
	Digest(ctx context.Context, limit int, exceptCategory string) (constitution.Digest, error)
	Learn(ctx context.Context, call *op.Call, draft constitution.Draft) (constitution.Learnt, error)
}

// Ports are the service's dependencies.
type Ports struct {
	Transactor   op.Transactor
	Chain        op.Chain
	Clock        op.Clock
	Logger       *slog.Logger
	Store        Store
	Log          RunLog
	Queue        Queue
	Market       Market
	Constitution Constitution
	// Model is nil if the server has none.
	Model llm.Model
}

// Service runs the package's operations.
type Service struct {
	Ports
	limits Limits
	turns  *turns

	stopping    context.Context
	stopWaiting context.CancelFunc
}

// NewService returns the service.
func NewService(ports Ports, limits Limits) *Service {
	s := &Service{Ports: ports, limits: limits, turns: newTurns(limits.CallCores)}
	s.stopping, s.stopWaiting = context.WithCancel(context.Background())
	return s
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, Backtest, s.backtest)
	op.Handle(r, Discover, s.discover)
	op.Handle(r, Evolve, s.evolve)
	op.Handle(r, GetLog, s.getLog)
	op.Handle(r, Cancel, s.cancel)
	op.Handle(r, GetHypothesis, s.getHypothesis)
	op.Handle(r, Learn, s.learn)
}

// StopWaiting makes every call that waits for a run answer at once, so that the server can stop. The runs go on elsewhere, or later.
func (s *Service) StopWaiting() { s.stopWaiting() }

func (s *Service) read(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID, ReadOnly: true}, body)
}

func (s *Service) write(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID}, body)
}
