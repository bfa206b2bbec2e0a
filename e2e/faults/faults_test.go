//go:build linux

package faults

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// callsToRecover on each replica show that it works again, and put new writes between two faults.
	callsToRecover = 8
	commitsInDoubt = 6
	// replicaPause is longer than a replica waits for Redis.
	replicaPause = 1500 * time.Millisecond
)

// fault is one kind of failure. inflict returns once its cause is over, and the replicas must recover by themselves.
type fault struct {
	name string
	// times is how often it comes in every run. weight is its share of a longer run's other faults, and is high for the quick ones.
	times, weight int
	inflict       func()
}

// schedule is at least count faults in a seeded order. It ends with commits in doubt, so that no restart clears a cache that they have spoilt.
func (d *deployment) schedule(random *rand.Rand, k *desk, count int) []fault {
	either := func() *replica { return d.replicas[random.IntN(len(d.replicas))] }
	inDoubt := []fault{
		{"lose the replies to commits", 1, 24, func() { d.lose(&d.relay.repliesToLose) }},
		{"lose commits on their way", 1, 18, func() { d.lose(&d.relay.commitsToLose) }},
	}
	var all, weighted []fault
	for _, kind := range append(slices.Clone(inDoubt),
		fault{"kill a replica", 3, 16, func() { d.killReplica(either()) }},
		fault{"stop a replica", 1, 4, func() { d.stopReplica(either()) }},
		fault{"pause a replica", 1, 5, func() { d.pauseReplica(either()) }},
		fault{"kill Postgres", 3, 7, func() { d.postgres.freeze().signal(syscall.SIGKILL) }},
		fault{"kill one of Postgres's processes", 1, 6, d.postgres.crashBackend},
		fault{"end every session in Postgres", 1, 14, d.endSessions},
		fault{"freeze Postgres", 1, 1, func() { d.freezePostgres(k) }},
		fault{"kill Redis", 2, 2, d.killRedis},
		fault{"freeze Redis", 2, 1, d.freezeRedis},
		fault{"empty Redis", 2, 2, d.emptyRedis},
	) {
		all = append(all, slices.Repeat([]fault{kind}, kind.times)...)
		weighted = append(weighted, slices.Repeat([]fault{kind}, kind.weight)...)
	}
	for len(all)+len(inDoubt) < count {
		all = append(all, weighted[random.IntN(len(weighted))])
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return append(all, inDoubt...)
}

func (d *deployment) killReplica(r *replica) { r.replace(d.t, r.Kill) }

func (d *deployment) stopReplica(r *replica) {
	r.replace(d.t, func() { require.NoError(d.t, r.Stop()) })
}

func (d *deployment) pauseReplica(r *replica) {
	require.NoError(d.t, r.Signal(syscall.SIGSTOP))
	time.Sleep(replicaPause)
	require.NoError(d.t, r.Signal(syscall.SIGCONT))
}

func (d *deployment) lose(left *atomic.Int64) {
	left.Store(commitsInDoubt)
	await(d.t, "the commits are in doubt", func() bool { return left.Load() == 0 })
}

func (d *deployment) endSessions() {
	d.postgres.execute(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`)
}

// freezePostgres lasts until each replica has turned a caller away on each surface: none may wait for the thaw.
func (d *deployment) freezePostgres(k *desk) {
	defer d.postgres.freeze().signal(syscall.SIGCONT)
	var calls sync.WaitGroup
	for _, r := range d.replicas {
		for _, call := range []request{k.curve(), k.recall(), page(k.owner.Client, "/trades")} {
			calls.Go(func() {
				got, err := call.send(d.t.Context(), r.URL)
				if assert.NoError(d.t, err) {
					_, retry, err := got.judge()
					assert.True(d.t, retry, "%s: %v", call.path, err)
				}
			})
		}
	}
	calls.Wait()
	for _, r := range d.replicas {
		await(d.t, "each replica has noticed", func() bool { return strings.Contains(r.Log(), "postgres has stopped answering") })
		report := r.health(d.t)
		assert.Equal(d.t, http.StatusServiceUnavailable, report.Code)
		assert.Contains(d.t, report.Down, "postgres")
	}
}

func (d *deployment) killRedis() {
	d.redis.Kill()
	d.carryOnWithoutRedis()
	d.redis.start()
}

func (d *deployment) freezeRedis() {
	d.redis.signal(syscall.SIGSTOP)
	defer d.redis.signal(syscall.SIGCONT)
	d.carryOnWithoutRedis()
}

func (d *deployment) emptyRedis() {
	d.awaitCooldown()
	d.redis.empty()
	d.awaitCooldown()
}

func (d *deployment) carryOnWithoutRedis() {
	d.awaitCalls()
	d.awaitCooldown()
	for _, r := range d.replicas {
		await(d.t, "each replica says that it is ready without Redis", func() bool {
			return assert.ObjectsAreEqual(health{Code: http.StatusOK, Status: "degraded", Down: []string{"redis"}}, r.health(d.t))
		})
	}
}

func (d *deployment) awaitCooldown() {
	before := d.heldBack.Load()
	await(d.t, "a cooldown holds an order back", func() bool { return d.heldBack.Load() > before })
}

func (d *deployment) awaitCalls() {
	before := make([]int64, len(d.replicas))
	for i, r := range d.replicas {
		before[i] = r.answered.Load()
	}
	for i, r := range d.replicas {
		await(d.t, "each replica answers calls", func() bool { return r.answered.Load() >= before[i]+callsToRecover })
	}
}

func (d *deployment) awaitRecovery() {
	for _, r := range d.replicas {
		await(d.t, "each replica is ready", func() bool { return r.health(d.t).Status == "ok" })
	}
	d.awaitCalls()
}
