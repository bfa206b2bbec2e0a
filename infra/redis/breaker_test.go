package redis_test

import (
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheFirstCallerWaitsForAFrozenRedis(t *testing.T) {
	server := miniredis.RunT(t)
	client := open(t, "redis://"+server.Addr())

	server.Lock() // which every command needs
	_, first := client.TimerLeft(t.Context(), "k")
	_, command := client.TimerLeft(t.Context(), "k")
	_, pipeline := client.Allow(t.Context(), "k", 1, 1, time.Second)
	server.Unlock()

	require.Error(t, first)
	assert.NotContains(t, first.Error(), "stopped answering")
	assert.ErrorContains(t, command, "stopped answering")
	assert.ErrorContains(t, pipeline, "stopped answering")
	assert.Eventually(t, func() bool { return client.Ping(t.Context()) == nil }, time.Minute, 20*time.Millisecond)
}
