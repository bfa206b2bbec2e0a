package hosting

import (
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestEachServeFlagHasItsVariable(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "data")
	server, err := e2e.Binary.ServeFromEnv("BALLAST_ADDR=127.0.0.1:0", "BALLAST_DATA_DIR="+dataDir, "BALLAST_SIGNUP=invite",
		"BALLAST_DEMO=true", "BALLAST_RATE_LIMIT=1", "BALLAST_LOG_LEVEL=warn")
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Close()) }()

	assert.NotEqual(t, "http://127.0.0.1:8080", server.URL)
	assert.FileExists(t, filepath.Join(dataDir, "secret"))
	assert.Contains(t, server.Stdout(), "Sign-up is by invitation")
	owner, _ := e2e.FollowDemoBanner(t, server)
	assert.NotNil(t, firstRefusal(t, owner.Client, http.MethodGet, "state"))
	assert.NotContains(t, server.Log(), `"level":"INFO"`)
}

func TestAFlagBeatsItsVariable(t *testing.T) {
	server := e2e.Serve(t, harness.Options{
		Flags: []string{"--public-url", "https://flag.example/"},
		Env:   []string{"BALLAST_PUBLIC_URL=https://variable.example"},
	})
	assert.Equal(t, "https://flag.example", server.URL)
}

func TestTheFirstOwnersLinkWorksOnce(t *testing.T) {
	server := e2e.Serve(t, harness.Options{Flags: []string{"--signup", "invite"}})
	link, err := url.Parse(e2e.Printed(t, server, `(\S+/signup\?\S+)`))
	require.NoError(t, err)
	assert.Equal(t, server.URL, "http://"+link.Host)
	stranger, first, second := harness.NewAccount(), harness.NewAccount(), harness.NewAccount()
	first.Code, second.Code = link.Query().Get("code"), link.Query().Get("code")
	anyone := harness.Client{URL: server.URL}

	assert.Equal(t, http.StatusForbidden, e2e.Refusal(t, anyone, http.MethodPost, "/api/v1/signup", stranger).Status)
	_, err = server.SignUp(t.Context(), first)
	require.NoError(t, err)
	assert.Equal(t, http.StatusForbidden, e2e.Refusal(t, anyone, http.MethodPost, "/api/v1/signup", second).Status)
	assert.NotContains(t, server.Log(), first.Code)

	require.NoError(t, server.Restart())
	assert.NotContains(t, server.Stdout(), "code=")
}

func TestABadCommandExitsWith2AndSaysWhy(t *testing.T) {
	taken := strings.TrimPrefix(e2e.Shared.URL, "http://")
	for _, bad := range []struct{ setting, args, says string }{
		{"", "serve --offline --colour", "unknown flag --colour"},
		{"", "serve --offline --signup maybe", "--signup must be open or invite"},
		{"BALLAST_SIGNUP=maybe", "serve --offline", "--signup must be open or invite"},
		{"", "serve --offline --rate-limit=-1", "--rate-limit must be 0 or more"},
		{"BALLAST_RATE_LIMIT=fast", "serve --offline", "BALLAST_RATE_LIMIT"},
		{"BALLAST_OFFLINE=perhaps", "serve --offline --signup maybe", "BALLAST_OFFLINE"},
		{"", "serve --offline --tsa-url ftp://desk:hunter2@127.0.0.1", "--tsa-url must be off, or an http or https address"},
		{"BALLAST_TSA_ROOTS=missing.pem", "serve --offline", "--tsa-roots: open missing.pem"},
		{"BALLAST_SIGNING_KEY=0", "serve --offline", "--signing-key must be 1 or more"},
		{"BALLAST_RETIRED_SECRET=short", "serve --offline", "BALLAST_RETIRED_SECRET must be at least 16 characters"},
		{"BALLAST_DEMO_COOLDOWN=21m", "serve --offline", "--demo-cooldown must be from 1s to 20m"},
		{"", "serve --offline --log-level loud", "--log-level"},
		{"BALLAST_PUBLIC_URL=ballast.example", "serve --offline", "--public-url must be a scheme and a host"},
		{"BALLAST_ADDR=" + taken, "serve --offline", "choose another address with --addr"},
		{"BALLAST_SECRET=short", "serve --offline", "BALLAST_SECRET must be at least 16 characters"},
		{"DATABASE_URL=postgres://desk:hunter2@:port/", "serve --offline", "write postgres://user:password@host:5432/name"},
		{"BALLAST_URL=" + e2e.Shared.URL, "mcp", "give a token with --token or BALLAST_TOKEN"},
		{"", "trade", "unexpected argument trade"},
	} {
		t.Run(bad.says, func(t *testing.T) {
			env := append([]string{"BALLAST_ADDR=127.0.0.1:0", "BALLAST_DATA_DIR=" + t.TempDir()}, strings.Fields(bad.setting)...)
			command := e2e.Binary.Command(env, strings.Fields(bad.args)...)
			var stdout, stderr strings.Builder
			command.Stdout, command.Stderr = &stdout, &stderr
			require.NoError(t, command.Start())
			// A server that wrongly starts would hang the test.
			defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()

			var exit *exec.ExitError
			require.ErrorAs(t, command.Wait(), &exit)
			assert.Equal(t, 2, exit.ExitCode())
			assert.Contains(t, stderr.String(), bad.says)
			assert.NotContains(t, stderr.String(), "hunter2")
			assert.Empty(t, stdout.String())
		})
	}
}
