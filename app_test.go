package main

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// newApp wires the whole product, as serve does, on the package's database.
func newApp(t *testing.T) *app {
	t.Helper()
	a, err := wire(parts{
		db: pgtest.DB(), redis: redistest.New(t), secret: "a secret for tests only", clock: time.Now,
		logger:    slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
		publicURL: "http://ballast.test", openSignup: true,
	})
	require.NoError(t, err)
	return a
}

// tenant is a team with its owner.
type tenant struct {
	owner  op.Actor
	bearer string
}

func (a *app) newTenant(t *testing.T) tenant {
	t.Helper()
	slug := pgtest.UniqueName()
	signedIn, err := team.SignUp.Call(t.Context(), a.runner, op.Actor{}, team.SignUpInput{
		Team: slug, Credentials: team.Credentials{Email: slug + "@example.com", Password: pgtest.Password},
	})
	require.NoError(t, err)
	return a.tenantOf(t, signedIn)
}

func (a *app) tenantOf(t *testing.T, signedIn team.SignedIn) tenant {
	t.Helper()
	owner, err := a.teams.Authenticate(t.Context(), signedIn.Token, signedIn.Team)
	require.NoError(t, err)
	return tenant{owner: owner, bearer: signedIn.Token}
}

func (a *app) newToken(t *testing.T, of tenant, in team.CreateTokenInput) string {
	t.Helper()
	in.Name = "test agent"
	issued, err := team.CreateToken.Call(t.Context(), a.runner, of.owner, in)
	require.NoError(t, err)
	return issued.Token
}

// send makes a request of the app's handler, and returns the status and the body.
func (a *app) send(t *testing.T, method, path, bearer, body string) (int, string) {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+bearer)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	reply := httptest.NewRecorder()
	a.handler.ServeHTTP(reply, request)
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.Code, string(text)
}

// rpc makes an MCP request, and returns the status and the body.
func (a *app) rpc(t *testing.T, slug, bearer, method, params string) (int, string) {
	t.Helper()
	return a.send(t, http.MethodPost, "/t/"+slug+"/mcp", bearer, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)
}

func decode[T any](t *testing.T, document string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(document), &value), document)
	return value
}
