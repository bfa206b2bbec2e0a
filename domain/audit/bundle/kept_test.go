package bundle_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
)

// rewritten turns the loss of event 2 into a profit, and makes every hash, checkpoint and token anew.
func rewritten(t *testing.T) *server {
	s := newServer(t)
	s.events[1].Value = json.RawMessage(tradeValue("t2", "20"))
	return s
}

func TestARewriteSignedWithAnotherKeyIsExposedByTheTrustedKey(t *testing.T) {
	s := rewritten(t)
	s.keys = forgerKeys
	f := s.bundle()
	unpinned := f.verify(t, s.trust())
	assert.True(t, unpinned.Intact)
	assert.Contains(t, codes(unpinned.NotProven), "signer")
	assert.Equal(t, []string{"untrusted_key manifest.json 0"}, places(f.verify(t, pin(s.trust(), serverKeys))))

	// The real server would sign the manifest over checkpoints that someone planted in its database.
	f.resign(t, serverKeys)
	assert.Equal(t, []string{"untrusted_key " + seal1 + ".json 0"}, places(f.verify(t, pin(s.trust(), serverKeys))))
}

func TestARewriteSignedWithTheSameKeyIsExposedByAnyKeptCopy(t *testing.T) {
	honest, s := newServer(t), rewritten(t)
	earlier, f := honest.write(honest.contents("", day2)), s.bundle()
	unaided := f.verify(t, pin(s.trust(), serverKeys))
	assert.True(t, unaided.Intact)
	assert.Contains(t, codes(unaided.NotProven), "history")

	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(earlier[interim+".json"]), "", "  "))
	for kept, want := range map[string]string{
		earlier[seal1+".json"]: "rewritten  3", indented.String(): "rewritten  5", earlier["manifest.json"]: "rewritten  8", string(earlier.zip(t)): "rewritten  3",
		fmt.Sprintf(`{"verified":true,"checkpoint":{"body":%q}}`, earlier[seal2+".json"]): "rewritten  8",
	} {
		assert.Contains(t, places(f.verify(t, keep(t, s.trust(), kept))), want)
		assert.Contains(t, codes(honest.bundle().verify(t, keep(t, honest.trust(), kept)).Proven), "history")
	}
}

func TestAShortenedHistoryIsExposedByAKeptCopy(t *testing.T) {
	s := newServer(t)
	earlier := s.bundle()
	s.events = s.events[:8]
	for _, f := range []files{s.bundle(), s.write(s.contents(day2, today))} {
		assert.True(t, f.verify(t, s.trust()).Intact)
		for _, kept := range []string{earlier[seal3+".json"], earlier["manifest.json"], string(earlier.zip(t))} {
			assert.Equal(t, []string{"shortened  9"}, places(f.verify(t, keep(t, s.trust(), kept))))
		}
	}
}

func TestAKeptCopyMeetsABundleThatStartsMidChain(t *testing.T) {
	honest, s := newServer(t), rewritten(t)
	earlier := honest.bundle()
	justBefore := keep(t, s.trust(), earlier[seal2+".json"])
	assert.Contains(t, honest.write(honest.contents(day3, "")).verify(t, justBefore).String(), "The bundle carries on from event 8")
	assert.Equal(t, []string{"rewritten  8"}, places(s.write(s.contents(day3, "")).verify(t, justBefore)))

	// The bundle claims day2, and leaves that day's events out.
	contents := honest.contents(day3, "")
	contents.Start = new(day2)
	assert.Equal(t, []string{"rewritten  8"}, places(honest.write(contents).verify(t, justBefore)))
}

func TestAKeptCopyOutsideTheBundlesDaysProvesNothing(t *testing.T) {
	earlier, s := newServer(t).bundle(), rewritten(t)
	for kept, f := range map[string]files{seal1: s.write(s.contents(day3, "")), seal3: s.write(s.contents("", day2))} {
		verdict := f.verify(t, keep(t, s.trust(), earlier[kept+".json"]))
		assert.NotContains(t, codes(verdict.Proven), "history")
		assert.Contains(t, verdict.String(), "my-copy, which lies outside the bundle's days")
	}
}

func TestAKeptCopyOfAnotherTeamIsAFinding(t *testing.T) {
	s := newServer(t)
	f := s.bundle()
	verdict := f.verify(t, keep(t, s.trust(), strings.Replace(f[seal1+".json"], "team_1", "team_2", 1)))
	assert.Contains(t, verdict.String(), `my-copy is of team "team_2"`)
}

func TestWhatIsNoCopyIsRefused(t *testing.T) {
	for _, content := range []string{"", "PK", "[]", `{"type":"ballast.checkpoint"}`, `{"type":"ballast.manifest"}`, string(files{"events.jsonl": ""}.zip(t))} {
		_, err := bundle.ReadKept("my-copy", strings.NewReader(content), int64(len(content)))
		assert.Error(t, err, "%q", content)
	}
}
