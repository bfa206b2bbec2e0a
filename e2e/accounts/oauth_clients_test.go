package accounts

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/testenv"
)

const (
	olderRevision = "2025-11-25"
	newerRevision = "2026-07-28"
)

// nodeModules is the folder of the installed clients, or skips the test.
func nodeModules(t *testing.T) string {
	t.Helper()
	folder := testenv.NodeModules.Require(t)
	require.DirExists(t, filepath.Join(folder, "@modelcontextprotocol"))
	return folder
}

// runNode runs a script, and returns its last line. When
// it prints an authorization request, browse returns the line for its standard input.
func runNode(t *testing.T, env []string, browse func(address string) string, args ...string) (lastLine string, err error) {
	t.Helper()
	var output, errorOutput strings.Builder
	node := exec.CommandContext(t.Context(), "node", args...)
	node.Env, node.Stderr = append(append(os.Environ(), "BALLAST_TOKEN="), env...), &errorOutput
	stdin, err := node.StdinPipe()
	require.NoError(t, err)
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())

	lines := bufio.NewScanner(io.TeeReader(stdout, &output))
	for lines.Scan() {
		if lastLine = lines.Text(); strings.HasPrefix(lastLine, e2e.Shared.URL+"/oauth/authorize?") {
			_, _ = fmt.Fprintln(stdin, browse(lastLine)) // a script that does not read it may have ended
			_ = stdin.Close()
		}
	}
	require.NoError(t, lines.Err())
	if err := node.Wait(); err != nil {
		return lastLine, fmt.Errorf("%w:\n%s%s", err, &output, &errorOutput)
	}
	return lastLine, nil
}

func TestTheTypeScriptSDKConnectsByTokenAndByOAuth(t *testing.T) {
	// Node looks for modules beside the script.
	folder := t.TempDir()
	require.NoError(t, os.Symlink(nodeModules(t), filepath.Join(folder, "node_modules")))
	source, err := os.ReadFile("../clients/sdk.mjs")
	require.NoError(t, err)
	script := filepath.Join(folder, "sdk.mjs")
	require.NoError(t, os.WriteFile(script, source, 0o600))

	for _, sdk := range []struct{ name, negotiation, revision string }{
		{"sdk", "legacy", olderRevision},
		{"client", "legacy", olderRevision},
		{"client", "auto", newerRevision},
	} {
		for _, way := range []string{"token", "OAuth"} {
			t.Run(sdk.name+" "+sdk.revision+" by "+way, func(t *testing.T) {
				owner := e2e.NewTeam(t, e2e.Shared)
				var env []string
				wantRefreshTokens := 2
				if way == "token" {
					env, wantRefreshTokens = []string{"BALLAST_TOKEN=" + e2e.NewAgent(t, owner).Token}, 0
				}
				browse := func(address string) string { return allow(t, owner, address, "memory") }
				line, err := runNode(t, env, browse, script, "@modelcontextprotocol/"+sdk.name, sdk.negotiation, owner.MCPURL())
				require.NoError(t, err)

				var report struct {
					Revision      string
					Tools         []string
					RefreshTokens int
				}
				require.NoError(t, json.Unmarshal([]byte(line), &report), line)
				assert.Equal(t, sdk.revision, report.Revision)
				assert.Contains(t, report.Tools, "remember_trade")
				assert.Equal(t, wantRefreshTokens, report.RefreshTokens)
				assert.Contains(t, string(e2e.REST[json.RawMessage](t, owner.Client, http.MethodGet, "trades", nil)), "from-typescript")
			})
		}
	}
}

// conform runs the official suite. Some check must pass, and exactly those named must fail.
func conform(t *testing.T, browse func(string) string, wantFailed []string, args ...string) (passed []string) {
	t.Helper()
	suite, results := filepath.Join(nodeModules(t), "@modelcontextprotocol/conformance/dist/index.js"), t.TempDir()
	_, runErr := runNode(t, nil, browse, append(append([]string{suite}, args...), "--output-dir", results)...)
	files, err := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	require.NoError(t, err)
	var failed []string
	for _, file := range files {
		document, err := os.ReadFile(file)
		require.NoError(t, err)
		var checks []struct{ ID, Status string }
		require.NoError(t, json.Unmarshal(document, &checks))
		for _, check := range checks {
			switch check.Status {
			case "SUCCESS":
				passed = append(passed, check.ID)
			case "FAILURE":
				failed = append(failed, check.ID)
			}
		}
	}
	t.Logf("%d checks passed", len(passed))
	assert.NotEmpty(t, passed, runErr)
	assert.ElementsMatch(t, wantFailed, failed, runErr)
	if len(wantFailed) == 0 {
		assert.NoError(t, runErr)
	}
	return passed
}

// needFixtures are the checks that call tools which only the suite's own test server has.
var needFixtures = map[string][]string{
	"server-stateless": {
		"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
		"sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel",
	},
}

// The other scenarios call such tools throughout, or test sessions, tasks, sampling or elicitation, which are not offered.
func TestTheEndpointPassesTheConformanceScenariosThatApply(t *testing.T) {
	nodeModules(t)
	// The suite cannot send a token, so a proxy adds it. Host and Origin pass unchanged.
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	front := httptest.NewServer(proxyTo(t, e2e.Shared.URL, agent.HTTP().Transport))
	defer front.Close()
	agent.URL = front.URL

	inBoth := []string{"tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"}
	for revision, scenarios := range map[string][]string{
		olderRevision: {"server-initialize", "ping"},
		newerRevision: {"server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found", "server-sse-multiple-streams"},
	} {
		for _, scenario := range append(scenarios, inBoth...) {
			t.Run(revision+" "+scenario, func(t *testing.T) {
				conform(t, nil, needFixtures[scenario], "server", "--url", agent.MCPURL(), "--spec-version", revision, "--scenario", scenario)
			})
		}
	}
}

func TestTheAuthorizationServerPassesItsConformanceScenarios(t *testing.T) {
	nodeModules(t)
	owner := e2e.NewTeam(t, e2e.Shared)
	client := registerClient(t, e2e.Shared, `{"redirect_uris": ["http://127.0.0.1/callback"], "token_endpoint_auth_method": "none"}`)
	for _, revision := range []string{olderRevision, newerRevision} {
		t.Run(revision, func(t *testing.T) {
			// The suite listens for the answer itself, and must be told where.
			free, err := net.Listen("tcp", "127.0.0.1:0")
			require.NoError(t, err)
			require.NoError(t, free.Close())
			browse := func(address string) string {
				// The suite prints the address before it listens.
				require.Eventually(t, func() bool {
					conn, err := net.Dial("tcp", free.Addr().String())
					return err == nil && conn.Close() == nil
				}, time.Minute, 20*time.Millisecond)
				return e2e.Fetch(t, http.MethodGet, allow(t, owner, address, "memory"), "").Body
			}
			passed := conform(t, browse, nil, "authorization", "--url", e2e.Shared.URL, "--spec-version", revision,
				"--client-id", client.ClientID, "--resource", owner.MCPURL(), "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
			assert.Contains(t, passed, "authorization-code-grant")
		})
	}
}
