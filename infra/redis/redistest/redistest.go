// Package redistest gives tests a Redis: the real one that
// BALLAST_TEST_REDIS_URL names, else one in process.
package redistest

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/redis"
)

// tries allow for a machine so busy that a first ping takes over a second.
const tries = 10

// New returns a client that shares no keys with any other, and closes it when
// the test ends.
func New(t testing.TB) *redis.Client {
	t.Helper()
	client, err := redis.Open(t.Context(), URL())
	for try := 1; try < tries && redis.IsTransient(err); try++ {
		client, err = redis.Open(t.Context(), URL())
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() }) // a test of a lost Redis closes it first
	return client
}

// URL is a value for redis.Open or REDIS_URL, empty for in process. Each call
// names keys of its own, so replicas under test must share one result.
func URL() string {
	url := os.Getenv("BALLAST_TEST_REDIS_URL")
	if url == "" {
		return ""
	}
	separator := "?"
	if strings.Contains(url, "?") {
		separator = "&"
	}
	return url + separator + "key_prefix=test-" + rand.Text() + ":"
}
