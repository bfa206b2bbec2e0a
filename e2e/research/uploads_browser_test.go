package research

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/testenv"
)

// sendFile presses the button of a form that is answered in place, and waits for the answer.
func sendFile(b e2e.Tab, button string) {
	b.T.Helper()
	e2e.InTab(b, chromedp.Evaluate[chromedp.Void](`void (document.querySelector("main").dataset.old = "")`))
	e2e.InTab(b, chromedp.Click(`//button[normalize-space()="`+button+`"]`))
	b.Text("//main[not(@data-old)]")
}

const smallAccount = `<html><table>
<tr><td>Account:<td>1 (EUR, Broker, real, Hedge)
<tr><td>Time<td>Deal<td>Symbol<td>Type<td>Direction<td>Volume<td>Price<td>Order<td>Commission<td>Swap<td>Profit<td>Balance<td>Comment
<tr><td>2025.03.01 08:00:00<td>1<td><td>balance<td><td><td><td><td>0.00<td>0.00<td>200.00<td>200.00<td>
<tr><td>2025.03.03 09:00:00<td>2<td>EURUSD<td>buy<td>in<td>0.1<td>1.1050<td>2<td>-1.00<td>0.00<td>0.00<td>199.00<td>
<tr><td>2025.03.03 10:00:00<td>3<td>EURUSD<td>sell<td>out<td>0.1<td>1.1000<td>3<td>0.00<td>0.00<td>-50.00<td>149.00<td>
</table></html>`

func TestWhatIsSaidOfAFileAppliesToItAndToNoOther(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	home, shell := owner.URL+"/t/"+owner.Team, e2e.NewShell(t, owner.Client)
	choose := func(name, content string) {
		e2e.InTab(b, chromedp.SetUploadFiles(`//input[@name="file"]`, []string{shell.Write(name, []byte(content))}))
	}
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))

	b.Open(home + "/import")
	b.Drop("report.html", smallAccount)
	b.Fill("timezone", "Asia/Tokyo")
	b.Press("Make a book in EUR")
	b.Fill("name", "euro")
	b.Press("Create book")
	assert.Contains(t, b.Text("//main"), "balance of 149 EUR, and the book's equity at that time differs: 9949 EUR")
	b.Fill("strategy", "Fade")
	e2e.InTab(b, chromedp.Click(`//input[@name="cash"]`))
	b.Inspect("import-cash")
	b.Press("Import 1 trade")
	trade := e2e.REST[ledger.ListTradesOutput](t, owner.Client, http.MethodGet, "trades?book=euro", nil).Trades[0]
	assert.Equal(t, "Fade 01:00", trade.StrategyName+trade.ClosedAt.UTC().Format(" 15:04"))
	assert.Contains(t, shell.Exits(0, "import", shell.Write("again.html", []byte(smallAccount)), "--book", "euro", "--cash", "--json"), `"equity": 149`)
	e2e.InTab(b, chromedp.Click(`//button[@type="button" and normalize-space()="Void"]`))
	assert.Contains(t, b.Text(`//main//*[@role="dialog"]`), "2 cash entries are voided")
	b.Snap("import-void")

	const headings = "time,open,high,low,close,volume\n"
	var rows []string
	for i := range 3000 {
		rows = append(rows, fmt.Sprintf("%s,100,110,90,101,%d\n", time.Date(2025, 5, 1, i, 0, 0, 0, time.UTC).Format(time.DateTime), i+1))
	}
	e2e.PostBars(t, owner.Client, "symbol=ABC", headings+strings.Join(rows, ""))
	e2e.REST[team.BookView](t, owner.Client, http.MethodPatch, "books/main", team.BookSettings{Timezone: "America/New_York"})
	b.Open(home + "/lab/bars/new")
	choose("ABC.csv", headings+strings.Join(rows[1000:], ""))
	assert.Contains(t, shell.Exits(2, "bars", "ABC.csv"), `--differing-bars "keep"`)
	sendFile(b, "Upload")
	assert.Contains(t, b.Text(`//*[@class="questions"]`), "moved by +4 h")
	b.Inspect("lab-differing")
	b.Set("timezone", "UTC")
	sendFile(b, "Upload")
	assert.Regexp(t, `(?s)New bars\s+0.*Replaced\s+0`, b.Text("//main"))

	b.Open(home + "/validate/file")
	choose("percent.csv", "return\n1.5\n-2.5\n")
	b.Set("values", "percent")
	sendFile(b, "Validate")
	assert.Regexp(t, `Max drawdown\s+2\.5`, b.Text("//main"))
	e2e.InTab(b, chromedp.Click(`//summary[normalize-space()="Validate another file"]`))
	choose("fractions.csv", "return\n0.1\n-0.55\n")
	sendFile(b, "Validate")
	assert.Regexp(t, `Max drawdown\s+55`, b.Text("//main"))
	b.Inspect("validate-second")
}

func TestARealStatementsCashGivesItsBalance(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	e2e.REST[team.BookView](t, owner.Client, http.MethodPatch, "books/main", team.BookSettings{Currency: "EUR", StartingEquity: new(e2e.Whole(500))})
	cash := e2e.ImportFile(t, owner.Client, "provenance=live&cash=true", testenv.CorpusFile(t, "mt5_history_en.html")).Cash
	assert.Equal(t, "0 10000 9949.16 9949.16", fmt.Sprint(cash.Opening, cash.NewNet, cash.Balance, cash.WithCash))
	assert.Empty(t, cash.Mismatch)
}
