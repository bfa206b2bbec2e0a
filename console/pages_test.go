package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestARefusedFieldHasTheMessageAndKeepsWhatWasTyped(t *testing.T) {
	d := newDesk(t)
	refused := d.owner().get(d.home+"/trades/new").send("/trades/new", append(goldTrade, "pnl", "12,5", "direction", "short")...)
	_, values := refused.form("/trades/new")
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.problemAt("pnl"), "P&L must be a finite number")
	assert.Equal(t, []string{"12,5", "short", "London open"}, []string{values.Get("pnl"), values.Get("direction"), values.Get("market_context")})
	assert.Zero(t, d.events("trade.recorded"))
}

func TestAFormSentTwiceActsOnceUnlessItWasChanged(t *testing.T) {
	d := newDesk(t)
	form := d.owner().get(d.home + "/trades/new")
	first := form.send("/trades/new", goldTrade...).mustBeOK()
	assert.Equal(t, first.address, form.send("/trades/new", goldTrade...).address)
	assert.Equal(t, 1, d.events("trade.recorded"))

	form.send("/trades/new", append(goldTrade, "pnl", "116")...).mustBeOK()
	assert.Equal(t, 2, d.events("trade.recorded"))
}

func TestACorrectionChangesOnlyWhatWasEdited(t *testing.T) {
	d := newDesk(t)
	const id = "../a b/?#&"
	d.remember("trade_id", id, "reflection", "Two\nlines", "tags", `["a, b", "c"]`, "pnl_r", "1.23456789", "fees", "0", "lot_size", "0.10",
		"entry_timestamp", "2025-10-26T00:30:00.123456Z", "exit_timestamp", "2025-10-26T01:30:00Z", "context_atr_d1", "0.00001234", "provenance", "paper")
	b := d.owner()
	b.get(d.home+"/settings").send("/settings/book", "timezone", "Europe/Berlin").mustBeOK()

	corrected := b.get(d.home+"/trades").follow("XAUUSD").follow("Correct").send("/trades/correct", "pnl", "110", "reason", "Fees were left out").mustBeOK()
	trade, err := memory.GetTrade.Call(t.Context(), d.Runner, d.Owner, memory.TradeRef{TradeID: id})
	require.NoError(t, err)
	require.Len(t, trade.History, 2)
	assert.Equal(t, []memory.Change{{Field: "pnl", From: "115", To: "110"}}, trade.History[1].Changes)
	assert.Equal(t, op.ChannelConsole, trade.History[1].Channel)

	assert.Contains(t, corrected.send("/trades/void", "reason", "A test order").text(), "This trade was voided")
}

func TestFiltersAndTheBookSurvivePaging(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	b.get(d.home+"/settings/books/new").send("/books/new", "name", "fx", "currency", "EUR", "timezone", "Asia/Tokyo").mustBeOK()
	d.remember("book", "fx", "symbol", "EURUSD", "timestamp", "2025-01-01T00:00:00Z")
	for i := range 51 {
		d.remember("book", "fx", "pnl", "2", "timestamp", fmt.Sprintf("2025-03-01T20:%02d:00Z", i))
	}
	last := b.get(d.home + "/trades?book=fx&symbol=XAUUSD").follow("Older").mustBeOK()
	assert.Len(t, find(find(last.root, "tbody")[0], "tr"), 1)
	assert.Contains(t, last.text(), "51 trades · net live P&L +102.00 EUR")
	assert.Contains(t, last.text(), "2 Mar 2025, 05:00")
	assert.Contains(t, b.get(d.home+"/trades?start=soon").problemAt("start"), "ISO 8601")
}

func TestAListWhoseSumLeavesOutSomeTradesLeadsToTheirs(t *testing.T) {
	d := newDesk(t)
	d.remember("provenance", "paper", "pnl", "-7")
	d.remember("provenance", "paper", "symbol", "EURUSD")
	paper := d.owner().get(d.home + "/trades?symbol=XAUUSD").follow("Sum the paper trades instead").mustBeOK().text()
	assert.Contains(t, paper, "1 trade · net paper P&L -7.00 USD")
	assert.NotContains(t, paper, "instead")
}

func TestATradesBeliefIsNotToldAsAChanceOfProfit(t *testing.T) {
	d := newDesk(t)
	d.remember("pnl_r", "2")
	d.remember("trade_id", "second")
	assert.Contains(t, d.owner().get(d.home+"/trades/view?trade_id=second").text(), "75% of the evidence says that Breakout is profitable in XAUUSD, from 1 trade")
}

func TestOnlySendingTheFormRecordsARecall(t *testing.T) {
	d := newDesk(t)
	d.remember("pnl", "-50", "pnl_r", "-1")
	d.remember("pnl_r", "2")
	b, before := d.owner(), len(d.Chain())
	form := b.get(d.home + "/trades").follow("XAUUSD").follow("Recall similar")
	assert.Len(t, d.Chain(), before)

	form.send("/recall")
	result := form.send("/recall").mustBeOK().text()
	assert.Len(t, d.Chain(), before+1)
	assert.Contains(t, result, "Mean result+0.50R")
	assert.Contains(t, result, "Warnings")
}

func TestAPlanIsArmedAndCancelled(t *testing.T) {
	d := newDesk(t)
	refused := d.owner().get(d.home+"/plans/new").send("/plans/new", "reasoning", "Spreads widen")
	assert.Contains(t, refused.text(), "The trigger has nothing to check.")
	mistyped := refused.send("/plans/new", "trigger_condition.atr_d1_max", "4,5")
	assert.Contains(t, mistyped.problemAt("trigger_condition.atr_d1_max"), "Daily ATR at most must be a finite number")
	plans := refused.send("/plans/new", "trigger_condition.regime", "volatile", "trigger_condition.atr_d1_min", "40").mustBeOK()
	assert.Contains(t, plans.text(), "Skip trade when regime is volatile and ATR ≥ 40")
	assert.Contains(t, plans.send("/plans/cancel").follow("Active").text(), "No active plans")
}

func TestATokenIsShownOnceAndStopsWhenRevoked(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	form := b.get(d.home + "/agents/new")
	action, values := form.form("/agents/new")
	values.Del("scopes")
	assert.Equal(t, http.StatusBadRequest, b.do(http.MethodPost, action, with(values, "name", "None")).status, "no scopes must not mean five")

	issued := form.send("/agents/new", "name", "Scout", "scopes", "memory").mustBeOK()
	secret := rawText(find(issued.root, "pre")[0])
	assert.Equal(t, []op.Scope{op.ScopeMemory}, d.Actor(secret).Scopes)
	agents := issued.follow("Done")
	assert.NotContains(t, agents.source, secret)

	agents.send("/agents/revoke").mustBeOK()
	_, err := d.Teams.Authenticate(t.Context(), secret, d.Owner.TeamSlug)
	assert.True(t, op.Is(err, op.Unauthenticated))
}

func TestCashAndAResetMoveTheBooksState(t *testing.T) {
	d := newDesk(t)
	d.remember("pnl", "-2500")
	b := d.owner()
	assert.Contains(t, b.get(d.home+"/trades").text(), "Stop trading")
	settings := b.get(d.home+"/settings").send("/settings/cash", "kind", "withdrawal", "amount", "500", "reason", "Rent")
	assert.Contains(t, settings.text(), "Equity is 7,000.00 USD.")
	assert.Contains(t, settings.text(), "-500.00")
	assert.NotContains(t, settings.send("/settings/peak", "reason", "Reviewed").follow("Trades").text(), "Stop trading")
}

func TestAnAuditorIsOfferedNoChangeAndAllowedNone(t *testing.T) {
	d := newDesk(t)
	d.remember("trade_id", "one")
	owner, auditor := d.owner(), d.guest(op.Auditor)
	for page, offers := range map[string][]string{
		"/trades": {"/trades/new"}, "/trades/view?trade_id=one": {"/trades/void", "/trades/correct"}, "/plans": {"/plans/new"},
		"/team": {"/team/invite", "/team/role"}, "/settings": {"/settings/book", "/settings/books/new", "/settings/cash", "/settings/peak"},
	} {
		theirs := auditor.get(d.home + page).mustBeOK()
		_, values := theirs.form("/logout")
		for _, offer := range offers {
			assert.Contains(t, owner.get(d.home+page).source, offer)
			assert.NotContains(t, theirs.source, offer)
			assert.Equal(t, http.StatusForbidden, auditor.do(http.MethodPost, d.home+offer+"?trade_id=one", values).status, offer)
		}
	}
	assert.Equal(t, http.StatusForbidden, auditor.get(d.home+"/trades/new").status)
}

func TestAGuestJoinsIsPromotedAndIsRemoved(t *testing.T) {
	d := newDesk(t)
	owner, guest := d.owner(), d.stranger()
	invited := owner.get(d.home+"/team").send("/team/invite", "role", "auditor")
	link := strings.TrimPrefix(rawText(find(invited.root, "pre")[0]), "http://ballast.test")
	theirs := guest.get(link).send("/join", "email", pgtest.UniqueName()+"@example.com", "password", pgtest.Password).follow("Team")
	assert.Equal(t, http.StatusNotFound, d.stranger().get(link).status, "a link works once")
	leave, _ := theirs.form("/team/remove")
	_, who, _ := strings.Cut(leave, "?")

	members := owner.get(d.home+"/team").send("/team/role?"+who, "role", "trader").mustBeOK()
	guest.get(d.home + "/trades/new").mustBeOK()
	members.send("/team/remove?" + who).mustBeOK()
	assert.Equal(t, http.StatusNotFound, guest.get(d.home+"/trades").status)

	name := pgtest.UniqueName()
	assert.Equal(t, "/t/"+name+"/overview", guest.get("/").send("/teams/new", "team", name).address)
}

func TestMarkupInUsersTextShowsAsText(t *testing.T) {
	d := newDesk(t)
	const markup = `"></textarea><blink>x</blink>`
	d.remember("trade_id", markup, "strategy_name", markup, "market_context", markup, "reflection", markup, "tags", markup)
	b := d.owner()
	trade := b.get(d.home + "/trades/view?trade_id=" + url.QueryEscape(markup))
	for name, shown := range map[string]page{
		"trades":     b.get(d.home + "/trades?text=" + url.QueryEscape(markup)),
		"trade":      trade,
		"correction": trade.follow("Correct"),
		"recall":     trade.follow("Recall similar").send("/recall"),
		"plans":      b.get(d.home+"/plans/new").send("/plans/new", "trigger_condition.regime", "volatile", "reasoning", markup),
		"agents":     b.get(d.home+"/agents/new").send("/agents/new", "name", markup).follow("Done"),
		"settings":   b.get(d.home+"/settings").send("/settings/cash", "amount", "1", "reason", markup),
	} {
		assert.Contains(t, shown.mustBeOK().text(), markup, name)
		assert.Empty(t, find(shown.root, "blink"), name)
	}
}

func TestANewBookLeadsBackToThePageThatNeededIt(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	form := func(next string) page {
		return b.get(d.home + "/settings/books/new?currency=EUR&_next=" + url.QueryEscape(next))
	}
	refused := form(d.home+"/trades?symbol=ES").send("/books/new", "name", "no spaces")
	assert.NotEmpty(t, refused.problemAt("name"))
	back := refused.send("/books/new", "name", "fx").mustBeOK()
	assert.Equal(t, d.home+"/trades?book=fx&symbol=ES", back.address)
	assert.Contains(t, back.text(), "Equity (EUR)")
	assert.Equal(t, d.home+"/settings?book=other", form("https://ballast.test/trades").send("/books/new", "name", "other").address)
}

func TestSettingsShowsTheTeamsStorageAndSaysWhenItIsFull(t *testing.T) {
	d := newDesk(t)
	auditor := d.guest(op.Auditor)
	roomy := auditor.get(d.home + "/settings").mustBeOK().text()
	assert.Regexp(t, `Used0\.00\d+ MBOf 0\.01 MB`, roomy)
	assert.NotContains(t, roomy, "storage is full")

	for range 5 {
		d.remember("reflection", strings.Repeat("x", storageBytes/5))
	}
	assert.Contains(t, auditor.get(d.home+"/settings").text(), "The team's storage is full")
}
