package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var reportPages = []string{"/calendar", "/strategies", "/behaviour", "/replay"}

func TestAReportOfABookWithNoLiveTradesShowsTheOthersLabelled(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	for _, path := range reportPages {
		assert.Contains(t, b.get(d.home+path).mustBeOK().text(), "No trades in this book", path)
	}
	const markup = "<blink>x</blink>"
	d.remember("provenance", "backtest", "strategy_name", markup, "context_regime", markup)
	for _, path := range reportPages {
		live := b.get(d.home + path + "?provenance=live").mustBeOK()
		assert.Contains(t, live.text(), "No live trades in this book", path)
		backtest := live.follow("Show 1 backtest trade").mustBeOK()
		assert.Equal(t, backtest.address, b.get(d.home+path).address)
		assert.Contains(t, rawText(find(backtest.root, "header")[1]), "Backtest", path)
		assert.Contains(t, backtest.text(), "+115.00", path)
		assert.Contains(t, backtest.text(), markup, path)
		assert.Empty(t, find(backtest.root, "blink"), path)
	}
}

func TestAReportsFigureOpensTheTradesBehindIt(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	b.get(d.home+"/settings/books/new").send("/books/new", "name", "fx", "currency", "EUR", "timezone", "Asia/Tokyo").mustBeOK()
	for i, pnl := range []string{"5", "30", "-12", "100"} {
		d.remember("book", "fx", "pnl", pnl, "context_regime", []string{"ranging", "volatile"}[i%2],
			"timestamp", []string{"2025-01-31T14:59:00Z", "2025-03-01T15:00:00Z", "2025-03-02T14:59:00Z", "2025-03-02T15:00:00Z"}[i])
	}
	d.remember("book", "fx", "pnl", "-7", "strategy_name", "Fade", "timestamp", "2025-03-02T01:00:00Z")
	d.remember("book", "fx", "pnl", "999", "provenance", "paper", "timestamp", "2025-03-02T01:00:00Z")

	march := b.get(d.home + "/calendar?book=fx&strategy_name=Breakout").mustBeOK()
	assert.Equal(t, d.home+"/calendar?book=fx", march.follow("Clear").address)
	assert.Contains(t, march.follow("+18.00").text(), "2 trades · net live P&L +18.00 EUR")
	assert.Contains(t, march.follow("‹ Jan 2025").follow("+5.00").text(), "1 trade · net live P&L +5.00 EUR")

	strategies := b.get(d.home + "/strategies?book=fx").mustBeOK()
	assert.Contains(t, strategies.text(), "Breakout did best, with +123.00 EUR over 4 trades. Fade did worst, with -7.00 EUR over 1 trade.")
	assert.Contains(t, strategies.text(), "Fade has 1 live trade in this book, too few to show an edge.")
	assert.Contains(t, strategies.follow("+65.00").text(), "2 trades · net live P&L +130.00 EUR")
	assert.Contains(t, strategies.source, "/validate?book=fx&amp;strategy_name=Fade")

	assert.Contains(t, b.get(d.home+"/strategies?book=fx&provenance=paper").source, "/validate?book=fx&amp;provenance=paper&amp;strategy_name=Breakout")

	replay := b.get(d.home + "/replay?book=fx").mustBeOK()
	assert.Contains(t, replay.text(), "left the book 58.00 EUR worse off: it would have missed 67.50 of profits, and avoided only 9.50 of losses.")
	assert.Contains(t, replay.text(), "would have come to +58.00, so its choice of which trades to cut made no difference.")
	assert.Contains(t, replay.follow("+116.00").text(), "5 trades · net live P&L +116.00 EUR")

	assert.Contains(t, b.get(d.home+"/strategies?book=fx&symbol=none").mustBeOK().text(), "No trades match")
	assert.Equal(t, http.StatusBadRequest, b.get(d.home+"/calendar?month=March").status)
}

func TestABarOrARowOpensItsOwnTradesAndLeadsBack(t *testing.T) {
	d := newDesk(t)
	// 3 March 2025 was a Monday.
	for i, r := range []string{"-1", "-0.7", "2", "4.5"} {
		day := fmt.Sprintf("2025-03-0%dT", 3+i)
		d.remember("pnl", r+"e2", "pnl_r", r, "confidence", []string{"0.6", "0.9"}[i%2],
			"entry_timestamp", day+[]string{"09:59:00Z", "10:00:00Z"}[i/3], "exit_timestamp", day+"12:00:00Z")
	}
	d.remember("pnl", "7", "strategy_name", "Fade", "confidence", "0.7", "entry_timestamp", "2025-03-10T09:00:00Z", "exit_timestamp", "2025-03-10T10:00:00Z")
	b := d.owner()
	for _, c := range []struct{ report, link, title, sum string }{
		{"Behaviour", "09", "opened from 09:00 to 09:59", "3 trades · net live P&L +30.00"},
		{"Behaviour", "Mon", "opened on a Monday", "1 trade · net live P&L -100.00"},
		{"Behaviour", "2 losses", "opened after 2 losses", "1 trade · net live P&L +200.00"},
		{"Behaviour", "60% to 80%", "with a confidence of 60% to 80%", "2 trades · net live P&L +100.00"},
		{"Strategies", "-1", "from -1R up to -0.5R", "2 trades · net live P&L -170.00"},
		{"Strategies", "4+", "of 4R or more", "1 trade · net live P&L +450.00"},
	} {
		address := d.home + "/" + strings.ToLower(c.report) + "?strategy_name=Breakout"
		opened := b.get(address).follow(c.link).mustBeOK()
		assert.Equal(t, "Trades "+c.title, rawText(find(opened.root, "h1")[0]))
		assert.Contains(t, opened.text(), c.sum, c.link)
		assert.Equal(t, address, opened.follow("Back to "+c.report).address)
	}
	assert.Contains(t, b.get(d.home+"/replay").follow("Few trades").text(), "5 trades · net live P&L +487.00")
	assert.Contains(t, b.get(d.home+"/behaviour/trades?hour=24").text(), "must be from 0 to 23")
}

func TestStrategiesRanksTheSymbolsAndKeepsBothEndsOfMany(t *testing.T) {
	d := newDesk(t)
	for i := range 17 {
		d.remember("symbol", fmt.Sprintf("SYM%c", 'A'+i), "pnl", fmt.Sprint(i-8))
	}
	d.remember("symbol", "SYMA", "pnl", "-30", "strategy_name", "Fade")
	strategies := d.owner().get(d.home + "/strategies").mustBeOK()
	assert.Regexp(t, `SYMQ.*SYMJ.*SYMH.*SYMA.*8 best and worst of 17`, strategies.text())
	assert.NotContains(t, strategies.text(), "SYMI")
	assert.Regexp(t, `<td class="num"><a [^>]*><span [^>]*>-38.00<`, strategies.source, "a phone must show the P&L that ranks them")
	assert.Contains(t, d.owner().get(d.home+"/strategies?strategy_name=Breakout").text(), "It did worst in SYMA, with -8.00 USD over 1 trade.")
	assert.Contains(t, strategies.follow("-38.00").text(), "2 trades · net live P&L -38.00")
}

func TestReplayNamesTheStartingEquityWhenDrawdownDecidesASize(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	d.remember("pnl", "-2500", "timestamp", "2025-03-01")
	assert.NotContains(t, b.get(d.home+"/replay").mustBeOK().text(), "starting equity")
	d.remember("timestamp", "2025-03-02")
	assert.Contains(t, b.get(d.home+"/replay").text(), "It is measured from a starting equity of 10,000.00 USD.")
}

func TestBehaviourSaysWhatTheTradesDoNotState(t *testing.T) {
	d := newDesk(t)
	for i := range 3 {
		d.remember("pnl", fmt.Sprint(i-1))
	}
	text := d.owner().get(d.home + "/behaviour").mustBeOK().text()
	for _, sentence := range []string{
		"too few days with trades, to test any habit yet.", "None of these trades states when it was made.",
		"None of these trades states a confidence other than the default", "This needs 30 trades",
	} {
		assert.Contains(t, text, sentence)
	}
}

func TestBehaviourClearsOnlyTheHabitsThatItCouldTest(t *testing.T) {
	d := newDesk(t)
	for i := range 30 {
		d.remember("pnl", fmt.Sprint(i%5-1), "confidence", "0.6", "timestamp", fmt.Sprintf("2025-03-%02d", 1+i))
	}
	text := d.owner().get(d.home + "/behaviour").mustBeOK().text()
	assert.Contains(t, text, "Nothing stands out from chance in 30 live trades.")
	assert.Contains(t, text, "for lack of data: Adverse excursion, After losses, Hold times, Hour, Size against Kelly, Weekday.")
}
