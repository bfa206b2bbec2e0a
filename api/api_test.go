package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type thing struct {
	ID   string   `json:"id"`
	Tags []string `json:"tags,omitempty"`
}

type site struct {
	*pgtest.Desk
	handler http.Handler
}

func newSite(t *testing.T, dependencies ...api.Dependency) site {
	desk := pgtest.NewReplica(t).NewDesk(t)
	op.Handle(desk.Runner, op.Define[thing, thing](op.Definition{Name: "get_thing", Scope: op.ScopeMemory, Method: http.MethodGet, Path: "/things/{id}"}),
		func(_ context.Context, _ *op.Call, in thing) (thing, error) {
			if in.ID == "panic" {
				panic("a bug")
			}
			return in, nil
		})
	e := echo.New()
	e.Use(api.Observe(slog.New(slog.DiscardHandler)))
	api.Mount(e, api.Config{Runner: desk.Runner, Auth: desk.Teams, Dependencies: dependencies})
	return site{desk, e}
}

// send makes a request as the owner. In the path, ~ stands for the team's routes.
func (s site) send(request, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, strings.Replace(path, "~", "/api/v1/teams/"+s.Owner.TeamSlug, 1), strings.NewReader(body))
	r.Header.Set("Authorization", "bearer "+s.OwnerToken)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, r)
	return reply
}

func decode[T any](t *testing.T, reply *httptest.ResponseRecorder) (value T) {
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &value), reply.Body.String())
	return value
}

func TestArgumentsComeFromThePathAndTheQuery(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for path, want := range map[string]thing{
		"a1":                   {ID: "a1"},
		"BTC%2FUSDT%201":       {ID: "BTC/USDT 1"},
		"100%25":               {ID: "100%"},
		"a%252Fb":              {ID: "a%2Fb"},
		"a1?tags=x&tags=y%2Cz": {ID: "a1", Tags: []string{"x", "y,z"}},
	} {
		assert.Equal(t, want, decode[thing](t, s.send("GET ~/things/"+path, "")), path)
	}
}

func TestEveryFailureIsAProblemWithAStableCode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, test := range []struct {
		request, body, header string
		status                int
		code                  op.Code
	}{
		{"POST ~/tokens", `{"name":`, "", 400, op.InvalidArgument},
		{"POST ~/tokens", `{"name":"a","scopes":["root"]}`, "", 400, op.InvalidArgument},
		{"POST ~/tokens?name=b", `{"name":"a"}`, "", 400, op.InvalidArgument},
		{"GET ~/things/a?id=b", "", "", 400, op.InvalidArgument},
		{"GET ~/things/caf%E9", "", "", 400, op.InvalidArgument},
		{"GET ~/tokens", "", "Authorization: Basic YTpi", 401, op.Unauthenticated},
		{"GET /api/v1/teams/no-such-team/tokens", "", "", 403, op.Forbidden},
		{"DELETE ~/tokens/token_1", "", "", 404, op.NotFound},
		{"GET ~/nothing", "", "", 404, op.NotFound},
		{"PUT ~/tokens", "", "", 404, op.NotFound},
		{"POST ~/books", `{"name":"main"}`, "", 409, op.Conflict},
		{"POST ~/books", strings.Repeat(" ", 4<<20+1), "", 413, op.TooLarge},
		{"GET ~/things/panic", "", "", 500, op.Internal},
	} {
		reply := s.send(test.request, test.body, test.header)
		problem := decode[api.Problem](t, reply)
		assert.Equal(t, []any{test.status, test.status, test.code}, []any{reply.Code, problem.Status, problem.Code}, test.request)
		assert.Equal(t, "application/problem+json", reply.Header().Get("Content-Type"))
		assert.Equal(t, reply.Header().Get("X-Request-Id"), problem.RequestID)
		assert.NotEmpty(t, problem.Detail)
		assert.Equal(t, test.status == 401, reply.Header().Get("WWW-Authenticate") != "")
	}
}

func TestARetriedRequestMakesOneTokenAndOneEvent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.send("POST ~/tokens", `{"name":"a"}`, "Idempotency-Key: k", "User-Agent: script/1.0")
	again := s.send("POST ~/tokens", `{ "name": "a", "expires_in_days": "90" }`, "Idempotency-Key: k")
	assert.Equal(t, []int{201, 201}, []int{first.Code, again.Code})
	assert.Equal(t, first.Body.String(), again.Body.String())
	assert.Equal(t, 409, s.send("POST ~/tokens", `{"name":"b"}`, "Idempotency-Key: k").Code)

	chain := s.Chain()
	require.Len(t, chain, 4)
	event, err := chain[3].Event()
	require.NoError(t, err)
	assert.Equal(t, []string{"rest", "script/1.0", first.Header().Get("X-Request-Id")}, []string{string(event.Channel), event.Actor.Client, event.RequestID})

	revoked := s.send("DELETE ~/tokens/"+decode[team.NewToken](t, first).ID, "")
	assert.Equal(t, 204, revoked.Code)
	assert.Empty(t, revoked.Body.String())
}

func TestReadinessNamesWhatIsDownWhileLivenessHolds(t *testing.T) {
	t.Parallel()
	s := newSite(t,
		api.Dependency{Name: "postgres", Ping: pgtest.DB().Ping},
		api.Dependency{Name: "redis", Ping: func(context.Context) error { return errors.New("refused") }})
	assert.Equal(t, 200, s.send("GET /healthz", "").Code)
	assert.Equal(t, 200, s.send("HEAD /healthz", "").Code)
	assert.Equal(t, 503, s.send("HEAD /readyz", "").Code)
	reply := s.send("GET /readyz", "")
	assert.Equal(t, 503, reply.Code)
	assert.JSONEq(t, `{"status":"unavailable","down":["redis"]}`, reply.Body.String())
}
