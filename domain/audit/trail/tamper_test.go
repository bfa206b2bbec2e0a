package trail_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// history makes a chain in which trade tN is event N.
//
//	1 March, sealed:  up to 4
//	2 March, sealed:  5 to 8
//	3 March, open:    9 to 11, and 12, which corrects t9
func history(t *testing.T) desk {
	d := newDesk(t)
	for seq := len(d.Chain()) + 1; seq <= 11; seq++ {
		d.SetTime(march((seq+3)/4, 9+seq))
		require.EqualValues(t, seq, d.remember(fmt.Sprint("t", seq)))
	}
	must(d, ledger.CorrectTrade, usual+`"trade_id":"t9","pnl":7,"reason":"fees"`)
	d.sweepAt(march(3, 22))
	return d
}

func (d desk) editEvent(seq int64) {
	d.tamper(`UPDATE events SET body = convert_to(replace(convert_from(body, 'UTF8'), '"pnl":"10"', '"pnl":"99"'), 'UTF8') WHERE team_id = $1 AND seq = $2`, seq)
}

func (d desk) editTrade(id, assignment string) {
	d.tamper(`UPDATE trades SET `+assignment+` WHERE team_id = $1 AND id = $2`, id)
}

// rehash makes the events from first to last, and the head if that is among them, agree with their bytes.
func (d desk) rehash(first, last int64) {
	links := d.Chain()
	previous := links[first-2].DataHash
	for _, link := range links[first-1 : last] {
		content := audit.ContentHash(link.Body)
		data := audit.DataHash(previous, content)
		d.tamper(`UPDATE events SET content_hash = $3, prev_hash = $4, data_hash = $5 WHERE team_id = $1 AND seq = $2`, link.Seq, content, previous, data)
		previous = data
	}
	if int(last) == len(links) {
		d.tamper(`UPDATE chain_heads SET data_hash = $2 WHERE team_id = $1`, previous)
	}
}

// rewrite changes a trade, its event and every hash after it.
func (d desk) rewrite(seq int64) {
	d.editTrade(fmt.Sprint("t", seq), "pnl = 99")
	d.editEvent(seq)
	d.rehash(seq, int64(len(d.Chain())))
}

// cutAfter removes the later events with their trades, and moves the head back.
func (d desk) cutAfter(seq int64) {
	d.tamper(`WITH cut AS (DELETE FROM events WHERE team_id = $1 AND seq > $2 RETURNING subject_id)
		DELETE FROM trades WHERE team_id = $1 AND id IN (SELECT subject_id FROM cut)`, seq)
	d.moveHead(seq)
}

func (d desk) moveHead(seq int64) {
	d.tamper(`UPDATE chain_heads SET (seq, data_hash) = (SELECT seq, data_hash FROM events WHERE team_id = $1 AND seq = $2) WHERE team_id = $1`, seq)
}

// resign replaces 2 March's checkpoint with one for the events as they are now.
func (d desk) resign(keys *audit.Keyring, keyID string) {
	checkpoint, err := audit.ParseCheckpoint(d.seals()[1].Body)
	require.NoError(d.t, err)
	checkpoint.Root, checkpoint.LastDataHash, checkpoint.KeyID = d.rootOf(2), d.Chain()[7].DataHash, keyID
	body, err := audit.Canonical(checkpoint)
	require.NoError(d.t, err)
	d.tamper(`UPDATE checkpoints SET body = $2, signature = $3 WHERE team_id = $1 AND last_seq = 8`, body, keys.Sign(body))
}

func statement(sql string) func(desk) { return func(d desk) { d.tamper(sql) } }

func TestAnUntouchedChainVerifies(t *testing.T) {
	d := history(t)
	whole := must(d, trail.VerifyAuditChain, ``)
	assert.Equal(t, trail.Verdict{Verified: true}, whole.Verdict)
	assert.EqualValues(t, 12, whole.CheckedCount)
	assert.Equal(t, trail.Coverage{CheckpointsChecked: 2, SignedThrough: 8, TimestampedThrough: 8}, whole.Coverage)
	assert.Contains(t, whole.Notes[0], "events from 9 on are under no checkpoint")

	for from := 1; from <= 12; from++ {
		for to := from; to <= 12; to++ {
			part := must(d, trail.VerifyAuditChain, `"from_seq":%d,"to_seq":%d`, from, to)
			require.True(t, part.Verified, "%d to %d: %v", from, to, part.Reason)
			require.EqualValues(t, to-from+1, part.CheckedCount)
		}
	}

	corrected, link := must(d, trail.VerifyAuditHash, `"trade_id":"t9"`), d.Chain()[8]
	assert.True(t, corrected.Verified)
	assert.Equal(t, []string{link.ContentHash, link.ContentHash}, []string{corrected.Events[0].ContentHash, corrected.RecomputedHash})
	first := corrected.Events[0]
	assert.Equal(t, []any{int64(9), link.PrevHash, link.DataHash, march(3, 18)}, []any{first.Seq, first.PrevHash, first.DataHash, first.RecordedAt})
	assert.Len(t, corrected.Events, 2)
	assert.Nil(t, corrected.Events[0].Checkpoint)
	assert.Equal(t, trail.TimestampVerified, must(d, trail.VerifyAuditHash, `"trade_id":"t6"`).Events[0].Checkpoint.Timestamp.Status)
}

func TestASuperuserIsCaughtAtTheRightPlace(t *testing.T) {
	forger := audit.NewKeyring(1, []byte("the forger's secret"))
	for name, c := range map[string]struct {
		tamper func(desk)
		// at is 0 for a break with no place.
		at     int64
		kind   trail.BreakKind
		reason string
		// trade fails its own check, and day its root's.
		trade string
		day   int
	}{
		"a trade's pnl":       {func(d desk) { d.editTrade("t6", "pnl = 11") }, 6, trail.BrokenTrade, "in pnl", "t6", 0},
		"a trade's direction": {func(d desk) { d.editTrade("t10", "direction = 'short'") }, 10, trail.BrokenTrade, "in direction", "t10", 0},
		"a trade voided":      {func(d desk) { d.editTrade("t6", "voided = true") }, 6, trail.BrokenTrade, "in voided", "t6", 0},
		"a trade made NaN":    {func(d desk) { d.editTrade("t6", "pnl_r = 'NaN'") }, 6, trail.BrokenTrade, "not finite", "t6", 0},
		"a correction undone": {func(d desk) { d.editTrade("t9", "pnl = 10, corrected = false") }, 12, trail.BrokenTrade, "in corrected, pnl", "t9", 0},
		"a trade deleted":     {statement(`DELETE FROM trades WHERE team_id = $1 AND id = 't7'`), 7, trail.BrokenTrade, "no longer stored", "t7", 0},
		"a trade added": {statement(`INSERT INTO trades (team_id, book_id, id, change_id, symbol, direction, strategy, provenance, entry_price, exit_price,
				pnl, confidence, market_context, regime, reflection, tags, recorded_at, corrected, voided, fingerprint)
			SELECT team_id, book_id, 'planted', 99, symbol, direction, strategy, provenance, 1, 2, 500, 1, '', '', '', '[]', recorded_at, false, false, ''
			FROM trades WHERE team_id = $1 AND id = 't6'`), 0, trail.BrokenTrade, "has no event", "planted", 0},

		"an event's bytes":       {func(d desk) { d.editEvent(6) }, 6, trail.BrokenBytes, "content_hash", "t6", 2},
		"an event and its trade": {func(d desk) { d.editEvent(10); d.editTrade("t10", "pnl = 99") }, 10, trail.BrokenBytes, "content_hash", "t10", 0},
		"an event, its trade and its hashes": {
			func(d desk) { d.editEvent(10); d.editTrade("t10", "pnl = 99"); d.rehash(10, 10) }, 11, trail.BrokenLink, "prev_hash", "t10", 0,
		},
		"an event's data_hash": {statement(`UPDATE events SET data_hash = prev_hash WHERE team_id = $1 AND seq = 6`), 6, trail.BrokenLink, "data_hash", "t6", 2},
		"an event's type":      {statement(`UPDATE events SET type = 'x' WHERE team_id = $1 AND seq = 6`), 6, trail.BrokenIndex, "filed", "t6", 2},
		"an event's subject":   {statement(`UPDATE events SET subject_id = 'x' WHERE team_id = $1 AND seq = 12`), 12, trail.BrokenIndex, "filed", "t9", 0},
		"an event's book":      {statement(`UPDATE events SET book_id = '' WHERE team_id = $1 AND seq = 6`), 6, trail.BrokenIndex, "filed", "t6", 2},
		"an event's time":      {statement(`UPDATE events SET chained_at = '2026-03-01Z' WHERE team_id = $1 AND seq = 6`), 6, trail.BrokenIndex, "filed", "t6", 2},
		"an event deleted":     {statement(`DELETE FROM events WHERE team_id = $1 AND seq = 6`), 6, trail.BrokenGap, "missing", "t6", 2},
		"the first deleted":    {statement(`DELETE FROM events WHERE team_id = $1 AND seq = 1`), 1, trail.BrokenGap, "missing", "t4", 1},
		"a correction deleted": {statement(`DELETE FROM events WHERE team_id = $1 AND seq = 12`), 12, trail.BrokenGap, "missing", "t9", 0},
		"two events swapped": {func(d desk) {
			d.tamper(`UPDATE events SET seq = 113 - seq WHERE team_id = $1 AND seq IN (6, 7)`)
			d.tamper(`UPDATE events SET seq = seq - 100 WHERE team_id = $1 AND seq > 100`)
		}, 6, trail.BrokenBytes, "holds the bytes of event 7", "t7", 2},

		"the head moved back":  {func(d desk) { d.moveHead(10) }, 11, trail.BrokenLink, "beyond the chain's head", "t11", 0},
		"a sealed tail cut":    {func(d desk) { d.cutAfter(6) }, 7, trail.BrokenGap, "covers events up to 8", "t6", 2},
		"a whole day cut":      {func(d desk) { d.cutAfter(4) }, 5, trail.BrokenGap, "covers events up to 8", "", 2},
		"a consistent rewrite": {func(d desk) { d.rewrite(6) }, 5, trail.BrokenCheckpoint, "events 5 to 8", "t6", 2},
		"a rewrite of all":     {func(d desk) { d.rewrite(4) }, 1, trail.BrokenCheckpoint, "events 1 to 4", "t4", 1},
		"a rewrite after an interim checkpoint": {
			func(d desk) { d.root(3, `"rebuild":true,`); d.rewrite(10) }, 9, trail.BrokenCheckpoint, "events 9 to 12", "t10", 3,
		},
		"a rewrite signed with a planted key": {func(d desk) {
			d.rewrite(6)
			d.resign(forger, forger.Current().ID)
			d.tamper(`INSERT INTO signing_keys SELECT $2, $3, now() WHERE $1 <> ''`, forger.Current().ID, []byte(forger.Current().Key))
		}, 5, trail.BrokenCheckpoint, "none of this server's secrets", "t6", 2},
		"a rewrite signed in the server's name": {
			func(d desk) { d.rewrite(6); d.resign(forger, d.trail.Keys.Current().ID) }, 5, trail.BrokenCheckpoint, "signature is wrong", "t6", 2,
		},
		"a rewrite by the holder of the secret": {
			func(d desk) { d.rewrite(6); d.resign(d.trail.Keys, d.trail.Keys.Current().ID) }, 5, trail.BrokenTimestamp, "imprint", "t6", 2,
		},
		"a checkpoint deleted": {statement(`DELETE FROM checkpoints WHERE team_id = $1 AND last_seq = 4`), 1, trail.BrokenCheckpoint, "missing", "t6", 2},
		"an event dated into a sealed day": {func(d desk) {
			body := bytes.ReplaceAll(d.Chain()[8].Body, []byte(`"recorded_at":"2026-03-03T18`), []byte(`"recorded_at":"2026-03-02T18`))
			d.tamper(`UPDATE events SET body = $2, chained_at = $3 WHERE team_id = $1 AND seq = 9`, body, march(2, 18))
			d.rehash(9, 12)
		}, 9, trail.BrokenCheckpoint, "sealed without it", "t9", 2},
	} {
		t.Run(name, func(t *testing.T) {
			d := history(t)
			c.tamper(d)

			chain := must(d, trail.VerifyAuditChain, ``)
			require.False(t, chain.Verified)
			assert.Equal(t, c.kind, chain.BreakKind)
			assert.Contains(t, *chain.Reason, c.reason)
			if c.at == 0 {
				assert.Nil(t, chain.FirstBreakAt)
			} else {
				assert.Equal(t, &c.at, chain.FirstBreakAt)
				assert.Equal(t, c.at-1, chain.CheckedCount)
			}
			if c.trade != "" {
				trade := must(d, trail.VerifyAuditHash, `"trade_id":%q`, c.trade)
				assert.False(t, trade.Verified)
				if c.kind == trail.BrokenTrade {
					assert.Equal(t, c.trade, chain.TradeID)
					assert.Equal(t, chain.Verdict, trade.Verdict)
					assert.True(t, must(d, trail.VerifyAuditHash, `"trade_id":"t5"`).Verified)
				}
			}
			if c.day != 0 {
				assert.False(t, d.root(c.day, ``).Verified)
				assert.False(t, d.root(c.day, `"rebuild":true,`).Verified, "a rebuild must not bless it")
			}
		})
	}
}

func TestTheFirstOfTwoBreaksIsReportedAndARangeSeesOnlyItsOwn(t *testing.T) {
	d := history(t)
	d.editTrade("t5", "pnl = 11")
	d.editEvent(10)
	assert.EqualValues(t, 5, *must(d, trail.VerifyAuditChain, ``).FirstBreakAt)
	assert.EqualValues(t, 10, *must(d, trail.VerifyAuditChain, `"from_seq":6`).FirstBreakAt)
	assert.True(t, must(d, trail.VerifyAuditChain, `"from_seq":6,"to_seq":9`).Verified)

	edited := must(d, trail.VerifyAuditHash, `"trade_id":"t10"`)
	assert.NotEqual(t, edited.Events[0].ContentHash, edited.RecomputedHash)
}

func TestATradeIsCheckedWhicheverBatchItFallsIn(t *testing.T) {
	d := newDesk(t)
	seqs := map[string]int64{}
	for i := 1; i <= 502; i++ {
		seqs[fmt.Sprint(i)] = d.remember(fmt.Sprint(i))
	}
	require.True(t, must(d, trail.VerifyAuditChain, ``).Verified)
	for _, id := range []string{"502", "501", "500", "1"} {
		d.editTrade(id, "pnl = 11")
		assert.Equal(t, seqs[id], *must(d, trail.VerifyAuditChain, ``).FirstBreakAt)
	}
}

func TestAnEmptyOrImpossibleRangeSaysSo(t *testing.T) {
	d := history(t)
	empty := must(d, trail.VerifyAuditChain, `"from_seq":13`)
	assert.False(t, empty.Verified)
	assert.Nil(t, empty.FirstBreakAt)
	assert.Contains(t, *empty.Reason, "holds no event")

	_, err := try(d, trail.VerifyAuditChain, `"from_seq":5,"to_seq":4`)
	assert.ErrorContains(t, err, "to_seq must be at least from_seq")

	long := must(d, trail.VerifyAuditChain, `"from_seq":0,"to_seq":1000`)
	assert.EqualValues(t, 12, long.CheckedCount)
	assert.Contains(t, long.Notes[0], "ends at event 12")

	_, err = try(d, trail.VerifyAuditHash, `"trade_id":"nobody's"`)
	assert.True(t, op.Is(err, op.NotFound), err)
}

func TestAnAgentLearnsOfABreakButNotOfAnotherBooksTrade(t *testing.T) {
	d := history(t)
	must(d, team.CreateBook, `"name":"other"`)
	agent := d.as(d.Agent(team.CreateTokenInput{InBook: op.InBook{Book: "other"}}))
	d.editTrade("t6", "pnl = 11")

	verdict := must(agent, trail.VerifyAuditChain, ``)
	assert.EqualValues(t, 6, *verdict.FirstBreakAt)
	assert.Empty(t, verdict.TradeID)
	for _, event := range must(agent, trail.ListAuditEvents, ``).Events {
		assert.NotContains(t, event.Type, "trade")
	}
	_, err := try(agent, trail.ListAuditEvents, `"book":"main"`)
	assert.True(t, op.Is(err, op.Forbidden), err)
	_, err = try(agent, trail.GetEventProof, `"seq":6`)
	assert.True(t, op.Is(err, op.Forbidden), err)
}

func TestATradesCheckNamesAnEventLostFromTheEndOfItsDay(t *testing.T) {
	d := history(t)
	d.tamper(`DELETE FROM events WHERE team_id = $1 AND seq = 8`)
	verdict := must(d, trail.VerifyAuditHash, `"trade_id":"t5"`)
	require.False(t, verdict.Verified)
	assert.EqualValues(t, 8, *verdict.FirstBreakAt)
	assert.Contains(t, *verdict.Reason, "event 8 is missing")
}

func TestARowThatCannotBeReadIsABreakAndNotAFailure(t *testing.T) {
	for _, assignment := range []string{"pnl = 'NaN'", "exit_at = 'infinity'", "tags = '{}'"} {
		t.Run(assignment, func(t *testing.T) {
			d := history(t)
			d.editTrade("t6", assignment)
			d.editTrade("t10", assignment)
			for _, verdict := range []trail.Verdict{must(d, trail.VerifyAuditChain, ``).Verdict, must(d, trail.VerifyAuditHash, `"trade_id":"t6"`).Verdict} {
				require.False(t, verdict.Verified)
				assert.EqualValues(t, 6, *verdict.FirstBreakAt)
			}
		})
	}
}
