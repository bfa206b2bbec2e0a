//go:build linux

package faults

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// deployment is some replicas and all that they depend on.
type deployment struct {
	t        *testing.T
	postgres *postgres
	relay    *relay
	redis    *redis
	secret   string
	replicas []*replica

	// refusals counts the calls that were told to retry, and heldBack the confirmations that a cooldown stopped.
	refusals, heldBack atomic.Int64
}

// newDeployment starts Postgres, but neither Redis nor a replica.
func newDeployment(t *testing.T) *deployment {
	t.Helper()
	require.NoError(t, harness.DependOn("../.."))
	d := &deployment{t: t, redis: newRedis(t), postgres: startPostgres(t), secret: rand.Text()}
	d.relay = startRelay(t, d.postgres)
	return d
}

// options have a rate limit that is never reached, so that every call asks Redis.
func (d *deployment) options(flags ...string) harness.Options {
	return harness.Options{
		Flags: append([]string{"--rate-limit", "10000"}, flags...),
		Env:   []string{"DATABASE_URL=" + d.relay.url, "REDIS_URL=" + d.redis.URL(), "BALLAST_SECRET=" + d.secret},
	}
}

func (d *deployment) addReplica(flags ...string) *replica {
	server, err := binary.Serve(d.options(flags...))
	require.NoError(d.t, err)
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Log(lastErrors(server.Log()))
		}
		assert.NoError(d.t, server.Close())
	})
	r := &replica{Server: server}
	r.address.Store(new(server.URL))
	d.replicas = append(d.replicas, r)
	return r
}

func lastErrors(log string) string {
	var errors []string
	for line := range strings.Lines(log) {
		if strings.Contains(line, `"level":"ERROR"`) && !strings.Contains(line, `"outcome":"unavailable"`) {
			errors = append(errors, line)
		}
	}
	return strings.Join(errors[max(0, len(errors)-20):], "")
}

// replica is a server as a load balancer sees it.
type replica struct {
	*harness.Server
	// address is nil from just before the test ends the process until another has started.
	address atomic.Pointer[string]
	// answered counts its calls that succeeded.
	answered atomic.Int64
}

// replace ends the process in the given way, and starts another.
func (r *replica) replace(t *testing.T, end func()) {
	r.address.Store(nil)
	end()
	assert.NotContains(t, r.Log(), "DATA RACE")
	require.NoError(t, r.Restart())
	r.address.Store(new(r.URL))
}

// health is the reply of /readyz.
type health struct {
	Code   int
	Status string
	Down   []string
}

func (r *replica) health(t *testing.T) health {
	got, err := request{method: http.MethodGet, path: "/readyz"}.send(t.Context(), r.URL)
	require.NoError(t, err)
	report := health{Code: got.status}
	require.NoError(t, json.Unmarshal(got.body, &report))
	return report
}

// hungAuthority takes requests for timestamps, and answers none until it is released.
type hungAuthority struct {
	flags   []string
	release func()
}

func startHungAuthority(t *testing.T) hungAuthority {
	authority, released := &tsatest.Authority{Identity: tsatest.NewIdentity(t, nil)}, make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-released
		authority.ServeHTTP(w, r)
	}))
	release := sync.OnceFunc(func() { close(released) })
	t.Cleanup(server.Close)
	t.Cleanup(release)
	return hungAuthority{flags: []string{"--tsa-url", server.URL, "--tsa-roots", authority.RootsFile}, release: release}
}
