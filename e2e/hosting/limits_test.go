package hosting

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
	"github.com/ballast-desk/ballast/e2e"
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
	server := e2e.Serve(t, harness.Options{Flags: []string{"--rate-limit", "1"}, Env: []string{"REDIS_URL=" + redistest.URL()}})
	owner := e2e.NewTeam(t, server)
	for _, surface := range []struct{ name, method, path string }{
		{"REST", http.MethodGet, "state"},
		{"MCP", http.MethodPost, "/t/" + owner.Team + "/mcp"},
	} {
		t.Run(surface.name, func(t *testing.T) {
			agent := e2e.NewAgent(t, owner)
			problem := firstRefusal(t, agent.Client, surface.method, surface.path)
			require.NotNil(t, problem)
			assert.Equal(t, "rate_limited", problem.Code)
			seconds, err := strconv.Atoi(problem.Header.Get("Retry-After"))
			require.NoError(t, err)
			require.Equal(t, 1, seconds)

			time.Sleep(time.Duration(seconds) * time.Second)
			e2e.REST[harness.None](t, agent.Client, http.MethodGet, "state", nil)
		})
	}
}

// The default limit throttles the eleventh guess in a minute.
func TestARateLimitOf0TurnsTheLimitsOff(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	guess := harness.Account{Email: owner.Email, Password: "not the password"}
	for range 15 {
		require.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, harness.Client{URL: e2e.Shared.URL}, http.MethodPost, "/api/v1/sessions", guess).Status)
	}
	assert.Nil(t, firstRefusal(t, owner.Client, http.MethodGet, "state"))
}

func TestAFullTeamCanStillReadExportCheckAndRevoke(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Serve(t, harness.Options{Flags: []string{"--storage-limit", "1"}}))
	agent := e2e.NewAgent(t, owner)
	trade := map[string]any{
		"symbol": "ABC", "direction": "long", "entry_price": 10, "exit_price": 9, "pnl": -5000, "strategy_name": "Fade", "market_context": "quiet",
	}
	e2e.REST[harness.None](t, agent.Client, http.MethodPost, "trades", trade)
	const count = 21_000
	bars := []byte("time,open,high,low,close,volume\n")
	for hour := range count {
		bars = fmt.Appendf(bars, "%d,10,11,9,10,1\n", 1_600_002_000+3600*hour)
	}
	stored, err := harness.Upload[market.Stored](t.Context(), agent.Client, "bars?symbol=ABC", bars)
	require.NoError(t, err)

	usage := e2e.REST[limit.Usage](t, agent.Client, http.MethodGet, "usage", nil)
	assert.True(t, usage.Full)
	assert.EqualValues(t, 48*count, usage.Stored.Lab)
	assert.EqualValues(t, 1_000_000, usage.Limits.StorageBytes)
	e2e.REST[harness.None](t, agent.Client, http.MethodPost, "trades", trade) // losses are still taken, within the margin
	problem := e2e.Refusal(t, agent.Client, http.MethodPost, "plans", map[string]any{"trigger_type": "market_condition", "trigger_condition": "{}", "planned_action": "{}", "reasoning": "Wait."})
	assert.Equal(t, "storage_full", problem.Code)
	assert.Contains(t, problem.Detail, "may store 1 MB")

	check := e2e.REST[struct{ Tier string }](t, agent.Client, gate.CheckLegitimacy.Method, gate.CheckLegitimacy.Path[1:], gate.LegitimacyInput{StrategyName: "Fade", Symbol: "ABC"})
	assert.Equal(t, "skip", check.Tier, "the equity is lost")
	bundle, err := owner.HTTP().Get(owner.URL + "/api/v1/teams/" + owner.Team + "/audit/bundle")
	require.NoError(t, err)
	require.NoError(t, bundle.Body.Close())
	assert.Equal(t, http.StatusOK, bundle.StatusCode)
	e2e.REST[harness.None](t, owner.Client, http.MethodDelete, "tokens/"+agent.TokenID, nil)

	e2e.REST[harness.None](t, owner.Client, http.MethodDelete, "bars/"+stored.Series.SeriesID, nil)
	assert.False(t, e2e.REST[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Full)
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "trades", trade)
	before := e2e.REST[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Stored.Imports
	_, err = harness.Upload[harness.None](t.Context(), owner.Client, "imports?currency=USD",
		[]byte("time,symbol,side,quantity,price\n2025-03-03T10:00Z,ABC,buy,10,50\n2025-03-03T11:00Z,ABC,sell,10,52\n"))
	require.NoError(t, err)
	assert.Greater(t, e2e.REST[limit.Usage](t, owner.Client, http.MethodGet, "usage", nil).Stored.Imports, before+2*200, "two fills, and a trade's record")
}
