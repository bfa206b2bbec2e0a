package desk

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheReportsTellTheDemosStory(t *testing.T) {
	b := e2e.NewTab(t)
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, _ := e2e.FollowDemoBanner(t, server)
	b.SignIn(owner)

	for _, page := range []struct{ name, says string }{
		{"strategies", "RangeFade did worst"},
		{"behaviour", "Losers are held"},
		{"replay", "of profits"},
		{"calendar", "Best day"},
	} {
		b.Open(server.URL + "/t/demo/" + page.name)
		assert.Contains(t, b.Text("//main"), page.says)
		b.Inspect("report-" + page.name)
	}
	day := b.Text(`//td[contains(@class, "traded")]//strong`)
	b.Load(chromedp.Click(`//td[contains(@class, "traded")]/a`))
	assert.Contains(t, b.Text("//main"), "net live P&L "+day)
}
