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

func TestATaskIsTakenOverOnlyIfNobodyHasItInHand(t *testing.T) {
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

	_, err = pool.ExecContext(t.Context(), `UPDATE river_job SET attempted_at = now() - interval '1 minute' WHERE kind = 'task'`)
	require.NoError(t, err)
	require.NoError(t, queue.Rescue(t.Context(), pool))
	var state string
	require.NoError(t, pool.QueryRowContext(t.Context(), `SELECT state FROM river_job WHERE kind = 'task'`).Scan(&state))
	assert.Equal(t, "running", state)
}
