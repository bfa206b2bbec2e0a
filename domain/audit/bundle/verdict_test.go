package bundle_test

import (
	"archive/zip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// testdata/v1.zip is never made again: it stands for the bundles that auditors already hold.
func TestABundleOfVersionOneVerifiesForEver(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.zip")
	require.NoError(t, err)
	checker, err := tsa.NewChecker("testdata/v1-roots.pem")
	require.NoError(t, err)
	verdict, err := verifyZip(file, bundle.Trust{Tokens: checker})
	require.NoError(t, err)
	assert.True(t, verdict.Intact)
	golden.Assert(t, verdict.String(), "v1-verdict.txt")
}

func TestAVerdictSaysHowFarEachProofReaches(t *testing.T) {
	s := newServer(t)
	f := s.bundle()
	verdict := f.verify(t, keep(t, pin(s.trust(), serverKeys), f[seal2+".json"]))
	assert.Equal(t, []int64{1, 12, 10, 10}, []int64{verdict.FirstSeq, verdict.LastSeq, verdict.SealedThrough, verdict.TimestampedThrough})
	assert.Equal(t, time.Date(2026, 3, 5, 0, 1, 0, 0, time.UTC), verdict.TimestampedAt)
	assert.Equal(t, []string{"chain", "imports", "files", "sealed", "signer", "time", "prompt_timestamps", "history"}, codes(verdict.Proven))
	assert.Equal(t, []string{"tail", "time", "later_events", "truth"}, codes(verdict.NotProven))
	assert.Contains(t, verdict.String(), "That the tail, events 11 to 12, was not changed")
	assert.Contains(t, verdict.String(), "The history up to event 8 is the one that my-copy has.")
}

func TestEveryRangeOfDaysVerifies(t *testing.T) {
	s := newServer(t)
	days := []audit.Day{day1, day2, day3, today}
	firstSeqs, lastSeqs := []int64{1, 4, 9, 11}, []int64{3, 8, 10, 12}
	for i, start := range days {
		for j := i; j < len(days); j++ {
			verdict := s.write(s.contents(start, days[j])).verify(t, s.trust())
			require.Empty(t, verdict.Findings, "%s to %s", start, days[j])
			assert.Equal(t, []int64{firstSeqs[i], lastSeqs[j]}, []int64{verdict.FirstSeq, verdict.LastSeq})
			if i > 0 {
				assert.Contains(t, codes(verdict.NotProven), "earlier_events")
			}
		}
	}
}

func TestATokenWithNoKnownRootProvesNoTime(t *testing.T) {
	f := newServer(t).bundle()
	for _, checker := range []tsa.Checker{{}, {Roots: tsatest.NewIdentity(t, nil).Roots()}} {
		verdict := f.verify(t, bundle.Trust{Tokens: checker})
		assert.True(t, verdict.Intact)
		assert.Zero(t, verdict.TimestampedThrough)
		assert.NotContains(t, codes(verdict.Proven), "time")
		assert.Contains(t, verdict.String(), "When events 1 to 12 existed: anyone could have made the timestamps")
	}
}

func TestALaterTimestampCoversADayThatHasNone(t *testing.T) {
	s := newServer(t)
	f := s.bundle()
	f.remove(seal1 + ".tsr")
	f.remove(seal3 + ".tsr")
	f.resign(t, serverKeys)
	verdict := f.verify(t, s.trust())
	assert.Equal(t, []int64{10, 8}, []int64{verdict.SealedThrough, verdict.TimestampedThrough})
	assert.Contains(t, verdict.String(), "within 48 h", "from 01:00 on the 1st to 00:01 on the 3rd")
	assert.Contains(t, verdict.String(), "When events 9 to 12 existed: there is no timestamp")
}

func TestTimestampsThatAreLateOrEarlyAreCalledOut(t *testing.T) {
	s := newServer(t)
	s.stampAt = func(audit.Day) time.Time { return time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC) }
	late := s.bundle().verify(t, s.trust())
	assert.Contains(t, late.String(), "That event 1 is as it was on 2026-03-01: its first timestamp came 30 days later")

	s.stampAt = audit.Day.Start
	early := s.bundle().verify(t, s.trust())
	assert.Contains(t, codes(early.NotProven), "clock")
	for _, verdict := range []bundle.Verdict{late, early} {
		assert.True(t, verdict.Intact)
		assert.NotContains(t, codes(verdict.Proven), "prompt_timestamps")
	}
}

func TestCheckpointsOfARetiredKeyVerifyIfItIsTrustedToo(t *testing.T) {
	s := newServer(t)
	contents := s.contents("", "")
	contents.Keys, s.keys = []audit.PublicKey{serverKeys.Current()}, audit.NewKeyring(2, []byte("the server's secret"))
	f := s.write(contents)
	assert.Equal(t, []string{s.keys.Current().ID, serverKeys.Current().ID}, f.verify(t, s.trust()).KeyIDs)
	assert.Empty(t, f.verify(t, pin(s.trust(), s.keys, serverKeys)).Findings)
	assert.Equal(t, []string{"untrusted_key " + seal1 + ".json 0"}, places(f.verify(t, pin(s.trust(), s.keys))))
}

func TestABundleThatWasUnpackedAndPackedAgainVerifies(t *testing.T) {
	s := newServer(t)
	verdict, err := verifyZip(s.bundle().zip(t, func(w *zip.Writer) { addEntry(t, w, &zip.FileHeader{Name: "keys/"}, "") }), s.trust())
	require.NoError(t, err)
	assert.Empty(t, verdict.Findings)
}
