//go:build linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// replyTimeout is what MCP clients allow. A reply that takes longer is not prompt.
	replyTimeout = time.Minute
	// retryPause is shorter than Retry-After, so that more calls arrive during each fault.
	retryPause = 200 * time.Millisecond
)

var client = &http.Client{
	Timeout:       replyTimeout,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type surface int

const (
	overREST surface = iota
	overMCP
	inConsole
)

// request is one call, which may be sent many times.
type request struct {
	surface             surface
	method, path, token string
	key                 string
	body                any
}

func rest(as harness.Client, method, path string, body any) request {
	return request{surface: overREST, method: method, path: "/api/v1/teams/" + as.Team + "/" + path, token: as.Token, body: body}
}

// tool speaks JSON-RPC itself, since the SDK hides the status and headers of a refusal.
func tool(as harness.Client, name string, arguments any) request {
	return request{surface: overMCP, method: http.MethodPost, path: "/t/" + as.Team + "/mcp", token: as.Token, body: map[string]any{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": name, "arguments": arguments},
	}}
}

func page(as harness.Client, path string) request {
	return request{surface: inConsole, method: http.MethodGet, path: "/t/" + as.Team + path, token: as.Token}
}

func (r request) send(ctx context.Context, address string) (reply, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return reply{}, err
		}
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, address+r.path, &body)
	if err != nil {
		return reply{}, err
	}
	if r.surface == inConsole {
		sent.AddCookie(&http.Cookie{Name: "ballast_session", Value: r.token})
	} else {
		sent.Header.Set("Authorization", "Bearer "+r.token)
		sent.Header.Set("Content-Type", "application/json")
		sent.Header.Set("Accept", "application/json, text/event-stream")
	}
	if r.key != "" {
		sent.Header.Set("Idempotency-Key", r.key)
	}
	response, err := client.Do(sent)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	got := reply{surface: r.surface, status: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	got.body, err = io.ReadAll(response.Body)
	return got, err
}

type reply struct {
	surface    surface
	status     int
	retryAfter string
	body       []byte
}

type failure struct {
	Code              string
	RetryAfterSeconds int `json:"retry_after_seconds"`
}

// judge returns a call's result, or that it is to be sent again. Any other reply is an error.
func (r reply) judge() (result []byte, retry bool, err error) {
	wrong := fmt.Errorf("the reply is %d, with Retry-After %q: %.600s", r.status, r.retryAfter, r.body)
	var failed failure
	switch {
	case r.status == http.StatusServiceUnavailable:
		seconds, _ := strconv.Atoi(r.retryAfter)
		_ = json.Unmarshal(r.body, &failed) // a page has no code
		retry = seconds > 0 && (failed.Code == "unavailable" || r.surface == inConsole && bytes.Contains(r.body, []byte("retry")))
	case r.status >= http.StatusMultipleChoices:
	case r.surface != overMCP:
		return r.body, false, nil
	default:
		var message struct {
			Result struct {
				IsError bool
				Content []struct{ Text string }
			}
		}
		if json.Unmarshal(r.body, &message) != nil || len(message.Result.Content) != 1 {
			return nil, false, wrong
		}
		text := []byte(message.Result.Content[0].Text)
		if !message.Result.IsError {
			return text, false, nil
		}
		retry = json.Unmarshal(text, &failed) == nil && failed.Code == "unavailable" && failed.RetryAfterSeconds > 0
	}
	if !retry {
		return nil, false, wrong
	}
	return nil, true, nil
}

// caller is one client, on a goroutine of its own.
type caller struct {
	*deployment
	name string
	// choices picks the next action and route picks the replica. They are separate so that retries do not change the actions.
	choices, route *rand.Rand
	keys           int
}

// keyed gives a request an Idempotency-Key.
func (c *caller) keyed(r request) request {
	c.keys++
	r.key = fmt.Sprint(c.name, "-", c.keys)
	return r
}

// persist sends a request to either replica until it succeeds, and decodes the result into out unless that is nil.
func (c *caller) persist(ctx context.Context, r request, out any) error {
	for ; ctx.Err() == nil; time.Sleep(retryPause) {
		replica := c.replicas[c.route.IntN(len(c.replicas))]
		address := replica.address.Load()
		if address == nil {
			continue
		}
		got, err := r.send(ctx, *address)
		if err != nil && replica.address.Load() != address {
			continue // the test ended that process
		}
		var result []byte
		var retry bool
		if err == nil {
			result, retry, err = got.judge()
		}
		switch {
		case err != nil:
			return fmt.Errorf("%s %s: %w", r.method, r.path, err)
		case retry:
			c.refusals.Add(1)
			continue
		}
		replica.answered.Add(1)
		if out == nil {
			return nil
		}
		return json.Unmarshal(result, out)
	}
	return ctx.Err()
}

// ask makes a call that must succeed at once.
func ask[Out any](t *testing.T, on *replica, r request) (out Out) {
	t.Helper()
	got, err := r.send(t.Context(), on.URL)
	require.NoError(t, err)
	result, retry, err := got.judge()
	require.NoError(t, err)
	require.False(t, retry, "%s", got.body)
	if len(result) > 0 {
		require.NoError(t, json.Unmarshal(result, &out))
	}
	return out
}

func TestOnlyAFailureThatSaysToRetryIsTolerated(t *testing.T) {
	toolFailure := func(text string) []byte {
		return fmt.Appendf(nil, `{"result":{"isError":true,"content":[{"text":%q}]}}`, text)
	}
	unavailable := []byte(`{"code":"unavailable"}`)
	for name, wrong := range map[string]reply{
		"401":                       {overREST, 401, "1", unavailable},
		"404":                       {overREST, 404, "1", unavailable},
		"500":                       {overREST, 500, "1", unavailable},
		"no Retry-After":            {overREST, 503, "", unavailable},
		"no code":                   {overREST, 503, "1", []byte(`retry`)},
		"sent to sign in":           {inConsole, 303, "", nil},
		"a page with no advice":     {inConsole, 503, "1", []byte(`<p>Oops`)},
		"a protocol error":          {overMCP, 200, "", []byte(`{"error":{"code":-32603}}`)},
		"a tool's internal error":   {overMCP, 200, "", toolFailure(`{"code":"internal","retry_after_seconds":1}`)},
		"a tool that gives no wait": {overMCP, 200, "", toolFailure(`{"code":"unavailable"}`)},
	} {
		_, _, err := wrong.judge()
		assert.Error(t, err, name)
	}
}
