package proof

import (
	"archive/zip"
	"encoding/json"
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
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestABundleIsExportedAndVerifiedFromAShell(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	sh := e2e.NewShell(t, owner.Client)
	sh.Exits(0, "export", "-o", "earlier.zip")
	e2e.FillDesk(t, owner)
	var saved cli.Saved
	require.NoError(t, json.Unmarshal([]byte(sh.Exits(0, "export", "--json")), &saved))
	assert.Regexp(t, "^"+owner.Team+`-audit-start-to-\d{4}-\d\d-\d\d\.zip$`, saved.Path)

	sh.Env = nil
	var verdict bundle.Verdict
	require.NoError(t, json.Unmarshal([]byte(sh.Exits(0, "verify", "--json", saved.Path)), &verdict))
	assert.Greater(t, verdict.LastSeq, int64(16), "eight recalls and eight trades")
	trusting := sh.Exits(0, "verify", "--key", verdict.KeyIDs[0], "--checkpoint", "earlier.zip", saved.Path)
	assert.Contains(t, trusting, "Every signature is by a key that you gave")
	assert.Contains(t, trusting, "is the one that earlier.zip has")

	sh.Repack(saved.Path, "edited.zip", "events.jsonl", `"pnl":"-80"`, `"pnl":"80"`)
	assert.Contains(t, sh.Exits(1, "verify", "edited.zip"), "does not give the hash")
	assert.Contains(t, sh.Exits(1, "verify", "--json", "--checkpoint", saved.Path, "earlier.zip"), `"code": "shortened"`)
	assert.Contains(t, sh.Exits(1, "verify", "--key", "1-"+strings.Repeat("0", 32), saved.Path), "not given with --key")

	archive, err := zip.OpenReader(filepath.Join(sh.Folder, saved.Path))
	require.NoError(t, err)
	defer archive.Close()
	require.NoError(t, os.CopyFS(filepath.Join(sh.Folder, "unpacked"), archive))
	sh.Exits(0, "verify", "--key", "unpacked/keys/"+verdict.KeyIDs[0]+".pem", "--checkpoint", "unpacked/manifest.json", saved.Path)
	for want, args := range map[string][]string{
		"no such file":                   {"absent.zip"},
		"not a zip":                      {"unpacked/events.jsonl"},
		"not an ordinary file":           {"unpacked"},
		"holds no public key":            {"--key", "unpacked/chain.txt", saved.Path},
		"holds no certificate":           {"--tsa-roots", "unpacked/chain.txt", saved.Path},
		"not a checkpoint, a manifest o": {"--checkpoint", "unpacked/chain.txt", saved.Path},
	} {
		assert.Contains(t, sh.Exits(2, append([]string{"verify"}, args...)...), want)
	}
}

func TestAUsualTokenExportsItsRecordsButNoBundle(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	e2e.FillDesk(t, owner)
	sh := e2e.NewShell(t, e2e.NewAgent(t, owner).Client)
	assert.Contains(t, sh.Exits(2, "export"), `needs the scope "team"`)
	assert.Contains(t, sh.Exits(2, "export", "--strategy", "x"), "go with --format csv or json")
	sh.Exits(0, "export", "--format", "csv", "--start", "2025-03-16", "-o", "late.csv")

	left, err := os.ReadDir(sh.Folder)
	require.NoError(t, err)
	assert.Len(t, left, 1, "a refusal leaves no file")
	table, err := os.ReadFile(filepath.Join(sh.Folder, "late.csv"))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(table), "trade.recorded"))
}

func TestWhatTheServerSealsAndAnchorsIsProvenOffline(t *testing.T) {
	authority := tsatest.Start(t)
	server := e2e.Serve(t, harness.Options{Flags: []string{"--rate-limit", "0", "--tsa-url", authority.URL, "--tsa-roots", authority.RootsFile}})
	owner := e2e.NewTeam(t, server)
	e2e.FillDesk(t, owner)
	sh := e2e.NewShell(t, owner.Client)
	root := e2e.Call[json.RawMessage](t, e2e.Connect(t, owner.Client), "get_daily_root", trail.DailyRootInput{Date: time.Now().UTC().Format(time.DateOnly), Rebuild: true})
	require.NoError(t, os.WriteFile(filepath.Join(sh.Folder, "root.json"), root, 0o600))
	keys := e2e.REST[trail.KeyList](t, harness.Client{URL: server.URL}, http.MethodGet, "/api/v1/signing-keys", nil)
	require.NoError(t, os.WriteFile(filepath.Join(sh.Folder, "key.pem"), []byte(keys.Keys[0].PEM), 0o600))
	sh.Exits(0, "export", "-o", "bundle.zip")
	require.NoError(t, server.Stop())

	var verdict bundle.Verdict
	output := sh.Exits(0, "verify", "--json", "--key", "key.pem", "--tsa-roots", authority.RootsFile, "--checkpoint", "root.json", "bundle.zip")
	require.NoError(t, json.Unmarshal([]byte(output), &verdict))
	assert.Equal(t, verdict.LastSeq, verdict.TimestampedThrough)
	assert.Contains(t, output, "is the one that root.json has")
	assert.Contains(t, sh.Exits(0, "verify", "bundle.zip"), "anyone could have made the timestamps")
}
