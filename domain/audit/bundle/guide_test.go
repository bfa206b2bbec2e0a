package bundle_test

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
	"github.com/ballast-desk/ballast/testenv"
)

// follow unpacks the bundle and runs the commands of its own page. It returns the lines that say OK and those that say FAILED.
func follow(t *testing.T, f files, rootsFile, kept string) (passed, failed []string) {
	testenv.AuditTools.Require(t)
	folder, keptFile := t.TempDir(), filepath.Join(t.TempDir(), "kept.json")
	require.NoError(t, os.WriteFile(keptFile, []byte(kept), 0o600))
	for name, content := range f {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindAllStringSubmatch(f["README.html"], -1) {
		script.WriteString(html.UnescapeString(block[1]) + "\n")
	}
	shell := exec.CommandContext(t.Context(), "bash", "-c", script.String())
	shell.Dir, shell.Env = folder, append(os.Environ(), "ROOTS="+rootsFile, "KEPT="+keptFile)
	output, err := shell.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		if what, _, ok := strings.Cut(line, " OK"); ok {
			passed = append(passed, what)
		} else if what, _, ok := strings.Cut(line, " FAILED"); ok {
			failed = append(failed, what)
		}
	}
	return passed, failed
}

func TestThePagesCommandsPassASoundBundle(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	f := s.write(s.contents(day2, day2))
	passed, failed := follow(t, f, s.authority.RootsFile, f[interim+".json"])
	assert.Empty(t, failed)
	assert.ElementsMatch(t, []string{
		"files", "manifest.json signature", "chain", "history",
		interim + ".json signature", interim + ".json root", interim + ".tsr", seal2 + ".json signature", seal2 + ".json root", seal2 + ".tsr",
	}, passed)
}

func TestEachOfThePagesCommandsCanFail(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	honest := s.write(s.contents(day1, day1))
	s.events[1].Value = json.RawMessage(tradeValue("t2", "20"))
	f := s.write(s.contents(day1, day1))
	f["events.jsonl"], f[seal1+".json"] = honest["events.jsonl"], honest[seal1+".json"]
	passed, failed := follow(t, f, tsatest.NewIdentity(t, nil).RootsFile, honest[seal1+".json"])
	assert.Equal(t, []string{"manifest.json signature"}, passed)
	assert.Subset(t, failed, []string{"files", seal1 + ".json signature", "chain", seal1 + ".json root", seal1 + ".tsr", "history"})
}
