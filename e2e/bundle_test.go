package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// shell runs the binary's commands in one folder.
type shell struct {
	t      *testing.T
	folder string
	env    []string
}

func newShell(t *testing.T, client harness.Client) shell {
	return shell{t, t.TempDir(), []string{"BALLAST_URL=" + client.URL, "BALLAST_TOKEN=" + client.Token}}
}

// exits requires the status, and returns what the command printed.
func (s shell) exits(status int, args ...string) string {
	s.t.Helper()
	command := binary.Command(s.env, args...)
	command.Dir = s.folder
	output, err := command.CombinedOutput()
	require.Equal(s.t, status, command.ProcessState.ExitCode(), "%v: %s", err, output)
	return string(output)
}

// repack copies a zip, with one text replaced in one of its files.
func (s shell) repack(from, to, name, old, replacement string) {
	archive, err := zip.OpenReader(filepath.Join(s.folder, from))
	require.NoError(s.t, err)
	defer archive.Close()
	var file bytes.Buffer
	packed := zip.NewWriter(&file)
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		require.NoError(s.t, err)
		if entry.Name == name {
			require.Contains(s.t, string(content), old)
			content = bytes.Replace(content, []byte(old), []byte(replacement), 1)
		}
		w, err := packed.Create(entry.Name)
		require.NoError(s.t, err)
		_, err = w.Write(content)
		require.NoError(s.t, err)
	}
	require.NoError(s.t, packed.Close())
	require.NoError(s.t, os.WriteFile(filepath.Join(s.folder, to), file.Bytes(), 0o600))
}

func TestABundleIsExportedAndVerifiedFromAShell(t *testing.T) {
	owner := newTeam(t, shared)
	sh := newShell(t, owner.Client)
	sh.exits(0, "export", "-o", "earlier.zip")
	fillDesk(t, owner)
	var saved cli.Saved
	require.NoError(t, json.Unmarshal([]byte(sh.exits(0, "export", "--json")), &saved))
	assert.Regexp(t, "^"+owner.Team+`-audit-start-to-\d{4}-\d\d-\d\d\.zip$`, saved.Path)

	sh.env = nil
	var verdict bundle.Verdict
	require.NoError(t, json.Unmarshal([]byte(sh.exits(0, "verify", "--json", saved.Path)), &verdict))
	assert.Greater(t, verdict.LastSeq, int64(16), "eight recalls and eight trades")
	trusting := sh.exits(0, "verify", "--key", verdict.KeyIDs[0], "--checkpoint", "earlier.zip", saved.Path)
	assert.Contains(t, trusting, "Every signature is by a key that you gave")
	assert.Contains(t, trusting, "is the one that earlier.zip has")

	sh.repack(saved.Path, "edited.zip", "events.jsonl", `"pnl":"-80"`, `"pnl":"80"`)
	assert.Contains(t, sh.exits(1, "verify", "edited.zip"), "does not give the hash")
	assert.Contains(t, sh.exits(1, "verify", "--json", "--checkpoint", saved.Path, "earlier.zip"), `"code": "shortened"`)
	assert.Contains(t, sh.exits(1, "verify", "--key", "1-"+strings.Repeat("0", 32), saved.Path), "not given with --key")

	archive, err := zip.OpenReader(filepath.Join(sh.folder, saved.Path))
	require.NoError(t, err)
	defer archive.Close()
	require.NoError(t, os.CopyFS(filepath.Join(sh.folder, "unpacked"), archive))
	sh.exits(0, "verify", "--key", "unpacked/keys/"+verdict.KeyIDs[0]+".pem", "--checkpoint", "unpacked/manifest.json", saved.Path)
	for want, args := range map[string][]string{
		"no such file":                   {"absent.zip"},
		"not a zip":                      {"unpacked/events.jsonl"},
		"not an ordinary file":           {"unpacked"},
		"holds no public key":            {"--key", "unpacked/chain.txt", saved.Path},
		"holds no certificate":           {"--tsa-roots", "unpacked/chain.txt", saved.Path},
		"not a checkpoint, a manifest o": {"--checkpoint", "unpacked/chain.txt", saved.Path},
	} {
		assert.Contains(t, sh.exits(2, append([]string{"verify"}, args...)...), want)
	}
}

func TestAUsualTokenExportsItsRecordsButNoBundle(t *testing.T) {
	owner := newTeam(t, shared)
	fillDesk(t, owner)
	sh := newShell(t, newAgent(t, owner).Client)
	assert.Contains(t, sh.exits(2, "export"), `needs the scope "team"`)
	assert.Contains(t, sh.exits(2, "export", "--strategy", "x"), "go with --format csv or json")
	sh.exits(0, "export", "--format", "csv", "--start", "2025-03-16", "-o", "late.csv")

	left, err := os.ReadDir(sh.folder)
	require.NoError(t, err)
	assert.Len(t, left, 1, "a refusal leaves no file")
	table, err := os.ReadFile(filepath.Join(sh.folder, "late.csv"))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(table), "trade.recorded"))
}

func TestWhatTheServerSealsAndAnchorsIsProvenOffline(t *testing.T) {
	authority := tsatest.Start(t)
	server := serve(t, harness.Options{Flags: []string{"--rate-limit", "0", "--tsa-url", authority.URL, "--tsa-roots", authority.RootsFile}})
	owner := newTeam(t, server)
	fillDesk(t, owner)
	sh := newShell(t, owner.Client)
	root := call[json.RawMessage](t, connect(t, owner.Client), "get_daily_root", trail.DailyRootInput{Date: time.Now().UTC().Format(time.DateOnly), Rebuild: true})
	require.NoError(t, os.WriteFile(filepath.Join(sh.folder, "root.json"), root, 0o600))
	keys := rest[trail.KeyList](t, harness.Client{URL: server.URL}, http.MethodGet, "/api/v1/signing-keys", nil)
	require.NoError(t, os.WriteFile(filepath.Join(sh.folder, "key.pem"), []byte(keys.Keys[0].PEM), 0o600))
	sh.exits(0, "export", "-o", "bundle.zip")
	require.NoError(t, server.Stop())

	var verdict bundle.Verdict
	output := sh.exits(0, "verify", "--json", "--key", "key.pem", "--tsa-roots", authority.RootsFile, "--checkpoint", "root.json", "bundle.zip")
	require.NoError(t, json.Unmarshal([]byte(output), &verdict))
	assert.Equal(t, verdict.LastSeq, verdict.TimestampedThrough)
	assert.Contains(t, output, "is the one that root.json has")
	assert.Contains(t, sh.exits(0, "verify", "bundle.zip"), "anyone could have made the timestamps")
}
