package export_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/tsa"
)

func (d desk) verify(in export.BundleInput) bundle.Verdict {
	d.t.Helper()
	file := download(d, export.Bundle, in)
	verdict, err := bundle.Verify(bytes.NewReader(file), int64(len(file)), bundle.Trust{Tokens: tsa.Checker{}})
	require.NoError(d.t, err)
	return verdict
}

// sealFirstDay stores a final checkpoint of the whole chain so far.
func (d desk) sealFirstDay(signer *audit.Keyring) {
	var tree audit.Tree
	chain := d.Chain()
	for _, link := range chain {
		require.NoError(d.t, tree.AddHash(link.DataHash))
	}
	last := chain[len(chain)-1]
	body, err := audit.Canonical(audit.Checkpoint{
		Type: audit.CheckpointType, Version: 1, TeamID: d.Owner.TeamID, Day: "2026-04-01", Final: true, FirstSeq: 1, LastSeq: last.Seq,
		Root: tree.Root(), PrevRoot: audit.GenesisHash, LastDataHash: last.DataHash, SignedAt: op.At(april(2)), KeyID: signer.Current().ID,
	})
	require.NoError(d.t, err)
	d.asSuperuser(`INSERT INTO checkpoints (team_id, day, last_seq, final, body, signature) VALUES ($1, '2026-04-01', $2, true, $3, $4)`,
		last.Seq, body, signer.Sign(body))
}

func TestABundleWithNoRangeHoldsEveryEventsExactBytes(t *testing.T) {
	d := newDesk(t)
	// More than two batches.
	require.NoError(t, d.InTeam(func(ctx context.Context) error {
		notes := make([]op.Event, 1001)
		for i := range notes {
			notes[i] = op.Event{Type: "note.made", Value: "two\nlines, <é>"}
		}
		_, err := audit.Chain{Store: auditstore.Chain{}}.Append(ctx, d.Owner, april(1), notes)
		return err
	}))
	var want bytes.Buffer
	for _, link := range d.Chain() {
		want.Write(append(link.Body, '\n'))
	}
	file := download(d, export.Bundle, export.BundleInput{})
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	events, err := fs.ReadFile(archive, "events.jsonl")
	require.NoError(t, err)
	assert.Equal(t, want.String(), string(events))
	assert.Empty(t, d.verify(export.BundleInput{}).Findings)
}

func TestABundleOfSomeDaysStartsAndEndsMidChain(t *testing.T) {
	d := newDesk(t)
	sealed := d.remember("a", "")
	d.sealFirstDay(keys)
	d.SetTime(april(3))
	first, last := d.remember("b", ""), d.remember("c", "")
	d.SetTime(april(4))
	d.remember("d", "")

	middle := d.verify(export.BundleInput{Start: "2026-04-02", End: "2026-04-03"})
	assert.Empty(t, middle.Findings)
	assert.Equal(t, []int64{first, last, 0}, []int64{middle.FirstSeq, middle.LastSeq, middle.SealedThrough})
	whole := d.verify(export.BundleInput{Start: "0001-01-01", End: "9999-12-31"})
	assert.Equal(t, []int64{1, last + 2, sealed}, []int64{whole.FirstSeq, whole.LastSeq, whole.SealedThrough})
}

func TestABundleCarriesAKeyWhoseSecretIsGone(t *testing.T) {
	d := newDesk(t)
	lost := audit.NewKeyring(1, []byte(d.Owner.TeamID))
	d.sealFirstDay(lost)
	d.SetTime(april(2))
	assert.Contains(t, d.verify(export.BundleInput{}).String(), "the bundle lacks its key")

	d.asSuperuser(`INSERT INTO signing_keys SELECT $2, $3, now() FROM teams WHERE id = $1`, lost.Current().ID, []byte(lost.Current().Key))
	assert.Equal(t, []string{keys.Current().ID, lost.Current().ID}, d.verify(export.BundleInput{}).KeyIDs)
}

func TestWhatASuperuserChangesShowsInTheBundleAtItsPlace(t *testing.T) {
	const where = ` WHERE team_id = $1 AND seq `
	for name, c := range map[string]struct {
		// statement's $2 is the seq of the first of three trades, which end the chain.
		statement string
		want      bundle.Code
	}{
		"an edit":           {`UPDATE events SET body = convert_to(replace(convert_from(body, 'UTF8'), '"long"', '"short"'), 'UTF8')` + where + `= $2`, bundle.BadLink},
		"bytes of no sense": {`UPDATE events SET body = '\x00ff'` + where + `= $2`, bundle.BadEvent},
		"a deletion":        {`DELETE FROM events` + where + `= $2`, bundle.MissingEvents},
		"a cut tail":        {`DELETE FROM events` + where + `>= $2`, bundle.MissingEvents},
		"a swap": {
			`UPDATE events e SET body = (SELECT body FROM events` + where + `= 2 * $2::bigint + 1 - e.seq)` + where + `- $2::bigint IN (0, 1)`,
			bundle.MissingEvents,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			seq := d.remember("a", "")
			d.remember("b", "")
			d.remember("c", "")
			d.asSuperuser(c.statement, seq)
			findings := d.verify(export.BundleInput{}).Findings
			require.NotEmpty(t, findings)
			assert.Equal(t, []any{c.want, seq}, []any{findings[0].Code, findings[0].Seq})
		})
	}
}

func TestASealedDayWhoseEventsAreGoneIsNotCalledEmpty(t *testing.T) {
	d := newDesk(t)
	d.sealFirstDay(keys)
	d.asSuperuser(`DELETE FROM events WHERE team_id = $1`)
	d.SetTime(april(2))
	_, err := export.Bundle.Call(t.Context(), d.Runner, d.Owner, export.BundleInput{End: "2026-04-01"})
	assert.ErrorContains(t, err, "2026-04-01 has a checkpoint but its events are gone")
}
