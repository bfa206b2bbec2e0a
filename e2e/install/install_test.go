package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const checkout = "../.."

// run returns what a command printed. It must succeed.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var complaints strings.Builder
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(command.Environ(), env...)
	output, err := command.Output()
	require.NoError(t, err, "%s %v: %s", program, args, &complaints)
	return strings.TrimSpace(string(output))
}

// unoptimised applies to Ballast's own packages. Go compiles those afresh in a new folder, and optimising them takes
// over two minutes of CPU. The other e2e packages test the optimised binary.
const unoptimised = "'-gcflags=github.com/ballast-desk/ballast/...=-N -l -dwarf=false'"

// buildSettings match this test's own, so that the libraries come from the build cache. Nothing is downloaded.
func buildSettings(t *testing.T) []string {
	build, _ := debug.ReadBuildInfo()
	race := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return []string{
		fmt.Sprintf("GOFLAGS=%s -race=%t %s", run(t, ".", nil, "go", "env", "GOFLAGS"), race, unoptimised),
		"CGO_ENABLED=" + run(t, ".", nil, "go", "env", "CGO_ENABLED"), "GOPROXY=off",
	}
}

// It installs the last commit, so it finds a file that the build needs and git lacks.
func TestInstallsFromAGitURLAndFromAnArchive(t *testing.T) {
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	source, err := filepath.Abs(checkout)
	require.NoError(t, err)
	home, env := t.TempDir(), buildSettings(t)
	clone := filepath.Join(home, "clone")

	run(t, home, nil, "git", "clone", "--quiet", "--depth=1", "file://"+source, clone)
	run(t, clone, append(env, "GOBIN="+filepath.Join(home, "bin")), "go", "install", ".")
	run(t, clone, nil, "git", "tag", "--force", "v0.0.1")
	archive := run(t, clone, env, "scripts/package")
	run(t, home, nil, "tar", "-xzf", filepath.Join(clone, archive))
	require.NoError(t, os.RemoveAll(clone))
	t.Chdir(home)

	unpacked := filepath.Join(home, "ballast_v0.0.1_"+runtime.GOOS+"_"+runtime.GOARCH)
	for _, page := range []string{"README.md", "CHANGELOG.md", "docs/quickstart.md"} {
		assert.FileExists(t, filepath.Join(unpacked, page))
	}
	assert.Contains(t, run(t, home, nil, filepath.Join(unpacked, "ballast"), "version"), "ballast v0.0.1 ")
	for _, dir := range []string{filepath.Join(home, "bin"), unpacked} {
		rememberRecallAndProve(t, harness.Binary(filepath.Join(dir, "ballast")))
	}
}

func rememberRecallAndProve(t *testing.T, binary harness.Binary) {
	server, err := binary.Serve(harness.Options{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Close()) }()
	owner, err := server.SignUp(t.Context(), harness.NewAccount())
	require.NoError(t, err)
	agent, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "First agent"})
	require.NoError(t, err)
	session, err := binary.Bridge(t.Context(), agent.Client)
	require.NoError(t, err)
	defer session.Close()

	type memory struct {
		ID string `json:"memory_id"`
	}
	stored, err := harness.Call[memory](t.Context(), session, "remember_trade", json.RawMessage(`{"symbol": "XAUUSD", "direction": "long",
		"entry_price": 2400, "exit_price": 2412, "pnl": 120, "strategy_name": "Breakout", "market_context": "FOMC spike"}`))
	require.NoError(t, err)
	require.NotEmpty(t, stored.ID)
	recalled, err := harness.Call[struct{ Memories []memory }](t.Context(), session, "recall_memories", json.RawMessage(`{"symbol": "XAUUSD", "market_context": "FOMC"}`))
	require.NoError(t, err)
	assert.Contains(t, recalled.Memories, stored)

	bundle := filepath.Join(t.TempDir(), "audit.zip")
	for _, args := range [][]string{{"export", "--out", bundle}, {"verify", bundle}} {
		output, err := binary.Command([]string{"BALLAST_URL=" + server.URL, "BALLAST_TOKEN=" + owner.Token}, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}
