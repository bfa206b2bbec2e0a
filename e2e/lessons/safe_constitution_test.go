package lessons

import (
	"net/http"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheConsoleScansInAnEvidentLanguageAndAsksForAnEncoding(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "lessons", constitution.AddLessonInput{
		StrategyName: "Grid", Category: "timing", Description: "It bought while close<ema.", NewBan: "OrderSend",
	})
	b, pages := e2e.NewTab(t), owner.URL+"/t/"+owner.Team+"/constitution"
	b.SignIn(owner)

	b.Open(pages + "/scan")
	b.Fill("code", "#define BUY(x) OrderSend(x)")
	b.Press("Scan code")
	assert.Contains(t, b.Text("//main"), "1 violation: take the banned code out, and scan again. The code was read as MQL.")
	b.Inspect("scan-evident")
	b.Set("code", "#define BUY OrderSend")
	assert.Contains(t, b.PressRefused("Scan code"), "must be chosen")
	assert.NotContains(t, b.Text("//main"), "Clean")

	b.Open(pages + "/briefing")
	assert.Contains(t, b.Text("//main"), "It bought while close< ema.")

	file := e2e.NewShell(t, owner.Client).Write("bans.json", []byte("[\"\xe1\xe3\xef\xf1\xdc\"]"))
	choose := func() {
		e2e.InTab(b, chromedp.SetUploadFiles(`//form[contains(@action, "/files/bans")]//input[@type="file"]`, []string{file}))
	}
	b.Open(pages + "/files")
	choose()
	assert.Contains(t, b.PressRefused("Import bans"), "name its encoding")
	b.Inspect("bans-encoding")
	b.Fill("encoding", "windows-1253")
	choose()
	b.Press("Import bans")
	assert.Contains(t, b.Text("//main"), "αγορά")
	e2e.InTab(b, chromedp.Click(`(//button[@type="button"][normalize-space()="Lift"])[1]`))
	assert.Contains(t, b.Text(`(//div[@role="dialog"][starts-with(@aria-label, "Lift")])[1]`), "Every scan in the team will stop flagging it")
	b.Snap("lift")
}

func TestSearchMarksAVoidedTradeAndBrowsingKeepsItsWords(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	for i := range 23 {
		trade := ledger.RememberTradeInput{TradeInput: e2e.PlainTrade(int64(i))}
		if trade.Reflection = "I chased the spike."; i == 0 {
			trade.TradeID, trade.Reflection = "mistake", "Entered twice."
		}
		e2e.REST[harness.None](t, owner.Client, http.MethodPost, "trades", trade)
	}
	b, team := e2e.NewTab(t), owner.URL+"/t/"+owner.Team
	b.SignIn(owner)
	b.Open(team + "/search?q=spike")
	b.Inspect("search-more")
	b.Press("browse the trades")
	assert.Contains(t, b.Text("//main"), "22 trades")

	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "trades/mistake/void", map[string]string{"reason": "A double."})
	b.Fill("q", "twice")
	assert.Contains(t, b.Text(`//a[@id="suggestion-hit-0"]`), "Voided trade")
	b.Open(team + "/replay")
	b.Inspect("replay")
}

func TestScanAsksForTheEncodingOfAnOldCodePage(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	w := e2e.NewShellWith(t, agent.Client, map[string]string{"old.mq4": "// \xe1\xe3\xef\xf1\xdc\nBuy();\n"})
	assert.Contains(t, w.Exits(2, "scan", "old.mq4"), "with --encoding")
	assert.Contains(t, w.Exits(0, "scan", "--encoding", "windows-1253", "old.mq4"), "The code was read as MQL.")
}

func TestMegabytesOfTagsAreRefusedAsTheyAreCounted(t *testing.T) {
	trade := e2e.PlainTrade(1)
	trade.Tags = slices.Repeat([]string{"a"}, 1_000_000)
	refusal := e2e.Refusal(t, e2e.NewTeam(t, e2e.Shared).Client, http.MethodPost, "trades", trade)
	assert.Contains(t, refusal.Detail, "at most 32000 keys and values")
}
