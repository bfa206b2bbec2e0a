package overview_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestTheOverviewNamesWhatNeedsAPersonAndNothingElse(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.SetTime(time.Now())
	d.Remember()
	b := d.SignIn()
	assert.Contains(t, b.Get("/").Text(), "Nothing needs you now")

	d.Invoke("create_book", "name", "yen", "currency", "JPY")
	d.Remember("book", "yen", "pnl", "-2500")
	d.Invoke("create_book", "name", "fx")
	d.Remember("book", "fx", "pnl", "-1200")
	held := d.Invoke("capture_trade_intent", "text", consoletest.RashOrder).(pause.Captured)
	d.Invoke("run_preflight", "intent_id", held.IntentID)
	d.ArmPlan("volatile", "Spreads widen")
	d.ArmPlan("ranging", "Never triggered")
	d.Invoke("check_active_plans", "context_regime", "volatile")
	home := b.Get("/").MustBeOK()
	for _, shown := range []string{"The book yen is halted", "The book fx is 12% below its peak", "A paper order, held for position size", "Spreads widen", "10,115.00"} {
		assert.Contains(t, home.Text(), shown)
	}
	for _, absent := range []string{"Nothing needs you", "Never triggered", "not sealed"} {
		assert.NotContains(t, home.Text(), absent)
	}
	assert.Contains(t, b.Get(d.Home+"/overview?book=yen").Text(), "Orders are waiting in the book main")

	d.SetTime(d.Clock.Now().Add(49 * time.Hour))
	later := d.SignIn().Get("/").Text()
	assert.Contains(t, later, "has ended but is not sealed")
	assert.NotContains(t, later, "Spreads widen")
}

func TestADayWithNoTimestampIsNoAlarmWhereAnchoringIsOff(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember()
	days := []string{d.Chain()[0].ChainedAt.Format(time.DateOnly), time.Now().UTC().Format(time.DateOnly)}
	d.SetTime(time.Now().AddDate(0, 0, 2))
	for _, day := range days {
		d.Invoke("get_daily_root", "date", day, "rebuild", "true")
	}
	require.Positive(t, d.Invoke("get_audit_status").(trail.Status).UnanchoredDays)
	assert.Contains(t, d.SignIn().Get("/").Text(), "Nothing needs you now")
}

func TestADayWithNoTimestampIsAnAlarmUntilTheAuthorityAnswers(t *testing.T) {
	d, authority := consoletest.NewDesk(t), tsatest.Start(t)
	d.Trail.Authority, d.Trail.Checker = tsa.Client{URL: authority.URL}, tsa.Checker{Roots: authority.Roots()}
	d.Remember()
	chain := d.Chain()
	days := slices.Compact([]string{chain[0].ChainedAt.Format(time.DateOnly), chain[len(chain)-1].ChainedAt.Format(time.DateOnly)})
	d.SetTime(time.Now().AddDate(0, 0, 2))
	seal := func() consoletest.Page {
		for _, day := range days {
			d.Invoke("get_daily_root", "date", day, "rebuild", "true", "request_tsa", "true")
		}
		return d.SignIn().Get("/")
	}

	authority.Down.Store(true)
	home := seal()
	assert.NotContains(t, home.Text(), "Nothing needs you")
	alarm := home.Follow("No timestamp yet for " + format.Plural(len(days), "sealed day", "sealed days")).MustBeOK()
	assert.Equal(t, d.Home+"/audit/day?date="+days[0], alarm.Address)

	authority.Down.Store(false)
	assert.Contains(t, seal().Text(), "Nothing needs you now")
}

func TestSimulatedEquityIsNeverShownAsLive(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("provenance", "paper")
	b := d.SignIn()
	assert.Contains(t, b.Get("/").Text(), "The book has no live trades")
	d.Remember("pnl", "-20")
	assert.Contains(t, b.Get("/").Text(), "Net P&L-20.00From 1 live trade")
}

func TestATimelineOpensFromItsTradeAndItsCheck(t *testing.T) {
	d := consoletest.NewDesk(t)
	const markup = `"><blink>x</blink>`
	b := d.SignIn()
	checked := b.Get(d.Home+"/check").Send("/check", "symbol", "XAUUSD", "strategy_name", markup).MustBeOK()
	check := d.Invoke("list_decisions").(ledger.ListDecisionsOutput).Decisions[0].DecisionID
	d.Remember("trade_id", "a/b?c", "decision_id", check, "strategy_name", markup, "reflection", markup)
	chain := d.Chain()

	for _, shown := range []consoletest.Page{checked.Follow("Open its timeline"), b.Get(d.Home + "/trades").Follow("XAUUSD").Follow("Timeline")} {
		for _, part := range []string{"Half size", "+115.00 USD", markup, "Not sealed yet"} {
			assert.Contains(t, shown.MustBeOK().Text(), part)
		}
		assert.Contains(t, shown.Source, chain[len(chain)-1].DataHash)
		assert.Contains(t, shown.Source, chain[len(chain)-2].DataHash)
		assert.Empty(t, consoletest.Find(shown.Root, "blink"))
	}
	assert.Equal(t, http.StatusNotFound, b.Get(d.Home+"/decisions/view?id=nothing").Status)
}

func TestBrowsingASearchsTradesKeepsItsWordsAndItsBook(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings/books/new").Send("/books/new", "name", "fx", "currency", "BTC").MustBeOK()
	d.Remember("book", "fx", "symbol", "GBPUSD", "pnl", "1.004")
	assert.Contains(t, b.Get(d.Home+"/search?q=GBPUSD").Text(), "+1.00400000 BTC")
	for range 21 {
		d.Remember("book", "fx", "reflection", "I chased the spike.")
	}
	trades := b.Get(d.Home + "/search?q=spike+chased").Follow("browse the trades in fx").MustBeOK()
	assert.Contains(t, trades.Text(), "21 trades")
	assert.NotContains(t, trades.Text(), "GBPUSD")
}

func TestASearchResultOpensInItsOwnBook(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Invoke("create_book", "name", "fx", "currency", "EUR")
	d.Remember("book", "fx", "market_context", "<blink>ECB</blink> day")
	d.ArmPlan("volatile", "The ECB speaks")
	d.ArmPlan("ranging", "A newer plan")
	b := d.SignIn()
	for _, address := range []string{"/search?q=ecb", "/search/suggestions?q=ecb"} {
		found := b.Get(d.Home + address).MustBeOK()
		assert.Contains(t, found.Text(), "<blink>ECB</blink> day")
		assert.Empty(t, consoletest.Find(found.Root, "blink"))
	}
	results := b.Get(d.Home + "/search?q=ecb")
	assert.Contains(t, results.Follow("XAUUSD long · Breakout").Text(), "P&L (EUR)")
	assert.Contains(t, consoletest.RawText(consoletest.Find(results.Follow("Plan for volatile").Root, "td")[0]), "The ECB speaks")
	assert.Contains(t, b.Get(d.Home+"/search?q=ecb+fomc").Text(), "Nothing was found")
}
