package desk

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// The statement is a demo account's, in euros, so neither its currency nor its provenance is a new book's. Its own report says -50.84 over 658 trades.
func TestANewcomerGoesFromAStatementToABundleByLinksAlone(t *testing.T) {
	statement := testenv.CorpusFile(t, "mt5_history_en.html")
	b, account := e2e.NewTab(t), harness.NewAccount()
	b.Open(e2e.Shared.URL)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Press("Create a team")
	b.Fill("team", account.Team, "email", account.Email, "password", account.Password)
	b.Press("Create team")

	b.Press("Import a file")
	b.Drop("statement.html", string(statement))
	b.Snap("newcomer-preview")
	b.Press("Make a book in EUR")
	b.Fill("name", "broker")
	b.Press("Create book")
	b.Press("Import 658 trades")
	b.Snap("newcomer-imported")

	b.Press("See the strategies")
	assert.Contains(t, b.Text(`//p[@class="answer"]`), " EUR over ")
	b.Snap("newcomer-strategies")
	b.Press("-50.84")
	assert.Contains(t, b.Text("//main"), "658 trades · net paper P&L -50.84 EUR")

	b.Go("Reports/Replay")
	assert.Contains(t, b.Text(`//p[@class="answer"]`), "Over 658 trades, following the gate would have")
	b.Snap("newcomer-replay")
	for _, page := range []string{"Overview", "Reports/Calendar", "Reports/Behaviour"} {
		b.Go(page)
		assert.Contains(t, b.Text("//main"), "Paper", page)
		b.Snap("newcomer-" + page)
	}

	b.Go("Audit/Exports")
	sh := e2e.Shell{T: t, Folder: t.TempDir()}
	assert.Contains(t, sh.Exits(0, "verify", b.Download("Download bundle", "*.zip")), "INTACT")
}
