// Package limit keeps one team from taking what the others need: a replica's
// attention, its memory, its connections to the database, and storage. docs/reference/limits.md describes each limit.
package limit

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

const (
	// patience is the longest wait in a queue. It is well under a client's usual timeout of a minute.
	patience = 15 * time.Second
	// heavyRetry is about as long as a large import takes.
	heavyRetry = 10 * time.Second
	// writersAtBook lets in the writer that holds the book's lock and the next one, which can then take the lock with no delay.
	writersAtBook = 2
)

// Limits are each team's. 0 is no limit.
type Limits struct {
	TokenRate          int   `json:"token_calls_a_second"`
	TeamRate           int   `json:"team_calls_a_second" doc:"For all of the team's agents together, and as many again for its people."`
	CallsAtOnce        int   `json:"calls_at_once" doc:"On each replica: for all of the team's agents together, and as many again for its people."`
	TransactionsAtOnce int   `json:"transactions_at_once" doc:"On each replica. Further calls wait their turn."`
	HeavyAtOnce        int   `json:"heavy_calls_at_once" doc:"Imports, uploads, bundles, verifications, replays, validations and backtests, on each replica. Further ones wait their turn."`
	StorageBytes       int64 `json:"storage_bytes"`
	FullRate           int   `json:"calls_a_minute_when_full" doc:"Of those that still store something once storage is full, such as checks."`
}

// Scaled derives a team's limits from a token's rate, in calls a second, and the replica's number of cores.
func Scaled(rate, cores int) Limits {
	if rate == 0 {
		return Limits{}
	}
	return Limits{
		TokenRate: rate, TeamRate: team.RateOfTeam(rate), FullRate: rate,
		// A browser opens six connections.
		CallsAtOnce: max(rate/2, 8),
		// This is always more than HeavyAtOnce, and under half of the connection pool.
		TransactionsAtOnce: min(max(rate/20, 4), 8),
		// A heavy call can keep a core busy, so a team gets at most half of the cores.
		HeavyAtOnce:  min((rate+49)/50, max(cores/2, 1), 4),
		StorageBytes: int64(rate) * 100 * Megabyte,
	}
}

// Ports are the Service's dependencies.
type Ports struct {
	Transactor op.Transactor
	Store      Store
	Limiter    team.Limiter
	Clock      op.Clock
}

// Service holds teams to their limits. It is the Runner's [op.Limits].
type Service struct {
	ports  Ports
	limits Limits

	calls, heavy, transactions, writers *lines
	readings                            readings
	files                               files
}

// NewService returns a Service with no call in progress.
func NewService(ports Ports, limits Limits) *Service {
	return &Service{
		ports: ports, limits: limits,
		calls: newLines(limits.CallsAtOnce, 0), heavy: newLines(limits.HeavyAtOnce, patience),
		transactions: newLines(limits.TransactionsAtOnce, patience), writers: newLines(writersAtBook, patience),
		files: newFiles(),
	}
}

// Register attaches the operation to the Runner.
func (s *Service) Register(runner *op.Runner) { op.Handle(runner, GetUsage, s.usage) }

// side counts a team's people apart from its agents, so that a runaway agent cannot keep them from revoking it.
func side(teamID string, kind op.ActorKind) string { return teamID + ":" + string(kind) }

// Admit counts the call among the team's, waits for a turn if it is heavy, and checks that there is room for what it stores.
func (s *Service) Admit(ctx context.Context, actor op.Actor, definition *op.Definition) (leave func(), err error) {
	var held places
	if definition.Audience != op.Members {
		return held.leave, nil
	}
	defer held.leaveIfFailed(&err)
	if !held.take(ctx, s.calls, side(actor.TeamID, actor.Kind)) {
		return nil, op.Throttle(ctx, time.Second, fmt.Sprintf("this team may have %d calls in progress at once", s.limits.CallsAtOnce))
	}
	if definition.Heavy && !held.take(ctx, s.heavy, actor.TeamID) {
		return nil, op.Throttle(ctx, heavyRetry, fmt.Sprintf(
			"this team's heavy calls, such as imports, bundles and backtests, are limited to %d at once, and this one's turn did not come", s.limits.HeavyAtOnce))
	}
	if err := s.checkStorage(ctx, actor, definition); err != nil {
		return nil, err
	}
	if definition.Heavy && definition.Effect == op.Writes {
		held = append(held, func() { s.readings.forget(actor.TeamID) })
	}
	return held.leave, nil
}

// Queue waits for the book's other writers first, so that a waiting writer holds none of the team's
// transaction slots. The queue of a book's writers is not a limit, so it applies even when limits are off.
func (s *Service) Queue(ctx context.Context, teamID, lockedBook string) (leave func(), err error) {
	var held places
	defer held.leaveIfFailed(&err)
	if lockedBook != "" && !held.take(ctx, s.writers, teamID+":"+lockedBook) {
		return nil, &op.Error{Code: op.Unavailable, RetryAfter: time.Second, Message: "the book is busy with other writes: retry in 1 s"}
	}
	if teamID != "" && !held.take(ctx, s.transactions, teamID) {
		return nil, op.Throttle(ctx, time.Second, fmt.Sprintf(
			"this team may have %d calls at work in the database at once, and this one's turn did not come", s.limits.TransactionsAtOnce))
	}
	return held.leave, nil
}
