package accounts

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAPersonSignsUpMakesATokenAndFindsTheAgentsTrade(t *testing.T) {
	b, account := e2e.NewTab(t), harness.NewAccount()
	b.Open(e2e.Shared.URL)
	b.Inspect("login")
	b.Press("Create a team")
	b.Inspect("signup")
	b.Fill("team", account.Team, "email", account.Email, "password", account.Password)
	b.Press("Create team")
	b.Inspect("trades-empty")

	b.Press("Connect an agent")
	b.Fill("name", "Scout")
	b.Press("Create token")
	b.Inspect("token")
	session := e2e.Connect(t, harness.Client{URL: e2e.Shared.URL, Team: account.Team, Token: b.Text(`//*[@id="token"]//code`)})
	e2e.Call[harness.None](t, session, "remember_trade", json.RawMessage(`{
		"symbol": "PEPEUSDT", "direction": "long", "entry_price": 0.00001234, "exit_price": 0.00001229, "pnl": -0.242073,
		"strategy_name": "Momentum", "market_context": "A thin book after the listing"}`))

	b.Press("Trades")
	b.Fill("text", "thin book")
	b.Press("Filter")
	assert.Equal(t, e2e.Shared.URL+"/t/"+account.Team+"/trades?text=thin+book", e2e.InTab(b, chromedp.Location()))
	b.Press("PEPEUSDT")
	for _, shown := range []string{"-0.242073", "0.00001234", "A thin book after the listing", "Scout, an agent of " + account.Email} {
		assert.Contains(t, b.Text("//main"), shown)
	}

	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Void"]`))
	b.Fill("reason", "A test order")
	b.Inspect("void")
	b.Press("Void")
	assert.Contains(t, b.Text("//main"), "This trade was voided")

	e2e.InTab(b, chromedp.EmulateViewport(390, 900))
	e2e.InTab(b, chromedp.Click(`//button[@aria-label="Menu"]`))
	b.Press("Agents")
	assert.NotContains(t, b.Text("//tbody"), "Never", "the token was used")
}

// The tour follows only links inside a team, and sends no form.
func TestThePagesBeyondTheTourFitAPhone(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	e2e.FillDesk(t, owner)
	invitation := e2e.REST[team.NewInvitation](t, owner.Client, http.MethodPost, "invitations", team.CreateInvitationInput{Role: op.Trader})
	b.Open(invitation.URL)
	b.Inspect("join")
	b.SignIn(owner)
	b.Open(e2e.Shared.URL + "/teams/new")
	b.Inspect("teams-new")

	b.Open(e2e.Shared.URL + "/t/" + owner.Team + "/recall?symbol=XAUUSD&market_context=Breakout+at+the+London+open")
	b.Load(chromedp.Click(`//main//button[@type="submit"]`))
	assert.Contains(t, b.Text("//main"), "Base rate")
	b.Inspect("recall-result")
}
