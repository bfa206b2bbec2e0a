package reports_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
)

var reportPages = []string{"/calendar", "/strategies", "/behaviour", "/replay"}

func TestAReportOfABookWithNoLiveTradesShowsTheOthersLabelled(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	for _, path := range reportPages {
		assert.Contains(t, b.Get(d.Home+path).MustBeOK().Text(), "No trades in this book", path)
	}
	const markup = "<blink>x</blink>"
	d.Remember("provenance", "backtest", "strategy_name", markup, "context_regime", markup)
	for _, path := range reportPages {
		live := b.Get(d.Home + path + "?provenance=live").MustBeOK()
		assert.Contains(t, live.Text(), "No live trades in this book", path)
		backtest := live.Follow("Show 1 backtest trade").MustBeOK()
		assert.Equal(t, backtest.Address, b.Get(d.Home+path).Address)
		assert.Contains(t, consoletest.RawText(consoletest.Find(backtest.Root, "header")[1]), "Backtest", path)
		assert.Contains(t, backtest.Text(), "+115.00", path)
		assert.Contains(t, backtest.Text(), markup, path)
		assert.Empty(t, consoletest.Find(backtest.Root, "blink"), path)
	}
}

func TestAReportsFigureOpensTheTradesBehindIt(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings/books/new").Send("/books/new", "name", "fx", "currency", "EUR", "timezone", "Asia/Tokyo").MustBeOK()
	for i, pnl := range []string{"5", "30", "-12", "100"} {
		d.Remember("book", "fx", "pnl", pnl, "context_regime", []string{"ranging", "volatile"}[i%2],
			"timestamp", []string{"2025-01-31T14:59:00Z", "2025-03-01T15:00:00Z", "2025-03-02T14:59:00Z", "2025-03-02T15:00:00Z"}[i])
	}
	d.Remember("book", "fx", "pnl", "-7", "strategy_name", "Fade", "timestamp", "2025-03-02T01:00:00Z")
	d.Remember("book", "fx", "pnl", "999", "provenance", "paper", "timestamp", "2025-03-02T01:00:00Z")

	march := b.Get(d.Home + "/calendar?book=fx&strategy_name=Breakout").MustBeOK()
	assert.Equal(t, d.Home+"/calendar?book=fx", march.Follow("Clear").Address)
	assert.Contains(t, march.Follow("+18.00").Text(), "2 trades · net live P&L +18.00 EUR")
	assert.Contains(t, march.Follow("‹ Jan 2025").Follow("+5.00").Text(), "1 trade · net live P&L +5.00 EUR")

	strategies := b.Get(d.Home + "/strategies?book=fx").MustBeOK()
	assert.Contains(t, strategies.Text(), "Breakout did best, with +123.00 EUR over 4 trades. Fade did worst, with -7.00 EUR over 1 trade.")
	assert.Contains(t, strategies.Text(), "Fade has 1 live trade in this book, too few to show an edge.")
	assert.Contains(t, strategies.Follow("+65.00").Text(), "2 trades · net live P&L +130.00 EUR")
	assert.Contains(t, strategies.Source, "/validate?book=fx&amp;strategy_name=Fade")

	assert.Contains(t, b.Get(d.Home+"/strategies?book=fx&provenance=paper").Source, "/validate?book=fx&amp;provenance=paper&amp;strategy_name=Breakout")

	replay := b.Get(d.Home + "/replay?book=fx").MustBeOK()
	assert.Contains(t, replay.Text(), "left the book 58.00 EUR worse off: it would have missed 67.50 of profits, and avoided only 9.50 of losses.")
	assert.Contains(t, replay.Text(), "would have come to +58.00, so its choice of which trades to cut made no difference.")
	assert.Contains(t, replay.Follow("+116.00").Text(), "5 trades · net live P&L +116.00 EUR")

	assert.Contains(t, b.Get(d.Home+"/strategies?book=fx&symbol=none").MustBeOK().Text(), "No trades match")
	assert.Equal(t, http.StatusBadRequest, b.Get(d.Home+"/calendar?month=March").Status)
}

func TestABarOrARowOpensItsOwnTradesAndLeadsBack(t *testing.T) {
	d := consoletest.NewDesk(t)
	// 3 March 2025 was a Monday.
	for i, r := range []string{"-1", "-0.7", "2", "4.5"} {
		day := fmt.Sprintf("2025-03-0%dT", 3+i)
		d.Remember("pnl", r+"e2", "pnl_r", r, "confidence", []string{"0.6", "0.9"}[i%2],
			"entry_timestamp", day+[]string{"09:59:00Z", "10:00:00Z"}[i/3], "exit_timestamp", day+"12:00:00Z")
	}
	d.Remember("pnl", "7", "strategy_name", "Fade", "confidence", "0.7", "entry_timestamp", "2025-03-10T09:00:00Z", "exit_timestamp", "2025-03-10T10:00:00Z")
	b := d.SignIn()
	for _, c := range []struct{ report, link, title, sum string }{
		{"Behaviour", "09", "opened from 09:00 to 09:59", "3 trades · net live P&L +30.00"},
		{"Behaviour", "Mon", "opened on a Monday", "1 trade · net live P&L -100.00"},
		{"Behaviour", "2 losses", "opened after 2 losses", "1 trade · net live P&L +200.00"},
		{"Behaviour", "60% to 80%", "with a confidence of 60% to 80%", "2 trades · net live P&L +100.00"},
		{"Strategies", "-1", "from -1R up to -0.5R", "2 trades · net live P&L -170.00"},
		{"Strategies", "4+", "of 4R or more", "1 trade · net live P&L +450.00"},
	} {
		address := d.Home + "/" + strings.ToLower(c.report) + "?strategy_name=Breakout"
		opened := b.Get(address).Follow(c.link).MustBeOK()
		assert.Equal(t, "Trades "+c.title, consoletest.RawText(consoletest.Find(opened.Root, "h1")[0]))
		assert.Contains(t, opened.Text(), c.sum, c.link)
		assert.Equal(t, address, opened.Follow("Back to "+c.report).Address)
	}
	assert.Contains(t, b.Get(d.Home+"/replay").Follow("Few trades").Text(), "5 trades · net live P&L +487.00")
	assert.Contains(t, b.Get(d.Home+"/behaviour/trades?hour=24").Text(), "must be from 0 to 23")
}

func TestStrategiesRanksTheSymbolsAndKeepsBothEndsOfMany(t *testing.T) {
	d := consoletest.NewDesk(t)
	for i := range 17 {
		d.Remember("symbol", fmt.Sprintf("SYM%c", 'A'+i), "pnl", fmt.Sprint(i-8))
	}
	d.Remember("symbol", "SYMA", "pnl", "-30", "strategy_name", "Fade")
	strategies := d.SignIn().Get(d.Home + "/strategies").MustBeOK()
	assert.Regexp(t, `SYMQ.*SYMJ.*SYMH.*SYMA.*8 best and worst of 17`, strategies.Text())
	assert.NotContains(t, strategies.Text(), "SYMI")
	assert.Regexp(t, `<td class="num"><a [^>]*><span [^>]*>-38.00<`, strategies.Source, "a phone must show the P&L that ranks them")
	assert.Contains(t, d.SignIn().Get(d.Home+"/strategies?strategy_name=Breakout").Text(), "It did worst in SYMA, with -8.00 USD over 1 trade.")
	assert.Contains(t, strategies.Follow("-38.00").Text(), "2 trades · net live P&L -38.00")
}

func TestReplayNamesTheStartingEquityWhenDrawdownDecidesASize(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	d.Remember("pnl", "-2500", "timestamp", "2025-03-01")
	assert.NotContains(t, b.Get(d.Home+"/replay").MustBeOK().Text(), "starting equity")
	d.Remember("timestamp", "2025-03-02")
	assert.Contains(t, b.Get(d.Home+"/replay").Text(), "It is measured from a starting equity of 10,000.00 USD.")
}

func TestReplaysFiguresAddUpAsTheyAreShown(t *testing.T) {
	d := consoletest.NewDesk(t)
	// Both are halved, to a loss of 5.005 and a profit of 10.00.
	d.Remember("pnl", "-10.01", "timestamp", "2025-03-01")
	d.Remember("pnl", "20", "timestamp", "2025-03-02")
	text := d.SignIn().Get(d.Home + "/replay").MustBeOK().Text()
	assert.Contains(t, text, "4.99 USD worse off: it would have missed 10.00 of profits, and avoided only 5.01 of losses.")
	assert.Contains(t, text, "would have come to +5.00, so its choice of which trades to cut made no difference.")
}

func TestBehaviourSaysWhatTheTradesDoNotState(t *testing.T) {
	d := consoletest.NewDesk(t)
	for i := range 3 {
		d.Remember("pnl", fmt.Sprint(i-1))
	}
	text := d.SignIn().Get(d.Home + "/behaviour").MustBeOK().Text()
	for _, sentence := range []string{
		"too few days with trades, to test any habit yet.", "None of these trades states when it was made.",
		"None of these trades states a confidence other than the default", "This needs 30 trades",
	} {
		assert.Contains(t, text, sentence)
	}
}

func TestBehaviourClearsOnlyTheHabitsThatItCouldTest(t *testing.T) {
	d := consoletest.NewDesk(t)
	for i := range 30 {
		d.Remember("pnl", fmt.Sprint(i%5-1), "confidence", "0.6", "timestamp", fmt.Sprintf("2025-03-%02d", 1+i))
	}
	text := d.SignIn().Get(d.Home + "/behaviour").MustBeOK().Text()
	assert.Contains(t, text, "Nothing stands out from chance in 30 live trades.")
	assert.Contains(t, text, "for lack of data: Adverse excursion, After losses, Hold times, Hour, Size against Kelly, Weekday.")
}
