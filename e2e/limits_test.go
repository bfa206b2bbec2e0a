package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

// firstRefusal repeats a request until it is answered with 429, and is nil if it never is.
func firstRefusal(t *testing.T, client harness.Client, method, path string) *harness.Problem {
	t.Helper()
	var body any
	if method == http.MethodPost {
		body = map[string]string{"jsonrpc": "2.0", "id": "1", "method": "ping"}
	}
	for range 20 {
		if _, err := harness.REST[harness.None](t.Context(), client, method, path, body); err != nil {
			var problem *harness.Problem
			require.ErrorAs(t, err, &problem)
			require.Equal(t, http.StatusTooManyRequests, problem.Status, problem.Detail)
			return problem
		}
	}
	return nil
}

func TestATokenOverItsRateIsToldWhenToRetry(t *testing.T) {
	server := serve(t, harness.Options{Flags: []string{"--rate-limit", "1"}, Env: []string{"REDIS_URL=" + redistest.URL()}})
	owner := newTeam(t, server)
	for _, surface := range []struct{ name, method, path string }{
		{"REST", http.MethodGet, "state"},
		{"MCP", http.MethodPost, "/t/" + owner.Team + "/mcp"},
	} {
		t.Run(surface.name, func(t *testing.T) {
			agent := newAgent(t, owner)
			problem := firstRefusal(t, agent.Client, surface.method, surface.path)
			require.NotNil(t, problem)
			assert.Equal(t, "rate_limited", problem.Code)
			seconds, err := strconv.Atoi(problem.Header.Get("Retry-After"))
			require.NoError(t, err)
			require.Equal(t, 1, seconds)

			time.Sleep(time.Duration(seconds) * time.Second)
			rest[harness.None](t, agent.Client, http.MethodGet, "state", nil)
		})
	}
}

// The default limit throttles the eleventh guess in a minute.
func TestARateLimitOf0TurnsTheLimitsOff(t *testing.T) {
	owner := newTeam(t, shared)
	guess := harness.Account{Email: owner.Email, Password: "not the password"}
	for range 15 {
		require.Equal(t, http.StatusUnauthorized, refusal(t, harness.Client{URL: shared.URL}, http.MethodPost, "/api/v1/sessions", guess).Status)
	}
	assert.Nil(t, firstRefusal(t, owner.Client, http.MethodGet, "state"))
}
