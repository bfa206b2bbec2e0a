package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// exerciseChecks asks about a strategy with no trades, then about one with live and paper trades and a plan that applies.
func exerciseChecks(t *testing.T, c *strictClient) {
	ask := func(strategy, regime string) gate.Brief {
		proposal := gate.ProposalInput{Symbol: "XAUUSD", StrategyName: strategy, Direction: memory.Long, ContextRegime: regime}
		strictCall[harness.None](c, "check_trade_legitimacy", gate.LegitimacyInput{StrategyName: strategy, CurrentRegime: regime})
		strictCall[harness.None](c, "compute_dqs", proposal)
		return strictCall[gate.Brief](c, "pre_trade_brief", proposal)
	}
	require.Nil(t, ask("Untried", "").Evidence.Live)

	trade := plainTrade(-5)
	trade.Provenance = memory.Paper
	strictCall[harness.None](c, "remember_trade", trade)
	strictCall[harness.None](c, "create_trading_plan", plan.CreateInput{
		TriggerType: "market_condition", TriggerCondition: `{"regime": "volatile"}`, PlannedAction: `{"type": "skip_trade"}`, Reasoning: "Too fast.",
	})
	brief := ask(trade.StrategyName, "volatile")
	require.NotNil(t, brief.Evidence.Live)
	require.NotNil(t, brief.Evidence.WithSimulated)
	require.NotEmpty(t, brief.Recall.Warnings)
	require.NotEmpty(t, brief.TriggeredPlans)
}

func TestAPersonChecksATradeInTheBrowser(t *testing.T) {
	b, owner := newTab(t), newTeam(t, shared)
	fillDesk(t, owner)
	session := connect(t, newAgent(t, owner).Client)
	for i := range 30 {
		trade := plainTrade([]int64{-40, 70}[i%2])
		trade.StrategyName, trade.ContextRegime, trade.LotSize = "London breakout", "volatile", new(whole(2))
		call[harness.None](t, session, "remember_trade", trade)
	}
	b.signIn(owner)
	page := shared.URL + "/t/" + owner.Team + "/check"
	for _, c := range []struct{ size, verdict, picture string }{{"2", "Full size", "check-full"}, {"2000", "Skip this trade", "check-skip"}} {
		b.open(page + "?context_atr_d1=45")
		b.fill("strategy_name", "London breakout", "symbol", "xauusd", "proposed_lot_size", c.size, "context_regime", "volatile")
		b.press("Check trade")
		require.Equal(t, c.verdict, b.text(`//section[@role="status"]/h2`))
		b.inspect(c.picture)
	}
	b.open(page)
	b.inspect("check")
	b.press("London breakout (long XAUUSD, volatile)")
	require.Contains(t, b.text("//main"), "times the usual")
	b.inspect("check-recorded")
}
