package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// printed finds the pattern's group in the banner.
func printed(t *testing.T, server *harness.Server, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(server.Stdout())
	require.NotNil(t, found, "%s is not in:\n%s", pattern, server.Stdout())
	return found[1]
}

// followDemoBanner signs in and configures an agent with what the server printed.
func followDemoBanner(t *testing.T, server *harness.Server) (harness.Person, harness.Client) {
	t.Helper()
	owner, err := server.SignIn(t.Context(), harness.Account{
		Team: "demo", Email: printed(t, server, `email: +(\S+)`), Password: printed(t, server, `password: +(\S+)`),
	})
	require.NoError(t, err)

	var configuration struct {
		MCPServers map[string]struct {
			Type, URL string
			Headers   struct{ Authorization string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(printed(t, server, `(?s)\n(\{.*\})`)), &configuration))
	entry := configuration.MCPServers["ballast"]
	token, isBearer := strings.CutPrefix(entry.Headers.Authorization, "Bearer ")
	agent := harness.Client{URL: server.URL, Team: "demo", Token: token}
	require.True(t, isBearer)
	require.Equal(t, "http", entry.Type)
	require.Equal(t, agent.MCPURL(), entry.URL)
	return owner, agent
}

func TestTheDemoWorksAsPrintedAndSurvivesAStopAndAKill(t *testing.T) {
	server := serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, agent := followDemoBanner(t, server)
	allTrades := func(person harness.Client) int {
		return rest[memory.ListTradesOutput](t, person, http.MethodGet, "trades", nil).Count
	}
	trades := allTrades(owner.Client)
	require.Positive(t, trades)

	for _, end := range []struct {
		name string
		do   func()
	}{
		{"SIGTERM", func() { require.NoError(t, server.Stop()) }},
		{"kill -9", server.Kill},
	} {
		session := connect(t, agent.On(server))
		stored := call[memory.RememberTradeOutput](t, session, "remember_trade", plainTrade(7))
		state := call[memory.StateOutput](t, session, "get_agent_state", harness.None{})
		trades++
		end.do()
		require.NoError(t, server.Restart(), end.name)

		// The tokens are those from before.
		session = connect(t, agent.On(server))
		assert.Equal(t, state, call[memory.StateOutput](t, session, "get_agent_state", harness.None{}), end.name)
		last := call[memory.ReflectionOutput](t, session, "get_trade_reflection", memory.TradeRef{TradeID: stored.MemoryID})
		assert.Equal(t, "7", last.PnL.String(), end.name)
		assert.Equal(t, trades, allTrades(owner.On(server)), "the demo's trades are added once")

		_, printedAgain := followDemoBanner(t, server)
		assert.Equal(t, 1, call[plan.Checked](t, connect(t, printedAgain), "check_active_plans", harness.None{}).ActiveCount, "the demo's plan is added once")
		bars := call[market.Fetched](t, session, "evolution_fetch_market_data", market.FetchInput{Symbol: "SYNTHUSD"})
		assert.Equal(t, market.Synthetic, bars.Source)
	}
}
