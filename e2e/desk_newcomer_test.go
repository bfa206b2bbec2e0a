package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e/harness"
)

// The statement is a demo account's, in euros, so neither its currency nor its provenance is a new book's. Its own report says -50.84 over 658 trades.
func TestANewcomerGoesFromAStatementToABundleByLinksAlone(t *testing.T) {
	statement := corpusFile(t, "mt5_history_en.html")
	b, account := newTab(t), harness.NewAccount()
	b.open(shared.URL)
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Create a team")
	b.fill("team", account.Team, "email", account.Email, "password", account.Password)
	b.press("Create team")

	b.press("Import a file")
	b.drop("statement.html", string(statement))
	b.snap("newcomer-preview")
	b.press("Make a book in EUR")
	b.fill("name", "broker")
	b.press("Create book")
	b.press("Import 658 trades")
	b.snap("newcomer-imported")

	b.press("See the strategies")
	assert.Contains(t, b.text(`//p[@class="answer"]`), " EUR over ")
	b.snap("newcomer-strategies")
	b.press("-50.84")
	assert.Contains(t, b.text("//main"), "658 trades · net paper P&L -50.84 EUR")

	b.press("Replay")
	assert.Contains(t, b.text(`//p[@class="answer"]`), "Over 658 trades, following the gate would have")
	b.snap("newcomer-replay")
	for _, page := range []string{"Overview", "Calendar", "Behaviour"} {
		b.press(page)
		assert.Contains(t, b.text("//main"), "Paper", page)
		b.snap("newcomer-" + page)
	}

	b.press("Exports")
	sh := shell{t: t, folder: t.TempDir()}
	assert.Contains(t, sh.exits(0, "verify", b.download("Download bundle", "*.zip")), "INTACT")
}
