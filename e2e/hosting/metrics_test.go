package hosting

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

var metricsAddress = regexp.MustCompile(`"serving metrics","addr":"([^"]+)"`)

func TestMetricsHaveAnAddressOfTheirOwnAndNothingOfATeams(t *testing.T) {
	t.Parallel()
	assert.NotRegexp(t, metricsAddress, e2e.Shared.Log(), "they are off by default")
	server := e2e.Serve(t, harness.Options{Env: []string{"BALLAST_METRICS_ADDR=127.0.0.1:0"}})
	private := "http://" + metricsAddress.FindStringSubmatch(server.Log())[1]
	scrape := func() string { return e2e.Fetch(t, http.MethodGet, private+"/metrics", "").Body }
	owner := e2e.NewTeam(t, server)
	agent := e2e.NewAgent(t, owner)
	e2e.Call[harness.None](t, e2e.Connect(t, agent.Client), "remember_trade", e2e.PlainTrade(5))
	assert.Equal(t, http.StatusNotFound, e2e.Refusal(t, agent.Client, http.MethodGet, "trades/a-private-id", nil).Status)
	assert.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, harness.Client{URL: server.URL, Team: owner.Team}, http.MethodGet, "state", nil).Status)
	assert.Equal(t, http.StatusNotFound, e2e.Refusal(t, harness.Client{URL: server.URL}, http.MethodGet, "/metrics", nil).Status)
	assert.Equal(t, http.StatusNotFound, e2e.Refusal(t, harness.Client{URL: private}, http.MethodGet, "/openapi.json", nil).Status)

	const unswept = `ballast_job_runs_total{name="seal_days",outcome="ok"} 0`
	for deadline := time.Now().Add(time.Minute); strings.Contains(scrape(), unswept) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	text := scrape()
	for _, line := range []string{
		`ballast_calls_total{channel="mcp",operation="remember_trade",outcome="ok"} 1`,
		`ballast_calls_total{channel="rest",operation="get_trade",outcome="not_found"} 1`,
		`ballast_call_duration_seconds_count{operation="remember_trade"} 1`,
		`ballast_http_requests_total{code="401"} 1`,
		`ballast_job_duration_seconds_count{name="seal_days"} `,
		`ballast_database_up 1`,
		`ballast_oldest_unanchored_day_age_seconds `,
		`go_sql_in_use_connections{db_name="ballast"} `,
	} {
		assert.Contains(t, text, "\n"+line)
	}
	for _, private := range []string{owner.Team, agent.TokenID, "a-private-id", "XAUUSD"} {
		assert.NotContains(t, text, private)
	}
}

func TestHealthExitsWith1UnlessTheServerIsReady(t *testing.T) {
	t.Parallel()
	operator := e2e.Shell{T: t, Folder: t.TempDir(), Env: nil}
	assert.Contains(t, operator.Exits(0, "health", "--addr", strings.TrimPrefix(e2e.Shared.URL, "http://127.0.0.1")), `"ok"`)

	unready := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "postgres is down", http.StatusServiceUnavailable)
	}))
	operator.Env = []string{"BALLAST_ADDR=" + unready.Listener.Addr().String()}
	assert.Contains(t, operator.Exits(1, "health"), "postgres is down")
	unready.Close()
	assert.Contains(t, operator.Exits(1, "health"), "connection refused")
}
