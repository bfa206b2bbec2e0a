//go:build linux

package faults

import (
	"os"
	"syscall"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// redis is a redis-server of the test's own.
type redis struct {
	*harness.Redis
	t *testing.T
}

// newRedis chooses where the server will listen, and does not start it.
func newRedis(t *testing.T) *redis {
	t.Helper()
	// With a real Redis named for the other tests, a missing redis-server is a failure.
	if os.Getenv("BALLAST_TEST_REDIS_URL") == "" {
		testenv.RedisServer.Require(t)
	}
	server, err := harness.NewRedis()
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	return &redis{Redis: server, t: t}
}

func (r *redis) start() { require.NoError(r.t, r.Start()) }

func (r *redis) signal(signal syscall.Signal) { require.NoError(r.t, r.Signal(signal)) }

func (r *redis) empty() {
	client := goredis.NewClient(&goredis.Options{Addr: r.Address, Password: r.Password, ReadTimeout: waitLimit})
	defer client.Close()
	require.NoError(r.t, client.FlushAll(r.t.Context()).Err())
}
