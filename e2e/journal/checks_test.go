package journal

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAPersonChecksATradeInTheBrowser(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	e2e.FillDesk(t, owner)
	session := e2e.Connect(t, e2e.NewAgent(t, owner).Client)
	for i := range 30 {
		trade := e2e.PlainTrade([]int64{-40, 70}[i%2])
		trade.StrategyName, trade.ContextRegime, trade.LotSize = "London breakout", "volatile", new(e2e.Whole(2))
		e2e.Call[harness.None](t, session, "remember_trade", trade)
	}
	b.SignIn(owner)
	page := e2e.Shared.URL + "/t/" + owner.Team + "/check"
	for _, c := range []struct{ size, verdict, picture string }{{"2", "Full size", "check-full"}, {"2000", "Skip this trade", "check-skip"}} {
		b.Open(page + "?context_atr_d1=45")
		b.Fill("strategy_name", "London breakout", "symbol", "xauusd", "proposed_lot_size", c.size, "context_regime", "volatile")
		b.Press("Check trade")
		require.Equal(t, c.verdict, b.Text(`//section[@role="status"]/h2`))
		b.Inspect(c.picture)
	}
	b.Open(page)
	b.Inspect("check")
	b.Press("London breakout (long XAUUSD, volatile)")
	require.Contains(t, b.Text("//main"), "times the usual")
	b.Inspect("check-recorded")
}
