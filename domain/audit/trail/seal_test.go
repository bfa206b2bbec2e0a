package trail_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestASweepCatchesUpOnEveryFinishedDayWithEvents(t *testing.T) {
	d := newDesk(t)
	ends := map[int]int64{}
	for _, day := range []int{1, 2, 5, 9} {
		d.SetTime(march(day, 12))
		ends[day] = d.remember(fmt.Sprint("a", day), fmt.Sprint("b", day), fmt.Sprint("c", day))
	}
	assert.Equal(t, audit.Day("2026-03-01"), must(d, trail.GetAuditStatus, ``).OverdueDay)
	d.sweepAt(march(9, 23))
	d.sweepAt(march(9, 23))

	seals, links := d.seals(), d.Chain()
	require.Len(t, seals, 3)
	want := audit.Checkpoint{Type: "ballast.checkpoint", Version: 1, TeamID: d.Owner.TeamID, Final: true, Root: audit.GenesisHash,
		SignedAt: op.At(march(9, 23)), KeyID: d.trail.Keys.Current().ID}
	for i, day := range []int{1, 2, 5} {
		want.Day, want.FirstSeq, want.LastSeq = audit.DayOf(march(day, 0)), want.LastSeq+1, ends[day]
		want.PrevRoot, want.Root, want.LastDataHash = want.Root, d.rootOf(day), links[ends[day]-1].DataHash
		got, err := audit.ParseCheckpoint(seals[i].Body)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assert.EqualValues(t, 3, d.authority.Requests.Load())
	assert.Equal(t, trail.Status{
		HeadSeq: ends[9], HeadHash: links[len(links)-1].DataHash, LastEventAt: new(march(9, 12)),
		SealedThrough: "2026-03-05", UnsealedEvents: 3, Anchoring: true, KeyID: want.KeyID,
	}, must(d, trail.GetAuditStatus, ``))

	quiet := d.root(3, `"rebuild":true,`)
	assert.False(t, quiet.Verified || quiet.Rebuilt)
	assert.Nil(t, quiet.StoredRoot)
	assert.Contains(t, *quiet.Reason, "no event was recorded")
}

func TestSealingWaitsForAWriteThatHoldsTheHeadAtMidnight(t *testing.T) {
	d := newDesk(t)
	beforeMidnight := march(2, 0).Add(-time.Microsecond)
	d.SetTime(march(2, 0))
	swept := make(chan error, 1)
	var inFlight op.Receipt
	require.NoError(t, d.InTeam(func(ctx context.Context) (err error) {
		inFlight, err = audit.Chain{Store: auditstore.Chain{}}.Append(ctx, d.Owner, beforeMidnight, []op.Event{{Type: "test.written", SubjectID: "x"}})
		go func() { swept <- d.trail.Sweep(t.Context()) }()
		require.Eventually(t, func() (waiting bool) {
			row := pgtest.DB().Pool().QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity
				WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE chain_heads SET not_before%')`)
			return row.Scan(&waiting) == nil && waiting
		}, time.Minute, 10*time.Millisecond, "the sweep must wait for the head")
		return err
	}))
	require.NoError(t, <-swept)
	assert.Equal(t, inFlight.Seq, d.seals()[0].LastSeq)

	// A replica whose clock is behind cannot write into the sealed day.
	d.SetTime(beforeMidnight)
	late := d.remember("late")
	assert.Equal(t, march(2, 0), d.Chain()[late-1].ChainedAt)
	assert.True(t, must(d, trail.VerifyAuditChain, ``).Verified)
}

func TestTwoReplicasSealEachDayOnceWhileWritesCrossMidnight(t *testing.T) {
	slow := newDesk(t)
	ahead := []desk{slow.on(pgtest.NewReplica(t)), slow.on(pgtest.NewReplica(t))}
	const days, writers, writes = 5, 3, 4
	for day := 1; day <= days; day++ {
		slow.SetTime(march(day+1, 0).Add(-time.Second))
		slow.remember(fmt.Sprint("first of ", day))
		var work sync.WaitGroup
		for writer := range writers {
			work.Go(func() {
				for i := range writes {
					_, err := try(slow, ledger.RememberTrade, usual+`"trade_id":"%d-%d-%d"`, day, writer, i)
					assert.NoError(t, err)
				}
			})
		}
		for _, replica := range ahead {
			replica.SetTime(march(day+1, 0))
			work.Go(func() { assert.NoError(t, replica.trail.Sweep(t.Context())) })
		}
		work.Wait()
	}

	require.Len(t, slow.seals(), days)
	for day := 1; day <= days; day++ {
		assert.Equal(t, slow.rootOf(day), slow.root(day, ``).Checkpoint.Root, "day %d", day)
	}
	assert.EqualValues(t, days, slow.authority.Requests.Load())
	assert.True(t, must(slow, trail.VerifyAuditChain, ``).Verified)
}

func TestRebuildAddsInterimCheckpointsAndNeverOverwrites(t *testing.T) {
	d := newDesk(t)
	first := d.remember("a")
	assert.Contains(t, *d.root(1, ``).Reason, "has no root yet")

	interim := d.root(1, `"rebuild":true,`)
	assert.True(t, interim.Verified && interim.Rebuilt && interim.HasToken() && !interim.Checkpoint.Final)
	assert.Equal(t, []string{d.rootOf(1), d.rootOf(1), d.rootOf(1)}, []string{interim.Checkpoint.Root, *interim.StoredRoot, *interim.RecomputedRoot})
	assert.Equal(t, []int64{first, first, 1, first}, []int64{interim.RecordCount, interim.LeafCount, interim.Checkpoint.FirstSeq, interim.Checkpoint.LastSeq})
	assert.Equal(t, interim, d.root(1, `"rebuild":true,`), "with no new event there is nothing to add")

	d.remember("b")
	assert.EqualValues(t, 1, d.root(1, ``).LaterEvents)
	assert.False(t, d.root(1, `"rebuild":true,"request_tsa":false,`).HasToken())
	d.sweepAt(march(1, 23))
	assert.EqualValues(t, 1, d.authority.Requests.Load())

	// Today's checkpoint follows yesterday's, so a rebuild seals that first.
	d.SetTime(march(2, 9))
	d.remember("c")
	assert.Equal(t, d.rootOf(1), d.root(2, `"rebuild":true,`).Checkpoint.PrevRoot)
	d.sweepAt(march(2, 9))
	stored := d.seals()
	require.Len(t, stored, 4)
	assert.Equal(t, interim.Checkpoint.Body, string(stored[0].Body))

	d.editEvent(first)
	again := d.root(1, `"rebuild":true,`)
	assert.Equal(t, &first, again.FirstBreakAt)
	assert.NotEqual(t, again.StoredRoot, again.RecomputedRoot)
	assert.Equal(t, stored, d.seals())
}

func TestADayHasAtMostAHundredInterimCheckpoints(t *testing.T) {
	d := newDesk(t)
	d.remember("a")
	d.tamper(`INSERT INTO checkpoints SELECT $1, '2026-03-01', -n, false, '', '' FROM generate_series(1, 100) n`)
	_, err := try(d, trail.GetDailyRoot, `"date":"2026-03-01","rebuild":true`)
	require.True(t, op.Is(err, op.RateLimited), err)
	assert.Equal(t, 15*time.Hour, op.AsError(err).RetryAfter)
}

func TestAuditorsAndReadOnlyTokensCheckButAddNothing(t *testing.T) {
	d := newDesk(t)
	d.SetTime(march(2, 9))
	readers := []desk{d.as(d.Member(op.Auditor)), d.as(d.Agent(team.CreateTokenInput{ReadOnly: true}))}
	d.root(1, `"rebuild":true,"request_tsa":false,`)
	stored, chain := d.seals(), d.Chain()

	for _, reader := range readers {
		assert.True(t, must(reader, trail.VerifyAuditChain, ``).Verified)
		assert.True(t, reader.root(1, `"rebuild":true,`).Verified)
		for _, members := range []string{`"date":"2026-03-02","rebuild":true`, `"date":"2026-03-01","request_tsa":true`} {
			_, err := try(reader, trail.GetDailyRoot, "%s", members)
			assert.True(t, op.Is(err, op.Forbidden), "%s: %v", members, err)
		}
	}
	assert.Equal(t, stored, d.seals())
	assert.Equal(t, chain, d.Chain())
	assert.Zero(t, d.authority.Requests.Load())
}

func TestABrokenDayIsNotSigned(t *testing.T) {
	for name, tamper := range map[string]func(desk){
		"an edited event":      func(d desk) { d.editEvent(10) },
		"a lost last event":    statement(`DELETE FROM events WHERE team_id = $1 AND seq = 12`),
		"a rewritten last day": func(d desk) { d.rewrite(6) },
		"a rewritten interim":  func(d desk) { d.root(3, `"rebuild":true,`); d.rewrite(10) },
		"a shortened interim":  func(d desk) { d.root(3, `"rebuild":true,`); d.cutAfter(10) },
	} {
		t.Run(name, func(t *testing.T) {
			d := history(t)
			tamper(d)
			stored := d.seals()
			d.SetTime(march(4, 1))
			require.ErrorContains(t, d.trail.Sweep(t.Context()), "seal team "+d.Owner.TeamID)
			assert.Contains(t, *d.root(3, `"rebuild":true,`).Reason, "no checkpoint was added")
			assert.Equal(t, stored, d.seals())
			assert.Equal(t, audit.Day("2026-03-03"), must(d, trail.GetAuditStatus, ``).OverdueDay)
		})
	}
}

func TestOldCheckpointsVerifyAfterTheKeyIsRotated(t *testing.T) {
	d := newDesk(t)
	newSecret := []byte("a new secret")
	rings := []*audit.Keyring{audit.NewKeyring(1, secret), audit.NewKeyring(2, secret), audit.NewKeyring(1, newSecret, secret)}
	for i, keys := range rings {
		d.trail.Keys = keys
		require.NoError(t, d.trail.PublishKey(t.Context()))
		d.remember(fmt.Sprint(i))
		d.sweepAt(march(i+2, 1))
		assert.Equal(t, keys.Current().ID, d.root(i+1, ``).Checkpoint.KeyID)
	}
	assert.Equal(t, 3, must(d, trail.VerifyAuditChain, ``).CheckpointsChecked)
	served := must(d.as(op.Actor{}), trail.ListSigningKeys, ``).Keys
	for i, keys := range rings {
		assert.Contains(t, served, trail.KeyView{KeyID: keys.Current().ID, PEM: string(keys.Current().PEM()), Current: i == 2, Trusted: true})
	}

	// With the former secret lost, its keys are still served and sealing goes on, but the server vouches for neither.
	d.trail.Keys = audit.NewKeyring(1, []byte("a third secret"))
	assert.Contains(t, must(d, trail.ListSigningKeys, ``).Keys, trail.KeyView{KeyID: rings[0].Current().ID, PEM: string(rings[0].Current().PEM())})
	assert.Contains(t, *must(d, trail.VerifyAuditChain, ``).Reason, "a former secret was not kept")
	d.remember("later")
	d.sweepAt(march(5, 1))
	assert.True(t, d.root(4, ``).Verified)
}
