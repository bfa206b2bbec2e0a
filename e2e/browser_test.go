package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAPersonSignsUpMakesATokenAndFindsTheAgentsTrade(t *testing.T) {
	b, account := newTab(t), harness.NewAccount()
	b.open(shared.URL)
	b.inspect("login")
	b.press("Create a team")
	b.inspect("signup")
	b.fill("team", account.Team, "email", account.Email, "password", account.Password)
	b.press("Create team")
	b.inspect("trades-empty")

	b.press("Connect an agent")
	b.fill("name", "Scout")
	b.press("Create token")
	b.inspect("token")
	session := connect(t, harness.Client{URL: shared.URL, Team: account.Team, Token: b.text(`//*[@id="token"]//code`)})
	call[harness.None](t, session, "remember_trade", json.RawMessage(`{
		"symbol": "PEPEUSDT", "direction": "long", "entry_price": 0.00001234, "exit_price": 0.00001229, "pnl": -0.242073,
		"strategy_name": "Momentum", "market_context": "A thin book after the listing"}`))

	b.press("Trades")
	b.fill("text", "thin book")
	b.press("Filter")
	assert.Equal(t, shared.URL+"/t/"+account.Team+"/trades?text=thin+book", inTab(b, chromedp.Location()))
	b.press("PEPEUSDT")
	for _, shown := range []string{"-0.242073", "0.00001234", "A thin book after the listing", "An agent of " + account.Email} {
		assert.Contains(t, b.text("//main"), shown)
	}

	inTab(b, chromedp.Click(`//button[@type="button"][.="Void"]`))
	b.fill("reason", "A test order")
	b.inspect("void")
	b.press("Void")
	assert.Contains(t, b.text("//main"), "This trade was voided")

	inTab(b, chromedp.EmulateViewport(390, 900))
	inTab(b, chromedp.Click(`//button[@aria-label="Menu"]`))
	b.press("Agents")
	assert.NotContains(t, b.text("//tbody"), "Never", "the token was used")
}

// The tour follows only links inside a team, and sends no form.
func TestThePagesBeyondTheTourFitAPhone(t *testing.T) {
	b, owner := newTab(t), newTeam(t, shared)
	fillDesk(t, owner)
	invitation := rest[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: op.Trader})
	b.open(invitation.URL)
	b.inspect("join")
	b.signIn(owner)
	b.open(shared.URL + "/teams/new")
	b.inspect("teams-new")

	b.open(shared.URL + "/t/" + owner.Team + "/recall?symbol=XAUUSD&market_context=Breakout+at+the+London+open")
	b.load(chromedp.Click(`//main//button[@type="submit"]`))
	assert.Contains(t, b.text("//main"), "Base rate")
	b.inspect("recall-result")
}

// fillDesk gives each page something to show.
func fillDesk(t *testing.T, owner harness.Person) {
	t.Helper()
	session := connect(t, newAgent(t, owner).Client)
	for i, r := range []float64{1.8, -1, 0.6, 2.4, -1, -0.7, 1.1, -1} {
		call[harness.None](t, session, "recall_memories", json.RawMessage(`{"symbol": "XAUUSD", "market_context": "Breakout", "limit": 3}`))
		call[harness.None](t, session, "remember_trade", json.RawMessage(fmt.Sprintf(`{
			"trade_id": "gold-%[1]d", "symbol": "XAUUSD", "direction": "long", "strategy_name": "London breakout",
			"entry_price": 2650.5, "exit_price": %.2[2]f, "pnl": %.2[3]f, "pnl_r": %[4]g, "provenance": %[5]q, "tags": ["metals"],
			"entry_timestamp": "2025-03-1%[1]dT08:05:00Z", "exit_timestamp": "2025-03-1%[1]dT1%[1]d:20:00Z", "context_regime": "trending_up",
			"market_context": "Breakout above the Asian range at the London open, on rising volume.",
			"reflection": "The entry came late, so the stop sat inside the range."}`,
			i, 2650.5+8*r, 80*r, r, []string{"live", "live", "paper"}[i%3])))
	}
	call[harness.None](t, session, "create_trading_plan", json.RawMessage(`{
		"trigger_type": "market_condition", "trigger_condition": {"regime": "volatile", "atr_d1_min": 40},
		"planned_action": {"type": "reduce_size", "factor": 0.5}, "reasoning": "Breakouts fail when the range is this wide."}`))
	rest[harness.None](t, owner.Client, http.MethodPost, "cash-movements", json.RawMessage(`{"kind": "deposit", "amount": 2500, "reason": "Monthly top-up"}`))
}
