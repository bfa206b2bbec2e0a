package trail_test

import (
	"encoding/hex"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestEventsAreFilteredAndPaged(t *testing.T) {
	d := history(t)
	for members, want := range map[string][]int64{
		`"subject_id":"t9"`:                         {12, 9},
		`"subject_id":"t9","type":"trade.recorded"`: {9},
		`"type":"trade","start":"2026-03-03"`:       {12, 11, 10, 9},
		`"type":"trad"`:                             nil,
		`"start":"2026-03-02","end":"2026-03-02"`:   {8, 7, 6, 5},
		`"start":"2026-04-01"`:                      nil,
		`"book":""`:                                 {12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1},
	} {
		var seqs []int64
		for cursor, more := "", true; more; more = cursor != "" {
			page := must(d, trail.ListAuditEvents, `%s,"limit":3,"cursor":%q`, members, cursor)
			for _, event := range page.Events {
				seqs = append(seqs, event.Seq)
			}
			cursor = page.NextCursor
		}
		assert.Equal(t, want, seqs, members)
	}
	_, err := try(d, trail.ListAuditEvents, `"start":"2026-03-02","end":"2026-03-01"`)
	assert.True(t, op.Is(err, op.InvalidArgument), err)
}

func TestDaysAreListedWithTheirSealsEvenIfTheirEventsAreGone(t *testing.T) {
	d := history(t)
	describe := func() (days []string) {
		for cursor, more := "", true; more; more = cursor != "" {
			page := must(d, trail.ListAuditDays, `"limit":2,"cursor":%q`, cursor)
			for _, day := range page.Days {
				days = append(days, fmt.Sprint(day.Date, " ", day.Events, " ", day.Checkpoint != nil))
			}
			cursor = page.NextCursor
		}
		return days
	}
	assert.Equal(t, []string{"2026-03-03 4 false", "2026-03-02 4 true", "2026-03-01 4 true"}, describe())
	d.cutAfter(4)
	assert.Equal(t, []string{"2026-03-02 0 true", "2026-03-01 4 true"}, describe())
}

func TestAnEventsProofLeadsFromItsBytesToTheTimestamp(t *testing.T) {
	d := history(t)
	raw := func(hash string) []byte {
		bytes, err := hex.DecodeString(hash)
		require.NoError(t, err)
		return bytes
	}
	got := must(d, trail.GetEventProof, `"seq":7`)
	require.True(t, got.Verified)
	leaf := raw(audit.DataHash(got.PrevHash, audit.ContentHash([]byte(got.Body))))
	var path [][]byte
	for _, hash := range got.InclusionPath {
		path = append(path, raw(hash))
	}
	hasher, root := rfc6962.DefaultHasher, raw(d.rootOf(2))
	require.NoError(t, proof.VerifyInclusion(hasher, 2, 4, hasher.HashLeaf(leaf), path, root))
	assert.True(t, d.trail.Keys.Current().Verify([]byte(got.Checkpoint.Body), got.Checkpoint.SignatureB64))
	assert.True(t, d.authority.OpenSSLAccepts(t, got.TokenB64, root))

	d.editEvent(7)
	spoiled := must(d, trail.GetEventProof, `"seq":7`)
	assert.False(t, spoiled.Verified)
	assert.Empty(t, spoiled.InclusionPath)
	_, err := try(d, trail.GetEventProof, `"seq":13`)
	assert.True(t, op.Is(err, op.NotFound), err)
}

func TestAProofNamesTheEarliestTimestampOverItsEvent(t *testing.T) {
	d := newDesk(t)
	early := d.remember("early")
	d.root(1, `"rebuild":true,`)
	late := d.remember("late")
	d.sweepAt(march(2, 0))
	assert.Equal(t, early, must(d, trail.GetEventProof, `"seq":%d`, early).Checkpoint.LastSeq)
	assert.True(t, must(d, trail.GetEventProof, `"seq":%d`, late).Checkpoint.Final)
}
