package hosting

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/prices"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheDemoWorksAsPrintedAndSurvivesAStopAndAKill(t *testing.T) {
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, agent := e2e.FollowDemoBanner(t, server)
	allTrades := func(person harness.Client) int {
		return e2e.REST[ledger.ListTradesOutput](t, person, http.MethodGet, "trades", nil).Count
	}
	trades := allTrades(owner.Client)
	require.Positive(t, trades)
	charted := e2e.REST[prices.TradePrices](t, owner.Client, http.MethodGet, "trades/synthetic-charted/prices", nil)
	assert.Equal(t, "synthetic SYNTHUSD 1h", charted.Bars)
	assert.NotEmpty(t, charted.Candles)
	assert.Nil(t, charted.Derived, "invented bars give no regime")

	for _, end := range []struct {
		name string
		do   func()
	}{
		{"SIGTERM", func() { require.NoError(t, server.Stop()) }},
		{"kill -9", server.Kill},
	} {
		session := e2e.Connect(t, agent.On(server))
		stored := e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", e2e.PlainTrade(7))
		state := e2e.Call[ledger.StateOutput](t, session, "get_agent_state", harness.None{})
		trades++
		end.do()
		require.NoError(t, server.Restart(), end.name)

		// The tokens are those from before.
		session = e2e.Connect(t, agent.On(server))
		assert.Equal(t, state, e2e.Call[ledger.StateOutput](t, session, "get_agent_state", harness.None{}), end.name)
		last := e2e.Call[tradememory.Reflection](t, session, "get_trade_reflection", ledger.TradeRef{TradeID: stored.TradeID})
		assert.Equal(t, "7", last.PnL.String(), end.name)
		assert.Equal(t, trades, allTrades(owner.On(server)), "the demo's trades are added once")

		_, printedAgain := e2e.FollowDemoBanner(t, server)
		assert.Equal(t, 1, e2e.Call[tradememory.CheckedPlans](t, e2e.Connect(t, printedAgain), "check_active_plans", harness.None{}).ActiveCount, "the demo's plan is added once")
		bars := e2e.Call[market.Fetched](t, session, "evolution_fetch_market_data", market.FetchInput{Symbol: "SYNTHUSD"})
		assert.Equal(t, market.Synthetic, bars.Source)
	}
}
