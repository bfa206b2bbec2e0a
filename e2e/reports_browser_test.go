package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheReportsTellTheDemosStory(t *testing.T) {
	b := newTab(t)
	server := serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, _ := followDemoBanner(t, server)
	b.signIn(owner)

	for _, page := range []struct{ name, says string }{
		{"strategies", "RangeFade did worst"},
		{"behaviour", "Losers are held"},
		{"replay", "of profits"},
		{"calendar", "Best day"},
	} {
		b.open(server.URL + "/t/demo/" + page.name)
		assert.Contains(t, b.text("//main"), page.says)
		b.inspect("report-" + page.name)
	}
	day := b.text(`//td[contains(@class, "traded")]//strong`)
	b.load(chromedp.Click(`//td[contains(@class, "traded")]/a`))
	assert.Contains(t, b.text("//main"), "net live P&L "+day)
}
