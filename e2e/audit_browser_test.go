package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestAPersonCheckpointsADayAndFollowsATradesProof(t *testing.T) {
	b, authority := newTab(t), tsatest.Start(t)
	server := serve(t, harness.Options{Flags: []string{"--tsa-url", authority.URL, "--tsa-roots", authority.RootsFile}})
	owner := newTeam(t, server)
	fillDesk(t, owner)
	b.signIn(owner)
	home := server.URL + "/t/" + owner.Team

	b.open(home + "/audit")
	b.load(chromedp.Click(`//tbody//a`))
	b.press("Checkpoint now")
	assert.Contains(t, b.text("//main"), "is the one that was signed")
	b.inspect("audit-day")

	b.open(home + "/audit/events")
	b.inspect("audit-events")
	b.press("Verify now")
	assert.Contains(t, b.text("//main"), "The chain is intact")
	b.inspect("audit")

	b.open(home + "/trades/view?trade_id=gold-7")
	assert.Contains(t, b.text("//main"), "Matches its events")
	b.inspect("audit-trade")
	b.load(chromedp.Click(`//main//a[contains(@href, "/audit/event?")]`))
	assert.Contains(t, b.text("//main"), "CN=Test Authority")
	b.inspect("audit-event")
}
