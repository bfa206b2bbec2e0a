// Package jobs runs background work on River, so that replicas share it through Postgres.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"
)

const (
	sweepWorkers = 2
	sweepTimeout = 10 * time.Minute
)

// Sweep is work that one replica does at start-up and then at intervals. River
// keeps the schedule only in memory, so Run must find what is due by itself,
// and be harmless to repeat, even while an earlier run goes on.
type Sweep struct {
	// Name is stored with each job.
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

type sweepArgs struct {
	Name string `json:"name"`
}

func (sweepArgs) Kind() string { return "sweep" }

// job is one run of the sweep, and the next run is its retry. It is unique only within its
// interval, so that a run whose replica died, and which stays marked as running, holds up no later one.
func (s Sweep) job() (river.JobArgs, *river.InsertOpts) {
	unique := river.UniqueOpts{ByArgs: true, ByPeriod: s.Every, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
	return sweepArgs{Name: s.Name}, &river.InsertOpts{MaxAttempts: 1, UniqueOpts: unique}
}

// Queue is this replica's share of the background work.
type Queue struct {
	client       *river.Client[*sql.Tx]
	inHand       *inHand
	stopRescuing func()
}

// Start works until Stop.
func Start(ctx context.Context, pool *sql.DB, logger *slog.Logger, sweeps []Sweep, tasks ...Task) (*Queue, error) {
	byName := map[string]Sweep{}
	var schedule []*river.PeriodicJob
	for _, sweep := range sweeps {
		byName[sweep.Name] = sweep
		schedule = append(schedule, river.NewPeriodicJob(river.PeriodicInterval(sweep.Every), sweep.job, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[sweepArgs]) error {
		sweep, ok := byName[job.Args.Name]
		if !ok {
			return fmt.Errorf("this build has no sweep named %q", job.Args.Name)
		}
		if err := sweep.Run(ctx); err != nil {
			logger.ErrorContext(ctx, "a sweep failed", "sweep", sweep.Name, "cause", err)
			return err
		}
		return nil
	}))
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: sweepWorkers}}
	inHand := addTasks(workers, queues, logger, tasks)

	client, err := river.NewClient(riverdatabasesql.New(pool), &river.Config{
		Logger:               slog.New(warningsOnly{logger.Handler()}),
		Queues:               queues,
		Workers:              workers,
		PeriodicJobs:         schedule,
		JobTimeout:           sweepTimeout,
		RescueStuckJobsAfter: sweepTimeout,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	// River would take the end of ctx as an order to stop at once.
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, fmt.Errorf("start the job queue: %w", err)
	}
	rescuing, stopRescuing := context.WithCancel(context.WithoutCancel(ctx))
	go inHand.keepRescuing(rescuing, pool, logger)
	return &Queue{client: client, inHand: inHand, stopRescuing: stopRescuing}, nil
}

// Stop cancels the work in hand, which is safe to do again, and waits for it to end.
func (q *Queue) Stop(ctx context.Context) error {
	q.stopRescuing()
	return q.client.StopAndCancel(ctx)
}

// warningsOnly drops River's running commentary.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
