package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAFormSentTwiceActsOnceUnlessItWasChanged(t *testing.T) {
	d := consoletest.NewDesk(t)
	form := d.SignIn().Get(d.Home + "/trades/new")
	first := form.Send("/trades/new", consoletest.GoldTrade...).MustBeOK()
	assert.Equal(t, first.Address, form.Send("/trades/new", consoletest.GoldTrade...).Address)
	assert.Equal(t, 1, d.CountEvents("trade.recorded"))

	form.Send("/trades/new", append(consoletest.GoldTrade, "pnl", "116")...).MustBeOK()
	assert.Equal(t, 2, d.CountEvents("trade.recorded"))
}

func TestATokenIsShownOnceAndStopsWhenRevoked(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	form := b.Get(d.Home + "/agents/new")
	action, values := form.Form("/agents/new")
	values.Del("scopes")
	assert.Equal(t, http.StatusBadRequest, b.Do(http.MethodPost, action, consoletest.With(values, "name", "None")).Status, "no scopes must not mean five")

	issued := form.Send("/agents/new", "name", "Scout", "scopes", "memory").MustBeOK()
	secret := consoletest.RawText(consoletest.Find(issued.Root, "pre")[0])
	assert.Equal(t, []op.Scope{op.ScopeMemory}, d.Actor(secret).Scopes)
	agents := issued.Follow("Done")
	assert.NotContains(t, agents.Source, secret)

	agents.Send("/agents/revoke").MustBeOK()
	_, err := d.Teams.Authenticate(t.Context(), secret, d.Owner.TeamSlug)
	assert.True(t, op.Is(err, op.Unauthenticated))
}

func TestAnAuditorIsOfferedNoChangeAndAllowedNone(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("trade_id", "one")
	owner, auditor := d.SignIn(), d.Guest(op.Auditor)
	for page, offers := range map[string][]string{
		"/trades": {"/trades/new"}, "/trades/view?trade_id=one": {"/trades/void", "/trades/correct"}, "/plans": {"/plans/new"},
		"/team": {"/team/invite", "/team/role"}, "/settings": {"/settings/book", "/settings/books/new", "/settings/cash", "/settings/peak"},
	} {
		theirs := auditor.Get(d.Home + page).MustBeOK()
		_, values := theirs.Form("/logout")
		for _, offer := range offers {
			assert.Contains(t, owner.Get(d.Home+page).Source, offer)
			assert.NotContains(t, theirs.Source, offer)
			assert.Equal(t, http.StatusForbidden, auditor.Do(http.MethodPost, d.Home+offer+"?trade_id=one", values).Status, offer)
		}
	}
	assert.Equal(t, http.StatusForbidden, auditor.Get(d.Home+"/trades/new").Status)
}

func TestMarkupInUsersTextShowsAsText(t *testing.T) {
	d := consoletest.NewDesk(t)
	const markup = `"></textarea><blink>x</blink>`
	d.Remember("trade_id", markup, "strategy_name", markup, "market_context", markup, "reflection", markup, "tags", markup)
	b := d.SignIn()
	trade := b.Get(d.Home + "/trades/view?trade_id=" + url.QueryEscape(markup))
	for name, shown := range map[string]consoletest.Page{
		"trades":     b.Get(d.Home + "/trades?text=" + url.QueryEscape(markup)),
		"trade":      trade,
		"correction": trade.Follow("Correct"),
		"recall":     trade.Follow("Recall similar").Send("/recall"),
		"plans":      b.Get(d.Home+"/plans/new").Send("/plans/new", "trigger_condition.regime", "volatile", "reasoning", markup),
		"agents":     b.Get(d.Home+"/agents/new").Send("/agents/new", "name", markup).Follow("Done"),
		"settings":   b.Get(d.Home+"/settings").Send("/settings/cash", "amount", "1", "reason", markup),
	} {
		assert.Contains(t, shown.MustBeOK().Text(), markup, name)
		assert.Empty(t, consoletest.Find(shown.Root, "blink"), name)
	}
}

func TestAPageIsFoundByNameAndMarksItsSectionAndTab(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	for typed, path := range map[string]string{
		"Positions": "/positions", "paper": "/paper", "reports": "/calendar", "RISK": "/risk", "pol": "/policy", "lab": "/lab",
		"constitution": "/constitution", "bans": "/constitution/bans", "chain": "/audit", "settings": "/settings", "team": "/team",
	} {
		assert.Contains(t, b.Get(d.Home+"/search/suggestions?q="+typed).Source, `href="`+d.Home+path+`"`, typed)
	}

	var current []string
	for _, link := range consoletest.Find(b.Get(d.Home+"/plans/new").Root, "a") {
		if consoletest.Has(link, "aria-current") {
			current = append(current, strings.TrimSpace(consoletest.RawText(link)))
		}
	}
	assert.Equal(t, []string{"Risk", d.Owner.TeamSlug, op.DefaultBook, "Plans"}, current)
}
