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
	// OnEveryReplica runs it without a job, for work that is too frequent to store or too urgent to wait for a new leader.
	OnEveryReplica bool
}

// repeat runs the sweep until ctx ends. Of several failures in a row, it logs one a minute.
func (s Sweep) repeat(ctx context.Context, logger *slog.Logger) {
	var logged time.Time
	for ctx.Err() == nil {
		if err := s.Run(ctx); err != nil && ctx.Err() == nil && time.Since(logged) > time.Minute {
			logger.WarnContext(ctx, "a sweep failed", "sweep", s.Name, "cause", err)
			logged = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(s.Every):
		}
	}
}

type sweepArgs struct {
	Name string `json:"name"`
}

func (sweepArgs) Kind() string { return "sweep" }

// job describes one run of the sweep. It is never retried, since the next run does its work. It is unique only
// within its interval: a run whose replica died stays marked as running, and must not block later runs.
func (s Sweep) job() (river.JobArgs, *river.InsertOpts) {
	unique := river.UniqueOpts{ByArgs: true, ByPeriod: s.Every, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
	return sweepArgs{Name: s.Name}, &river.InsertOpts{MaxAttempts: 1, UniqueOpts: unique}
}

// Queue is this replica's share of the background work.
type Queue struct {
	client    *river.Client[*sql.Tx]
	stopLoops func()
}

// Start works until Stop.
func Start(ctx context.Context, pool *sql.DB, logger *slog.Logger, sweeps []Sweep, tasks ...Task) (*Queue, error) {
	byName := map[string]Sweep{}
	var schedule []*river.PeriodicJob
	for _, sweep := range sweeps {
		if sweep.OnEveryReplica {
			continue
		}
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
	addTasks(workers, queues, logger, tasks)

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
	running, stopLoops := context.WithCancel(context.WithoutCancel(ctx))
	go keepAddingBackups(running, client, logger)
	for _, sweep := range sweeps {
		if sweep.OnEveryReplica {
			go sweep.repeat(running, logger)
		}
	}
	return &Queue{client: client, stopLoops: stopLoops}, nil
}

// Stop cancels the running jobs, which are safe to repeat, and waits until they end or ctx does.
func (q *Queue) Stop(ctx context.Context) error {
	q.stopLoops()
	if err := q.client.StopAndCancel(ctx); err != nil {
		return fmt.Errorf("left behind a job that did not end when cancelled: %w", err)
	}
	return nil
}

// warningsOnly drops River's log records below the level of a warning.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
