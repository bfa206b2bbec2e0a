package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

var (
	binary harness.Binary
	// shared has no rate limits, so that tests cannot throttle each other.
	shared *harness.Server
)

func TestMain(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	dir, err := os.MkdirTemp("", "ballast-build-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if binary, err = harness.Build(context.Background(), dir); err != nil {
		return 0, err
	}
	if shared, err = binary.Serve(harness.Options{Flags: []string{"--rate-limit", "0"}}); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, shared.Close()) }()
	return m.Run(), nil
}

var dependOnSource = sync.OnceValue(func() error { return harness.DependOn("..") })

// serve starts a server of the test's own, which must stop cleanly when the test ends.
func serve(t *testing.T, options harness.Options) *harness.Server {
	t.Helper()
	require.NoError(t, dependOnSource())
	server, err := binary.Serve(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return server
}

// newTeam signs up a team and returns its owner.
func newTeam(t *testing.T, server *harness.Server) harness.Person {
	t.Helper()
	require.NoError(t, dependOnSource())
	owner, err := server.SignUp(t.Context(), harness.NewAccount())
	require.NoError(t, err)
	return owner
}

// newAgent makes a token with the default scopes, for the book main.
func newAgent(t *testing.T, owner harness.Person) harness.Agent {
	t.Helper()
	agent, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "Test agent"})
	require.NoError(t, err)
	return agent
}

// connect opens an MCP session over HTTP.
func connect(t *testing.T, client harness.Client) *harness.Session {
	t.Helper()
	session, err := client.Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the test may have ended its server
	return session
}

// call runs a tool that must succeed.
func call[Out any](t *testing.T, session *harness.Session, tool string, in any) Out {
	t.Helper()
	out, err := harness.Call[Out](t.Context(), session, tool, in)
	require.NoError(t, err)
	return out
}

// rest makes a request that must succeed.
func rest[Out any](t *testing.T, client harness.Client, method, path string, in any) Out {
	t.Helper()
	out, err := harness.REST[Out](t.Context(), client, method, path, in)
	require.NoError(t, err)
	return out
}

// refusal makes a request that must fail.
func refusal(t *testing.T, client harness.Client, method, path string, in any) *harness.Problem {
	t.Helper()
	_, err := harness.REST[harness.None](t.Context(), client, method, path, in)
	var problem *harness.Problem
	require.ErrorAs(t, err, &problem)
	return problem
}

// corpusFile reads a public data file, or skips the test.
func corpusFile(t *testing.T, name string) []byte {
	t.Helper()
	if harness.Corpus() == "" {
		t.Skipf("set BALLAST_CORPUS to the folder that holds %s", name)
	}
	content, err := os.ReadFile(filepath.Join(harness.Corpus(), name))
	require.NoError(t, err)
	return content
}
