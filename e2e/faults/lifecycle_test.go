//go:build linux

package faults

import (
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAReplicaWaitsAtStartForPostgresAndRedis(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.relay.closed.Store(true)
	// Until Redis starts, its port hangs up on callers, as a container's does.
	placeholder, err := net.Listen("tcp", d.redis.Address)
	require.NoError(t, err)
	defer placeholder.Close()
	started := make(chan error, 1)
	go func() {
		server, err := binary.Serve(d.options("--start-wait", waitLimit.String()))
		if err == nil {
			assert.Regexp(t, `(?s)waiting for a server.*reach Postgres.*waiting for a server.*reach Redis`, server.Log())
			err = server.Close()
		}
		started <- err
		_ = placeholder.Close() // in case it never came
	}()

	await(t, "the replica tries Postgres again", func() bool { return d.relay.turnedAway.Load() > 2 || len(started) > 0 })
	d.relay.closed.Store(false)
	// Each try is a connection, and another in case that was stale.
	for range 3 {
		if conn, err := placeholder.Accept(); err == nil {
			_ = conn.Close()
		}
	}
	_ = placeholder.Close()
	d.redis.start()
	assert.NoError(t, <-started)
}

func TestTheWaitAtStartEnds(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.redis.start()
	d.redis.Password = "wrong"
	_, err := binary.Serve(d.options())
	require.ErrorContains(t, err, "WRONGPASS")
	assert.NotContains(t, err.Error(), "waiting for a server", "no wait cures a wrong password")

	d.relay.url = strings.Replace(d.relay.url, "/ballast?", "/absent?", 1)
	_, err = binary.Serve(d.options())
	require.ErrorContains(t, err, `database "absent" does not exist`)
	assert.NotContains(t, err.Error(), "waiting for a server")

	d.relay.closed.Store(true)
	_, err = binary.Serve(d.options("--start-wait", "1s"))
	assert.ErrorContains(t, err, "gave up after 1s (--start-wait): reach Postgres")
}

func TestAStoppingReplicaSaysSoAndThenFinishesItsCalls(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.redis.start()
	r := d.addReplica("--drain-delay", "6s")
	k := d.newDesk()

	// A lock on the book keeps a write in flight.
	holder, watcher := d.postgres.connect(), d.postgres.connect()
	_, err := holder.Exec(t.Context(), `BEGIN; SELECT FROM books FOR UPDATE`)
	require.NoError(t, err)
	answered := make(chan error, 1)
	go func() {
		_, err := harness.REST[harness.None](t.Context(), k.agent.Client, http.MethodPost, "trades", trade{firstTradeAt, 5}.input())
		answered <- err
	}()
	await(t, "the write waits for the book", func() (waiting bool) {
		require.NoError(t, watcher.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)`).Scan(&waiting))
		return waiting
	})

	require.NoError(t, r.Signal(syscall.SIGTERM))
	await(t, "the replica is not ready", func() bool { return r.health(t).Code != http.StatusOK })
	assert.Equal(t, health{Code: http.StatusServiceUnavailable, Status: "stopping"}, r.health(t))
	ask[harness.None](t, r, k.curve()) // what the load balancer still sends is served
	await(t, "the replica takes no more calls", func() bool {
		_, err := request{method: http.MethodGet, path: "/healthz"}.send(t.Context(), r.URL)
		return err != nil
	})

	require.Empty(t, answered)
	_, err = holder.Exec(t.Context(), `ROLLBACK`)
	require.NoError(t, err)
	assert.NoError(t, <-answered)
	assert.NoError(t, r.Wait())
	assert.Len(t, storedRows[struct{ ID string }](d, k, `SELECT id FROM trades`+ofTeam), 1)
}

func TestARevokedTokenStopsOnBothReplicasEvenWithoutRedis(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.redis.start()
	first, _ := d.addReplica(), d.addReplica()
	k := d.newDesk()
	calls := []request{k.curve(), k.recall()}
	for _, r := range d.replicas {
		for _, call := range calls {
			ask[harness.None](t, r, call)
		}
	}

	d.redis.Kill()
	ask[harness.None](t, first, rest(k.owner.Client, http.MethodDelete, "tokens/"+k.agent.TokenID, nil))
	for _, r := range d.replicas {
		for _, call := range calls {
			got, err := call.send(t.Context(), r.URL)
			require.NoError(t, err)
			assert.Equal(t, http.StatusUnauthorized, got.status)
		}
	}
}
