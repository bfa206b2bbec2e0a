package desk

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheDemosHeldOrderIsApprovedOnAPhoneAndItsBookIsHalted(t *testing.T) {
	owner, _ := e2e.FollowDemoBanner(t, e2e.Serve(t, harness.Options{Flags: []string{"--demo", "--rate-limit", "0"}}))
	b := e2e.NewTab(t)
	b.SignIn(owner)
	assert.Contains(t, b.Text("//main"), "The book prop is halted")
	b.Inspect("needs-you")

	b.Press("Buy 30 NVDA")
	assert.Contains(t, b.Text("//main"), "the gap filled within the hour")
	b.Inspect("held-order")
	e2e.InTab(b, chromedp.EmulateViewport(390, 800))
	b.Press("Approve")
	assert.Contains(t, b.Text("//main"), "Approved")

	e2e.InTab(b, chromedp.Click(`//button[normalize-space()="Halt"]`))
	b.Snap("halt-dialog")
	b.Press("Halt now")
	assert.Contains(t, b.Text(`//*[@class="halted"]`), "Halted: the book swing")
	b.Inspect("risk")

	b.Open(owner.URL + "/t/" + owner.Team + "/presets?market=futures&loss_rule=trailing_day_end_loss")
	b.Press("Preview on past trades")
	assert.Contains(t, b.Text("//main"), "Deepest fall")
	b.Inspect("policy-preview")
}
