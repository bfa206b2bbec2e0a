package redis_test

import (
	"net"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/redis"
)

func open(t *testing.T, url string) *redis.Client {
	t.Helper()
	client, err := redis.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

func TestTheInProcessRedisNeedsItsPassword(t *testing.T) {
	_, err := redis.Open(t.Context(), "redis://"+open(t, "").Pool().Options().Addr)
	assert.ErrorContains(t, err, "NOAUTH")
}

func TestClientsShareLimitsOnlyUnderOnePrefix(t *testing.T) {
	url := "redis://" + miniredis.RunT(t).Addr()
	allowed := func(url string) bool {
		wait, err := open(t, url).Allow(t.Context(), "k", 1, 1, time.Hour)
		require.NoError(t, err)
		return wait == 0
	}

	assert.True(t, allowed(url))
	assert.False(t, allowed(url))
	assert.True(t, allowed(url+"?key_prefix=staging:"))
}

func TestALostRedisIsAnErrorUntilItReturns(t *testing.T) {
	server := miniredis.RunT(t)
	client := open(t, "redis://"+server.Addr())

	server.Close()
	_, err := client.Allow(t.Context(), "k", 1, 1, time.Second)
	require.Error(t, err)
	require.Error(t, client.Ping(t.Context()))

	require.NoError(t, server.Restart())
	assert.Eventually(t, func() bool { return client.Ping(t.Context()) == nil }, time.Minute, 20*time.Millisecond)
}

func TestASilentServerTimesOut(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()

	_, err = redis.Open(t.Context(), "redis://"+silent.Addr().String())

	var cause net.Error
	require.ErrorAs(t, err, &cause)
	assert.True(t, cause.Timeout())
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"redis://:hunter2@localhost:port", "http://:hunter2@localhost", "redis://:hunter2@localhost/x"} {
		_, err := redis.Open(t.Context(), url)
		require.ErrorContains(t, err, "the form is redis://")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
