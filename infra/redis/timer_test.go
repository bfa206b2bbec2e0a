package redis_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestATimerRunsOutAndCannotBeShortened(t *testing.T) {
	t.Parallel()
	client := redistest.New(t)
	left := func(key string) time.Duration {
		left, err := client.TimerLeft(t.Context(), key)
		assert.NoError(t, err)
		return left
	}
	assert.Zero(t, left("long"))

	require.NoError(t, client.StartTimer(t.Context(), "long", time.Hour))
	require.NoError(t, client.StartTimer(t.Context(), "long", time.Millisecond))
	require.NoError(t, client.StartTimer(t.Context(), "short", 50*time.Millisecond))
	assert.Eventually(t, func() bool { return left("short") == 0 }, time.Minute, 10*time.Millisecond)
	assert.InDelta(t, 60, left("long").Minutes(), 2)
}
