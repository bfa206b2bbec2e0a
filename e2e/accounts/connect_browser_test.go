package accounts

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
)

func TestAPersonAddsAFeedSeesItArriveAndMendsARefusal(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	connect := owner.URL + "/t/" + owner.Team + "/connect"
	b.SignIn(owner)
	b.Open(connect)
	e2e.InTab(b, chromedp.Click(`//summary[.="ccxt"]`))
	b.Inspect("connect")
	b.Press("Add the feed")
	address := b.Text(`(//pre/code)[1]`)
	assert.Contains(t, b.Text(`(//pre/code)[2]`), address)
	assert.Contains(t, b.Text("//main"), "Waiting for its first message.")

	e2e.Fetch(t, http.MethodPost, address, `[]`)
	b.Text(`//p[.="Its messages are arriving."]`)
	b.Inspect("feed-address")
	e2e.Fetch(t, http.MethodPost, address, `[{"id": "<i>1", "symbol": "ETH/EUR", "side": "buy", "amount": 1, "price": 2000, "timestamp": 1700000000000}]`)
	b.Open(owner.URL + "/t/" + owner.Team + "/overview")
	b.Press("The feed ccxt of main is down")
	assert.NotContains(t, b.Text("//main"), address)
	assert.Contains(t, b.Text("//main"), `"id": "<i>1"`)
	e2e.InTab(b, chromedp.Click(`//summary[contains(., "Give a rate")]`))
	b.Inspect("feed-down")

	b.Fill("currency", "EUR", "rate", "1.1")
	b.Press("Save the rate")
	b.Press("Replay")
	assert.Contains(t, b.Text("//main"), "The feed added 1 new fill.")
	b.Open(connect)
	assert.Contains(t, b.Text("//table"), "Working")
}
