package bundle_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAChangedFileIsFoundAtTheRightPlaceEvenIfTheManifestIsSignedAgain(t *testing.T) {
	s := newServer(t)
	lines := func(name string, edit func([]string) []string) func(files) {
		return func(f files) { f.editLines(name, edit) }
	}
	replace := func(name, old, replacement string) func(files) {
		return func(f files) { f.replace(t, name, old, replacement) }
	}
	for name, c := range map[string]struct {
		change func(files)
		want   string
	}{
		"an edited event":          {replace("events.jsonl", `"pnl":"-70"`, `"pnl":"70"`), "link events.jsonl 7"},
		"an edited unsealed event": {replace("events.jsonl", `"pnl":"-120"`, `"pnl":"120"`), "link events.jsonl 12"},
		"a deleted event":          {lines("events.jsonl", func(l []string) []string { return slices.Delete(l, 4, 5) }), "missing_events events.jsonl 5"},
		"a deleted first event":    {lines("events.jsonl", func(l []string) []string { return l[1:] }), "missing_events events.jsonl 1"},
		"two swapped events":       {lines("events.jsonl", func(l []string) []string { slices.Reverse(l[6:8]); return l }), "missing_events events.jsonl 7"},
		"a cut tail":               {lines("events.jsonl", func(l []string) []string { return l[:10] }), "missing_events events.jsonl 11"},
		"an added event":           {lines("events.jsonl", func(l []string) []string { return append(l, l[11]) }), "file events.jsonl 0"},
		"a cut last line":          {func(f files) { f["events.jsonl"] = strings.TrimSpace(f["events.jsonl"]) }, "file events.jsonl 12"},
		"an edited hash":           {replace("chain.txt", "\n4 ", "\n4 0"), "link events.jsonl 4"},
		"an edited cell":           {replace("decisions.csv", ",-70,", ",70,"), "readable_file decisions.csv 7"},
		"a deleted correction":     {lines("decisions.csv", func(l []string) []string { return slices.Delete(l, 5, 6) }), "readable_file decisions.csv 6"},
		"an added row":             {lines("decisions.csv", func(l []string) []string { return append(l, l[1]) }), "file decisions.csv 0"},
		"swapped headings":         {replace("decisions.csv", "pnl,pnl_r", "pnl_r,pnl"), "readable_file decisions.csv 0"},
		"an edited imported row":   {replace("decisions.csv", "i2,", "i9,"), "readable_file decisions.csv 9"},
		"an edited record":         {replace("imports.jsonl", `"pnl":"2"`, `"pnl":"20"`), "import imports.jsonl 9"},
		"a deleted record":         {lines("imports.jsonl", func(l []string) []string { return l[1:] }), "missing_events imports.jsonl 9"},
		"an added record":          {lines("imports.jsonl", func(l []string) []string { return append(l, l[0]) }), "file imports.jsonl 0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := s.bundle()
			c.change(f)
			for range 2 {
				verdict := f.verify(t, s.trust())
				require.False(t, verdict.Intact)
				assert.Equal(t, c.want, places(verdict)[0], verdict.String())
				assert.Empty(t, verdict.Proven)
				f.resign(t, serverKeys)
			}
		})
	}
}

func TestAnyChangedOrMissingFileIsAFinding(t *testing.T) {
	s := newServer(t)
	for name, content := range s.bundle() {
		f := s.bundle()
		changed := []byte(content)
		changed[len(changed)/2] ^= 1
		f[name] = string(changed)
		assert.NotEmpty(t, f.verify(t, s.trust()).Findings, "%s was changed", name)
		delete(f, name)
		assert.NotEmpty(t, f.verify(t, s.trust()).Findings, "%s was deleted", name)
	}
}

func TestWhatTheKeysHolderChangesBesideTheEventsIsFound(t *testing.T) {
	s := newServer(t)
	reseal := func(stem string, edit func(*audit.Checkpoint)) func(files) {
		return func(f files) {
			c, err := audit.ParseCheckpoint([]byte(f[stem+".json"]))
			require.NoError(t, err)
			edit(&c)
			seal := s.seal(c)
			f[stem+".json"], f[stem+".sig"], f[stem+".tsr"] = string(seal.Body), string(seal.Signature), string(seal.Token)
		}
	}
	otherHash := strings.Repeat("a", 64)
	for name, c := range map[string]struct {
		change func(files)
		want   string
	}{
		"the page":             {func(f files) { f.replace(t, "README.html", "chain FAILED", "chain OK") }, "readable_file README.html 0"},
		"another day's token":  {func(f files) { f[seal2+".tsr"] = f[seal1+".tsr"] }, "timestamp " + seal2 + ".tsr 0"},
		"a token of noise":     {func(f files) { f[seal2+".tsr"] = "\x30\x82\xff" }, "timestamp " + seal2 + ".tsr 0"},
		"a backdated token":    {func(f files) { f.replace(t, seal2+".tsr", "20260303000100Z", "20260302230100Z") }, "timestamp " + seal2 + ".tsr 0"},
		"another signature":    {func(f files) { f[seal2+".sig"] = f[seal1+".sig"] }, "signature " + seal2 + ".json 0"},
		"no signature":         {func(f files) { f.remove(seal2 + ".sig") }, "file " + seal2 + ".sig 0"},
		"an orphaned token":    {func(f files) { f.remove(interim + ".json"); f.remove(interim + ".sig") }, "checkpoint " + interim + ".tsr 0"},
		"a removed checkpoint": {func(f files) { f.remove(seal2) }, "checkpoint " + seal3 + ".json 0"},
		"a root":               {reseal(seal2, func(c *audit.Checkpoint) { c.Root = otherHash }), "checkpoint " + seal2 + ".json 4"},
		"a last hash":          {reseal(seal2, func(c *audit.Checkpoint) { c.LastDataHash = otherHash }), "checkpoint " + seal2 + ".json 4"},
		"a previous root":      {reseal(seal2, func(c *audit.Checkpoint) { c.PrevRoot = otherHash }), "checkpoint " + seal2 + ".json 4"},
		"the first prev_root":  {reseal(seal1, func(c *audit.Checkpoint) { c.PrevRoot = otherHash }), "checkpoint " + seal1 + ".json 1"},
		"a first seq":          {reseal(seal2, func(c *audit.Checkpoint) { c.FirstSeq = 5 }), "checkpoint " + seal2 + ".json 5"},
		"a team":               {reseal(interim, func(c *audit.Checkpoint) { c.TeamID = "team_2" }), "checkpoint " + interim + ".json 0"},
		"a checkpoint's kind":  {reseal(interim, func(c *audit.Checkpoint) { c.Final = true }), "checkpoint " + interim + ".json 0"},
		"a file of their own":  {func(f files) { f["summary.html"] = "All is well." }, "manifest manifest.json 0"},
		"a key under a false name": {
			func(f files) { f["keys/"+forgerKeys.Current().ID+".pem"] = string(serverKeys.Current().PEM()) },
			"signature keys/" + forgerKeys.Current().ID + ".pem 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := s.bundle()
			c.change(f)
			f.resign(t, serverKeys)
			assert.Equal(t, []string{c.want}, places(f.verify(t, s.trust())))
		})
	}
}

func TestAManifestThatMisdescribesItsEventsIsFound(t *testing.T) {
	s := newServer(t)
	otherHash := strings.Repeat("a", 64)
	for name, c := range map[string]struct {
		edit func(*bundle.Manifest)
		want string
	}{
		"the starting hash":        {func(m *bundle.Manifest) { m.PrevHash = otherHash }, "link events.jsonl 4"},
		"the last hash":            {func(m *bundle.Manifest) { m.LastDataHash = otherHash }, "manifest manifest.json 12"},
		"the whole chain, falsely": {func(m *bundle.Manifest) { m.Start = nil }, "manifest manifest.json 0"},
		"fewer days":               {func(m *bundle.Manifest) { m.End = new(day3) }, "event events.jsonl 11"},
		"more events":              {func(m *bundle.Manifest) { m.LastSeq = 1 << 50 }, "missing_events events.jsonl 13"},
		"a file's size":            {func(m *bundle.Manifest) { m.Files[0].Bytes++ }, "file README.html 0"},
		"a file twice":             {func(m *bundle.Manifest) { m.Files = append(m.Files, m.Files[0]) }, "manifest manifest.json 0"},
	} {
		f := s.write(s.contents(day2, ""))
		f.resign(t, serverKeys, c.edit)
		assert.Equal(t, []string{c.want}, places(f.verify(t, s.trust())), name)
	}
}

func TestAWellHashedChainOfUnsoundEventsIsFound(t *testing.T) {
	for name, edit := range map[string]func(*audit.Event){
		"another team":    func(e *audit.Event) { e.TeamID = "team_2" },
		"another version": func(e *audit.Event) { e.Version = 2 },
		"an earlier time": func(e *audit.Event) { e.RecordedAt = op.At(e.RecordedAt.Add(-2 * time.Hour)) },
		"a bare import":   func(e *audit.Event) { e.Type = audit.TradesImported },
	} {
		s := newServer(t)
		edit(&s.events[11])
		assert.Equal(t, []string{"event events.jsonl 12"}, places(s.bundle().verify(t, s.trust())), name)
	}
}

func TestAnEventThatTwoReadersCouldReadDifferentlyIsFound(t *testing.T) {
	s := newServer(t)
	for _, pnl := range []string{`"pnl":"-120","pnl":"120"`, `"pnl":"-120","\u0070nl":"120"`, "\"pnl\":\"\xff\"", `"pnl":"-120"}}}{"a":{"b":{"c":1`} {
		last := s.links()[11]
		last.Body = bytes.Replace(last.Body, []byte(`"pnl":"-120"`), []byte(pnl), 1)
		last.DataHash = audit.DataHash(last.PrevHash, audit.ContentHash(last.Body))
		contents := s.contents("", "")
		contents.EachLink = func(visit func(audit.Link) error) error { return each(append(s.links()[:11], last), visit) }
		assert.Equal(t, []string{"event events.jsonl 12"}, places(s.write(contents).verify(t, s.trust())), pnl)
	}
}

func TestCheckpointsExposeEventsThatWereChangedWithoutTheKey(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*server)
		want   []string
	}{
		"a rewritten chain": {
			func(s *server) { s.events[6].Value = json.RawMessage(tradeValue("t7", "70")) },
			[]string{"checkpoint " + seal2 + ".json 4", "checkpoint " + seal3 + ".json 9"},
		},
		"a shortened chain": {func(s *server) { s.events = s.events[:9] }, []string{"missing_events " + seal3 + ".json 10"}},
		"an event added to a sealed day": {
			func(s *server) { s.events = s.events[:10]; s.append(day3, "trade.recorded", tradeValue("late", "1")) },
			[]string{"checkpoint " + seal3 + ".json 11"},
		},
	} {
		s := newServer(t)
		seals := s.seals()
		c.change(s)
		contents := s.contents("", "")
		contents.Seals = seals
		assert.Equal(t, c.want, places(s.write(contents).verify(t, s.trust())), name)
	}
}

func TestACheckpointWhoseEventsPrecedeTheBundleIsFound(t *testing.T) {
	s := newServer(t)
	contents := s.contents(day2, "")
	contents.Seals = s.seals()
	assert.Equal(t, []string{"missing_events " + seal1 + ".json 1"}, places(s.write(contents).verify(t, s.trust())))
}
