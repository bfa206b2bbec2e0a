package mcp_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/mcp"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type echoed struct {
	Client string `json:"client"`
}

// site serves two tools: whoami, and wait, which lasts until it is released or cancelled.
type site struct {
	*pgtest.Replica
	url              string
	waiting, release chan struct{}
	cancelled        chan struct{}
}

func newSite(t *testing.T) *site {
	s := &site{Replica: pgtest.NewReplica(t), waiting: make(chan struct{}, 1), release: make(chan struct{}), cancelled: make(chan struct{}, 1)}
	op.Handle(s.Runner, op.Define[op.None, echoed](op.Definition{Name: "whoami", Scope: op.ScopeMemory, Tool: true}),
		func(ctx context.Context, _ *op.Call, _ op.None) (echoed, error) {
			return echoed{Client: op.RequestFrom(ctx).Client}, nil
		})
	op.Handle(s.Runner, op.Define[op.None, echoed](op.Definition{Name: "wait", Scope: op.ScopeLab, Effect: op.Writes, Tool: true, Staged: true}),
		func(ctx context.Context, _ *op.Call, _ op.None) (echoed, error) {
			s.waiting <- struct{}{}
			select {
			case <-s.release:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				s.cancelled <- struct{}{}
				return echoed{}, op.Errorf(op.Unavailable, "cancelled")
			}
			return echoed{Client: "finished"}, nil
		})
	e := echo.New()
	require.NoError(t, mcp.Mount(e, mcp.Config{Runner: s.Runner, Auth: s.Teams, PublicURL: "https://ballast.example.com", Logger: slog.New(slog.DiscardHandler)}))
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// caller is an agent of a new team.
type caller struct{ url, token string }

func (s *site) newCaller(t *testing.T) caller {
	desk := s.NewDesk(t)
	return caller{url: s.url + mcp.Path(desk.Owner.TeamSlug), token: desk.Token(team.CreateTokenInput{})}
}

func (c caller) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+c.token)
	return http.DefaultTransport.RoundTrip(r)
}

func (c caller) post(t *testing.T, message string, headers ...string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url, strings.NewReader(message))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	response, err := c.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Empty(t, response.Header.Get("Mcp-Session-Id"), "the endpoint is stateless")
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{},"tasks":{}},"clientInfo":{"name":"older client","version":"1"}}}`
	whoami     = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami"}}`
	wait       = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"wait"}}`
)

func TestTheOfficialClientSpeaksTheNewestRevisionAndIsNeverAskedForInput(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	client := sdk.NewClient(&sdk.Implementation{Name: "newer client", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			t.Error("the server elicited, which hangs older clients of a stateless server")
			return &sdk.ElicitResult{Action: "decline"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: c.url, HTTPClient: &http.Client{Transport: c}}, nil)
	require.NoError(t, err)
	defer session.Close()
	assert.Equal(t, "2026-07-28", session.InitializeResult().ProtocolVersion)
	assert.Contains(t, session.InitializeResult().Instructions, "remember_trade")

	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "whoami"})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"client": "newer client"}, result.StructuredContent)

	refusal, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "whoami", Arguments: echoed{}})
	require.NoError(t, err)
	assert.True(t, refusal.IsError)
	assert.Nil(t, refusal.StructuredContent)
	assert.Contains(t, refusal.Content[0].(*sdk.TextContent).Text, `"code":"invalid_argument"`)

	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list.Tools, 2)
	assert.Equal(t, []bool{false, true}, []bool{list.Tools[0].Annotations.ReadOnlyHint, list.Tools[1].Annotations.ReadOnlyHint})
	assert.False(t, *list.Tools[0].Annotations.DestructiveHint || *list.Tools[0].Annotations.OpenWorldHint)
	assert.NotEqual(t, "public", list.CacheScope, "the list depends on the token")
}

func TestAnOlderClientKeepsItsNameAndIsOfferedOnlyWhatAStatelessServerCanGive(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	_, body := c.post(t, initialize)
	assert.Contains(t, body, `"protocolVersion":"2025-11-25"`)
	assert.NotContains(t, body, `"elicitation"`)
	assert.NotContains(t, body, `"tasks"`)

	_, body = c.post(t, whoami, "Mcp-Protocol-Version: 2025-11-25")
	assert.Contains(t, body, `"structuredContent":{"client":"older client"}`)
}

func TestNoCallBecomesATaskThatAnotherTeamCouldRead(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, body := s.newCaller(t).post(t, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami","task":{"ttl":60000}}}`)
	assert.Contains(t, body, `"structuredContent"`)
	assert.NotContains(t, body, "taskId")

	stranger := s.newCaller(t)
	for _, method := range []string{"tasks/list", "tasks/get", "tasks/result", "tasks/cancel"} {
		_, body = stranger.post(t, `{"jsonrpc":"2.0","id":3,"method":"`+method+`","params":{"taskId":"1"}}`)
		assert.Contains(t, body, `"code":-32601`, method)
	}
}

func TestOneTeamCannotCancelAnothersCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	patient, stranger := s.newCaller(t), s.newCaller(t)
	answer := make(chan string)
	go func() {
		_, body := patient.post(t, wait)
		answer <- body
	}()
	<-s.waiting

	const params = `"params":{"requestId":7}`
	for _, cancellation := range []string{
		`{"jsonrpc":"2.0","method":"notifications/cancelled",` + params + `}`,
		`{"jsonrpc":"2.0","method":"notifications/\u0063ancelled",` + params + `}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","Method":"ping",` + params + `}`,
		`{"jsonrpc":"2.0","method":"ping","METHOD":"notifications/cancelled",` + params + `}`,
	} {
		status, _ := stranger.post(t, cancellation)
		assert.Equal(t, http.StatusAccepted, status, cancellation)
	}
	stranger.post(t, `[{"jsonrpc":"2.0","method":"notifications/cancelled",`+params+`}]`)
	close(s.release)
	assert.Contains(t, <-answer, "finished")
}

func TestOnlyOurOwnOriginAndHostAreServed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.newCaller(t)
	for _, test := range []struct {
		headers []string
		want    int
	}{
		{nil, http.StatusOK},
		{[]string{"Origin: " + s.url}, http.StatusOK},
		{[]string{"Host: ballast.example.com", "Origin: https://ballast.example.com"}, http.StatusOK},
		{[]string{"Origin: https://other.example.com"}, http.StatusForbidden},
		{[]string{"Origin: http://localhost:1"}, http.StatusForbidden},
		{[]string{"Origin: null"}, http.StatusForbidden},
		{[]string{"Host: other.example.com", "Origin: http://other.example.com"}, http.StatusForbidden},
		{[]string{"Host: other.example.com"}, http.StatusForbidden},
	} {
		status, _ := c.post(t, whoami, test.headers...)
		assert.Equal(t, test.want, status, test.headers)
	}
}

func TestARequestThatCannotBeServedGetsItsHTTPStatus(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	status, _ := c.post(t, strings.Repeat(" ", 4<<20)+whoami)
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)
	status, _ = c.post(t, `{"jsonrpc":`)
	assert.Equal(t, http.StatusBadRequest, status)
	status, body := caller{url: c.url}.post(t, whoami)
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Contains(t, body, "Authorization: Bearer")
}

func TestTheAddressWorksWithASlashAtItsEnd(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	c.url += "/"
	status, body := c.post(t, whoami)
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, body, `"structuredContent"`)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url, strings.NewReader(whoami))
	require.NoError(t, err)
	refused, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer refused.Body.Close()
	assert.Contains(t, refused.Header.Get("WWW-Authenticate"), "/.well-known/oauth-protected-resource"+request.URL.Path+`"`)
}

func TestAMessageOfTooManyValuesIsRefusedBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	tags := strings.Repeat(`"a",`, op.MaxCallValues) + `"a"`
	status, body := newSite(t).newCaller(t).post(t, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami","arguments":{"tags":[`+tags+`]}}}`)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, body, "at most 32000 keys and values")
}

func TestArgumentsReachTheOperationWhereverTheMessageHasThem(t *testing.T) {
	t.Parallel()
	c := newSite(t).newCaller(t)
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami","arguments":{"odd":"}"}}}`,
		` { "params" : { "arguments" : { "odd" : 1 } , "name" : "whoami" } , "jsonrpc":"2.0","id":2,"method":"tools/call"}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"whoami","arguments":"{\"odd\":1}"}}`,
	} {
		_, body := c.post(t, message)
		assert.Contains(t, body, "odd is not an argument", message)
	}
}
