package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/limit"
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

func TestAFullTeamCanStillReadExportCheckAndRevoke(t *testing.T) {
	owner := newTeam(t, serve(t, harness.Options{Flags: []string{"--storage-limit", "1"}}))
	agent := newAgent(t, owner)
	trade := map[string]any{
		"symbol": "ABC", "direction": "long", "entry_price": 10, "exit_price": 9, "pnl": -5000, "strategy_name": "Fade", "market_context": "quiet",
	}
	rest[harness.None](t, agent.Client, http.MethodPost, "trades", trade)
	const count = 21_000
	bars := []byte("time,open,high,low,close,volume\n")
	for hour := range count {
		bars = fmt.Appendf(bars, "%d,10,11,9,10,1\n", 1_600_002_000+3600*hour)
	}
	stored, err := harness.Upload[market.Stored](t.Context(), agent.Client, "bars?symbol=ABC", bars)
	require.NoError(t, err)

	usage := rest[limit.Usage](t, agent.Client, http.MethodGet, "usage", nil)
	assert.True(t, usage.Full)
	assert.EqualValues(t, 48*count, usage.Stored.Lab)
	assert.EqualValues(t, 1_000_000, usage.Limits.StorageBytes)
	problem := refusal(t, agent.Client, http.MethodPost, "trades", trade)
	assert.Equal(t, "storage_full", problem.Code)
	assert.Contains(t, problem.Detail, "may store 1 MB")

	check := rest[struct{ Tier string }](t, agent.Client, gate.CheckLegitimacy.Method, gate.CheckLegitimacy.Path[1:], gate.LegitimacyInput{StrategyName: "Fade", Symbol: "ABC"})
	assert.Equal(t, "skip", check.Tier, "half of the equity is lost")
	bundle, err := owner.HTTP().Get(owner.URL + "/api/v1/teams/" + owner.Team + "/audit/bundle")
	require.NoError(t, err)
	require.NoError(t, bundle.Body.Close())
	assert.Equal(t, http.StatusOK, bundle.StatusCode)
	rest[harness.None](t, owner.Client, http.MethodDelete, "tokens/"+agent.TokenID, nil)

	rest[harness.None](t, owner.Client, http.MethodDelete, "bars/"+stored.Series.SeriesID, nil)
	assert.False(t, rest[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Full)
	rest[harness.None](t, owner.Client, http.MethodPost, "trades", trade)
	before := rest[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Stored.Imports
	_, err = harness.Upload[harness.None](t.Context(), owner.Client, "imports?currency=USD",
		[]byte("time,symbol,side,quantity,price\n2025-03-03T10:00Z,ABC,buy,10,50\n2025-03-03T11:00Z,ABC,sell,10,52\n"))
	require.NoError(t, err)
	assert.Greater(t, rest[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Stored.Imports, before+2*200, "two fills, and a trade's record")
}
