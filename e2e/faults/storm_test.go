//go:build linux

package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e/harness"
)

var (
	seed       = flag.Uint64("seed", 1, "decides the order of the faults, and what each caller does")
	faultCount = flag.Int("faults", 0, "how many faults to inflict, if more than the usual few of each kind")
)

const (
	teams, tradersInTeam = 3, 2
	// thinkingTime between a caller's steps leaves a busy machine some CPU for the checks.
	thinkingTime = 100 * time.Millisecond
)

func TestNoFaultLosesDoublesOrHurriesAnything(t *testing.T) {
	d, authority := newDeployment(t), startHungAuthority(t)
	d.redis.start()
	for range 2 {
		d.addReplica(append(authority.flags, "--demo-cooldown", cooldownLength.String(), "--alert-hosts", "127.0.0.1")...)
	}
	var desks []*desk
	for range teams {
		desks = append(desks, d.newDesk())
	}

	pit := pitChecks{d, d.newPit()}

	finish := d.startCallers(desks, pit.pit)
	d.awaitRecovery()
	schedule := d.schedule(rand.New(rand.NewPCG(*seed, 0)), desks[0], *faultCount)
	for i, fault := range schedule {
		started, refusals := time.Now(), d.refusals.Load()
		t.Logf("%d of %d: %s", i+1, len(schedule), fault.name)
		fault.inflict()
		d.awaitRecovery()
		t.Logf("  over in %.1f s; %d calls were told to retry", time.Since(started).Seconds(), d.refusals.Load()-refusals)
	}
	finish()
	require.False(t, t.Failed())
	require.GreaterOrEqual(t, len(schedule), max(20, *faultCount))

	assert.True(t, finds(d.checkAnchors, desks[0]), "nothing is anchored while the authority hangs")
	authority.release()
	d.awaitAnchors(desks)
	for _, k := range desks {
		t.Logf("%d writes were acknowledged, of %d trades and %d cooldowns", len(k.events), len(k.trades), len(k.cooldowns))
		for _, check := range []check{d.checkWrites, d.checkDerivedState, d.checkCaches, d.checkChain, d.checkBundle, d.checkAnchors, d.checkCooldowns} {
			check(t, k)
		}
	}
	pit.awaitAlerts()
	pit.report()
	for _, check := range pit.all() {
		check(t, pit.desk)
	}
	require.False(t, t.Failed())
	d.showThatTheChecksCanFail(desks)
	pit.showThatTheChecksCanFail()
}

// startCallers sets every desk to work. After finish, each caller has had the answer to its last call.
func (d *deployment) startCallers(desks []*desk, p *pit) (finish func()) {
	var (
		callers  sync.WaitGroup
		finished atomic.Bool
		count    uint64
	)
	d.t.Cleanup(callers.Wait) // the test's context has ended by then
	newCaller := func() *caller {
		count++
		return &caller{
			deployment: d, name: fmt.Sprint("caller", count),
			choices: rand.New(rand.NewPCG(*seed, count)), route: rand.New(rand.NewPCG(count, *seed)),
		}
	}
	ctx := d.t.Context()
	succeeded := func(err error) bool { return ctx.Err() == nil && assert.NoError(d.t, err) }
	repeat := func(step func(context.Context) error) {
		callers.Go(func() {
			for !finished.Load() && succeeded(step(ctx)) {
				time.Sleep(thinkingTime)
			}
		})
	}
	for _, k := range desks {
		for second := range tradersInTeam {
			repeat((&trader{caller: newCaller(), desk: k, second: second}).step)
		}
		presser, reader, sealer := newCaller(), newCaller(), newCaller()
		repeat(func(ctx context.Context) error { return presser.pressOrder(ctx, k) })
		repeat(func(ctx context.Context) error { return reader.browse(ctx, k) })
		day := ask[trail.Status](d.t, d.replicas[0], rest(k.owner.Client, http.MethodGet, "audit", nil)).LastEventAt.UTC().Format(time.DateOnly)
		callers.Go(func() { succeeded(sealer.sealDay(ctx, k, day)) })
	}
	for _, w := range p.dealers {
		w.caller = newCaller()
		repeat(w.step)
	}
	repeat(p.halter(newCaller()))
	return func() {
		finished.Store(true)
		callers.Wait()
	}
}

// awaitAnchors leaves the work to the replicas' sweep, and only skips the minutes before it is due:
// the back-off after a failed timestamp, and the sweep's interval, which a newly elected leader starts with a run.
func (d *deployment) awaitAnchors(desks []*desk) {
	d.postgres.execute(`UPDATE anchor_requests SET next_attempt_at = now(); DELETE FROM river_leader`)
	conn, started := d.postgres.connect(), time.Now()
	await(d.t, "every checkpoint has its timestamp", func() bool {
		var waiting int
		require.NoError(d.t, conn.QueryRow(d.t.Context(), `SELECT count(*) FROM anchor_requests`).Scan(&waiting))
		return waiting == 0
	})
	d.t.Logf("anchoring caught up for %d teams in %.1f s", len(desks), time.Since(started).Seconds())
}

type findingCounter int

func (c *findingCounter) Errorf(string, ...any) { *c++ }

func finds(check check, k *desk) bool {
	var findings findingCounter
	check(&findings, k)
	return findings > 0
}

// showThatTheChecksCanFail does the damage that the faults must not, to teams that have just passed.
func (d *deployment) showThatTheChecksCanFail(desks []*desk) {
	doubled, lost, edited := desks[0], desks[1], desks[2]

	// As if a retry had been stored as a trade of its own.
	ask[harness.None](d.t, d.replicas[0], rest(doubled.agent.Client, http.MethodPost, "trades", trade{firstTradeAt, 5}.input()))
	assert.True(d.t, finds(d.checkWrites, doubled), "a doubled write")
	assert.True(d.t, finds(d.checkDerivedState, doubled), "state that counts a trade twice")
	assert.True(d.t, finds(d.checkCaches, doubled), "a cache that counts a trade twice")

	d.postgres.execute(`DELETE FROM events`+ofTeam+` AND seq = (SELECT max(seq) FROM events`+ofTeam+` AND type = $2)`, lost.owner.Team, ledger.TradeRecorded)
	assert.True(d.t, finds(d.checkWrites, lost), "a lost write")

	d.postgres.execute(`UPDATE intents SET closed_at = created_at`+ofTeam, edited.owner.Team)
	assert.True(d.t, finds(d.checkCooldowns, edited), "a fill within its cooldown")

	d.postgres.execute(`UPDATE events SET body = body || ' '`+ofTeam+` AND seq = 2`, edited.owner.Team)
	assert.True(d.t, finds(d.checkChain, edited), "an edited event")
	assert.True(d.t, finds(d.checkBundle, edited), "an edited event in a bundle")
}
