package proof

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestAPersonCheckpointsADayAndFollowsATradesProof(t *testing.T) {
	b, authority := e2e.NewTab(t), tsatest.Start(t)
	server := e2e.Serve(t, harness.Options{Flags: []string{"--tsa-url", authority.URL, "--tsa-roots", authority.RootsFile}})
	owner := e2e.NewTeam(t, server)
	e2e.FillDesk(t, owner)
	b.SignIn(owner)
	home := server.URL + "/t/" + owner.Team

	b.Open(home + "/audit")
	b.Load(chromedp.Click(`//tbody//a`))
	b.Press("Checkpoint now")
	assert.Contains(t, b.Text("//main"), "is the one that was signed")
	b.Inspect("audit-day")

	b.Open(home + "/audit/events")
	b.Inspect("audit-events")
	b.Press("Verify now")
	assert.Contains(t, b.Text("//main"), "The chain is intact")
	b.Inspect("audit")

	b.Open(home + "/trades/view?trade_id=gold-7")
	assert.Contains(t, b.Text("//main"), "Matches its events")
	b.Inspect("audit-trade")
	b.Load(chromedp.Click(`//main//a[contains(@href, "/audit/event?")]`))
	assert.Contains(t, b.Text("//main"), "CN=Test Authority")
	b.Inspect("audit-event")
}
