package jobs_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// To the queue, a run that hangs is the same as one whose replica has died: both stay marked as running.
func TestASweepThatNeverEndsHoldsUpNoLaterOne(t *testing.T) {
	var runs atomic.Int64
	sweep := jobs.Sweep{Name: "stuck", Every: time.Second, Run: func(ctx context.Context) error {
		if runs.Add(1) == 1 {
			<-ctx.Done()
		}
		return nil
	}}
	queue, err := jobs.Start(t.Context(), pgtest.DB().Pool(), slog.New(slog.DiscardHandler), []jobs.Sweep{sweep})
	require.NoError(t, err)
	assert.Eventually(t, func() bool { return runs.Load() > 1 }, time.Minute, 20*time.Millisecond)
	assert.NoError(t, queue.Stop(t.Context()))
}

func TestAnAbandonedTaskIsTakenOverOnce(t *testing.T) {
	pool := pgtest.DB().Pool()
	// As a replica leaves it that dies just after it has fetched the job.
	_, err := pool.ExecContext(t.Context(), `
		INSERT INTO river_job (kind, queue, args, state, attempt, max_attempts, attempted_at)
		VALUES ('task', 'slow', '{"name": "slow", "subject_id": "left"}', 'running', 1, 25, now() - interval '1 minute')`)
	require.NoError(t, err)
	var runs atomic.Int64
	task := jobs.Task{Name: "slow", Workers: 1, Run: func(ctx context.Context, _, _ string) (time.Duration, error) {
		runs.Add(1)
		<-ctx.Done()
		return 0, nil
	}}
	queue, err := jobs.Start(t.Context(), pool, slog.New(slog.DiscardHandler), nil, task)
	require.NoError(t, err)
	defer func() { assert.NoError(t, queue.Stop(t.Context())) }()
	require.Eventually(t, func() bool { return runs.Load() == 1 }, time.Minute, 20*time.Millisecond)

	require.NoError(t, queue.AddBackups(t.Context()))
	var count int
	require.NoError(t, pool.QueryRowContext(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'task'`).Scan(&count))
	assert.Equal(t, 2, count, "the abandoned job gets no second backup, and its backup is too young for one")
}

func TestAJobThatIgnoresCancellationHoldsUpAStopOnlyUntilItsDeadline(t *testing.T) {
	database := pgtest.NewDatabase(t)
	require.NoError(t, database.Migrate(t.Context()))
	started, release := make(chan struct{}), make(chan struct{})
	sweep := jobs.Sweep{Name: "deaf", Every: time.Hour, Run: func(context.Context) error {
		close(started)
		<-release
		return nil
	}}
	queue, err := jobs.Start(t.Context(), database.Pool(), slog.New(slog.DiscardHandler), []jobs.Sweep{sweep})
	require.NoError(t, err)
	<-started
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	assert.ErrorContains(t, queue.Stop(ctx), "left behind a job")
	close(release)
	assert.NoError(t, queue.Stop(t.Context()))
}
