package risk_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestOnePressHaltsFromAnyPageAndAnOldPageHaltsAgainAfterALift(t *testing.T) {
	d := consoletest.NewDesk(t)
	trader, other := d.Guest(op.Trader), d.Guest(op.Trader)
	trades := trader.Get(d.Home + "/trades")
	trades.Send("/halts").MustBeOK()
	halted := trades.Send("/halts").MustBeOK()
	assert.Equal(t, 1, d.CountEvents(halt.Raised), "a second press")
	assert.Contains(t, other.Get(d.Home+"/calendar").Within("halted").Text(), "Halted: the book main")
	assert.Contains(t, other.Get(d.Home+"/overview").Text(), "The book main is halted")
	assert.NotContains(t, other.Get(d.Home+"/risk").Source, "/halts/lift")

	assert.Contains(t, halted.Send("/halts/lift").ProblemAt("reason"), "required")
	assert.NotContains(t, halted.Send("/halts/lift", "reason", "Calm again").MustBeOK().Text(), "Halted:")
	assert.Contains(t, trades.Send("/halts", web.HaltWhatField, "team").Within("halted").Text(), "the whole team")
}

func TestASymbolOrAnAgentIsHaltedFromTheRiskPage(t *testing.T) {
	d := consoletest.NewDesk(t)
	agent := d.Agent(team.CreateTokenInput{})
	page := d.SignIn().Get(d.Home + "/risk")
	assert.Contains(t, page.Send("/halts/some").ProblemAt("target"), "must name the symbol")
	page.Send("/halts/some", "target", "TSLA", web.HaltWhyField, "Earnings").MustBeOK()
	shown := page.Send("/halts/some", web.HaltWhatField, "agent:"+agent.TokenID).MustBeOK().Text()
	assert.Regexp(t, "The symbol TSLA in every book ?Earnings", shown)
	assert.Contains(t, shown, "The agent test agent")
	assert.NotContains(t, shown, "Halted:", "the book as a whole goes on")
}

func TestAHeldOrderIsApprovedAndThenHoldsRoom(t *testing.T) {
	d := consoletest.NewDesk(t)
	b, agent := d.SignIn(), d.Agent(team.CreateTokenInput{})
	b.Get(d.Home+"/policy").Send("/policy", "max_daily_loss", "500", "approval_value", "400").MustBeOK()
	d.Remember("symbol", "AAPL", "pnl", "-440", "entry_price", "60", "exit_price", "50", "market_context", "Gap up on earnings")
	ask := func() risk.Decision {
		answer, err := d.Runner.Invoke(t.Context(), agent, order.Check.Name, op.FormArgs(web.Values(
			"symbol", "AAPL", "side", "buy", "quantity", "15", "price", "50", "stop_loss", "48", "client_order_id", "a", "reasoning", "Another gap on earnings")))
		require.NoError(t, err)
		return answer.(order.Answer).Decision
	}
	require.Equal(t, risk.Hold, ask())

	assert.Contains(t, b.Get(d.Home+"/overview").Text(), "A real order in main that risks 30.00 USD")
	held := b.Get(d.Home + "/inbox").Follow("Buy 15 AAPL")
	for _, shown := range []string{"Another gap on earnings", "At risk30.00", "Room now60.00", "Gap up on earnings", "440.00"} {
		assert.Contains(t, held.Text(), shown)
	}
	assert.NotContains(t, d.Guest(op.Auditor).Get(held.Address).MustBeOK().Source, "/orders/approve")
	held.Send("/orders/approve").MustBeOK()
	require.Equal(t, risk.Allow, ask())
	assert.Equal(t, http.StatusConflict, held.Send("/orders/reject").Status, "a second tab comes too late")

	room := b.Get(d.Home + "/risk")
	assert.Regexp(t, `Daily loss ?Halts at 9,500.00 ?94% ?470.00 ?500.00 ?30.00`, room.Text())
	room.Follow("Buy 15 AAPL").Send("/orders/release").MustBeOK()
	assert.Contains(t, b.Get(d.Home+"/risk").Text(), "no order is reserved")
}
