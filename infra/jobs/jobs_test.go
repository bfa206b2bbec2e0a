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
