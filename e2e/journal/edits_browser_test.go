package journal

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// setIn replaces the values of fields within the first form whose address has the part.
func setIn(b e2e.Tab, part string, pairs ...string) {
	b.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		e2e.InTab(b, chromedp.SetValue(`(//form[contains(@action, "`+part+`")])[1]//*[@name="`+pairs[i]+`"]`, pairs[i+1]))
	}
}

func TestEditsFromTwoTabsAreBothKept(t *testing.T) {
	first, second, owner := e2e.NewTab(t), e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	trade := e2e.PlainTrade(115)
	trade.Provenance, trade.Tags, trade.Reflection = ledger.Paper, []string{"FOMC"}, "\nTwo\nlines"
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "trades", ledger.RememberTradeInput{TradeInput: trade, TradeID: "one"})
	first.SignIn(owner)
	second.SignIn(owner)
	openBoth := func(path string) {
		first.Open(owner.URL + "/t/" + owner.Team + path)
		second.Open(owner.URL + "/t/" + owner.Team + path)
	}

	openBoth("/trades/correct?trade_id=one")
	first.Set("pnl", "110", "reflection", "Newer", "exit_timestamp", "2026-03-02 15:00", "reason", "Fees")
	first.Press("Save correction")
	second.Set("strategy_name", "Fade", "entry_timestamp", "2026-03-02 16:00", "reason", "Wrong strategy")
	assert.Regexp(t, `^Closed must not be before the trade opened, on [^_]*16:00`, second.PressRefused("Save correction"))
	second.Set("entry_timestamp", "2026-03-02 14:00")
	second.Press("Save correction")
	stored := e2e.REST[ledger.TradeView](t, owner.Client, http.MethodGet, "trades/one", nil)
	assert.Equal(t, []any{"110", "Newer", "Fade", ledger.Paper}, []any{stored.PnL.String(), stored.Reflection, stored.StrategyName, stored.Provenance})
	second.Inspect("corrected-trade")

	for _, words := range []string{"xauusd", "fade", "#fomc"} {
		first.Press("Trades")
		first.Fill("text", words)
		first.Press("Filter")
		assert.Contains(t, first.Text("//main"), "1 trade ·", words)
	}

	openBoth("/settings")
	first.Set("drawdown_limit", "0.1")
	first.Press("Save book")
	second.Set("timezone", "Europe/Berlin")
	second.Press("Save book")
	book := e2e.REST[team.BookView](t, owner.Client, http.MethodGet, "books/main", nil)
	assert.Equal(t, "0.1 Europe/Berlin", book.DrawdownLimit.String()+" "+book.Timezone)

	openBoth("/policy")
	first.Set("max_position_pct", "5")
	first.Press("Save new version")
	second.Set("max_orders_per_day", "2")
	assert.Contains(t, second.PressRefused("Save new version"), "changed while you were editing")
	second.Inspect("policy-conflict")
	second.Press("Save new version")
	policy := e2e.REST[risk.CurrentPolicy](t, owner.Client, http.MethodGet, "policy", nil)
	assert.Equal(t, []any{"5", 2}, []any{policy.MaxPositionPct.String(), policy.MaxOrdersPerDay})
}

func TestABitcoinDepositIsShownWholeCorrectedAndVoided(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	b.SignIn(owner)
	b.Press("Settings")
	b.Set("currency", "BTC", "starting_equity", "1")
	b.Press("Save book")

	setIn(b, "/settings/cash", "amount", "10.04", "reason", "From the cold wallet", "timestamp", time.Now().AddDate(0, 0, 2).Format("2006-01-02T15:04"))
	assert.Regexp(t, `^When must not be in the future`, b.PressRefused("Record"))
	setIn(b, "/settings/cash", "timestamp", "2026-03-02T10:00")
	b.Press("Record")

	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Correct"]`))
	setIn(b, "/cash/correct", "amount", "1.004", "reason", "A slipped point")
	b.Inspect("cash-correction")
	b.Press("Correct")
	assert.Contains(t, b.Text("//main"), "Equity is 2.00400000 BTC")
	b.Inspect("cash-history")
	b.Press("Trades")
	assert.Contains(t, b.Text("//main"), "2.00400000")

	b.Press("Settings")
	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Void"]`))
	setIn(b, "/cash/void", "reason", "It never came")
	b.Press("Void")
	assert.Contains(t, b.Text("//main"), "Equity is 1.00000000 BTC")

	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "plans", plan.CreateInput{
		TriggerType: "market_condition", TriggerCondition: `{"regime": "volatile"}`, PlannedAction: `{"type": "skip_trade"}`, Reasoning: "Too wild",
	})
	b.Go("Risk/Plans")
	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Disarm"]`))
	b.Snap("plan-dialog")
	b.Press("Disarm")
	assert.Contains(t, b.Text("//main"), "The plan is cancelled")
}

func TestMyLastDecisionIsTheOrderConfirmedInTheInbox(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	agent := e2e.Connect(t, e2e.NewAgent(t, owner).Client)
	order := func(text string) string {
		id := e2e.Call[pause.Captured](t, agent, "capture_trade_intent", pause.CaptureInput{Text: text}).IntentID
		e2e.Call[harness.None](t, agent, "run_preflight", pause.IntentRef{IntentID: id})
		return id
	}
	b.SignIn(owner)
	b.Go("Risk/Pause")
	say(b, "Buy half my portfolio of BTC now.")

	b.Open(owner.URL + "/t/" + owner.Team + "/inbox/view?intent_id=" + order("Buy $500 of ETH with a 5% stop"))
	b.Fill("phrase", pause.Phrase)
	b.Press("Confirm")
	order("Short 12 TSLA")

	b.Open(owner.URL + "/t/" + owner.Team + "/pause")
	assert.Regexp(t, `(?s)Outcome: filled.*ETH`, say(b, "Review my last decision"))
	assert.Regexp(t, `(?s)Outcome: cooling.*BTC`, say(b, "Why was it held"))
}
