package e2e

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// ImportFile imports a statement that must be accepted.
func ImportFile(t *testing.T, client harness.Client, query string, file []byte) intake.Result {
	t.Helper()
	result, err := harness.Upload[intake.Result](t.Context(), client, "imports?"+query, file)
	require.NoError(t, err)
	return result
}

// NewTeam signs up a team and returns its owner.
func NewTeam(t *testing.T, server *harness.Server) harness.Person {
	t.Helper()
	require.NoError(t, dependOnSource())
	owner, err := server.SignUp(t.Context(), harness.NewAccount())
	require.NoError(t, err)
	return owner
}

// NewAgent makes a token with the default scopes, for the book main.
func NewAgent(t *testing.T, owner harness.Person) harness.Agent {
	t.Helper()
	agent, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "Test agent"})
	require.NoError(t, err)
	return agent
}

// Connect opens an MCP session over HTTP.
func Connect(t *testing.T, client harness.Client) *harness.Session {
	t.Helper()
	session, err := client.Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the test may have ended its server
	return session
}

// Call runs a tool that must succeed.
func Call[Out any](t *testing.T, session *harness.Session, tool string, in any) Out {
	t.Helper()
	out, err := harness.Call[Out](t.Context(), session, tool, in)
	require.NoError(t, err)
	return out
}

// REST makes a request that must succeed.
func REST[Out any](t *testing.T, client harness.Client, method, path string, in any) Out {
	t.Helper()
	out, err := harness.REST[Out](t.Context(), client, method, path, in)
	require.NoError(t, err)
	return out
}

// Refusal makes a request that must fail.
func Refusal(t *testing.T, client harness.Client, method, path string, in any) *harness.Problem {
	t.Helper()
	_, err := harness.REST[harness.None](t.Context(), client, method, path, in)
	var problem *harness.Problem
	require.ErrorAs(t, err, &problem)
	return problem
}

// Fetched is the reply to [Fetch].
type Fetched struct {
	Status int
	Header http.Header
	Body   string
}

// Fetch makes one request, and follows no redirect. The body is a form unless
// the headers, given as names and values in turn, say otherwise.
func Fetch(t *testing.T, method, address, body string, headers ...string) Fetched {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return Fetched{response.StatusCode, response.Header, string(text)}
}
