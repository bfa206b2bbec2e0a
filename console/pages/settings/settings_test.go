package settings_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestCashAndAResetMoveTheBooksState(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("pnl", "-2500")
	b := d.SignIn()
	assert.Contains(t, b.Get(d.Home+"/trades").Text(), "Stop trading")
	settings := b.Get(d.Home+"/settings").Send("/settings/cash", "kind", "withdrawal", "amount", "500", "reason", "Rent")
	assert.Contains(t, settings.Text(), "Equity is 7,000.00 USD.")
	assert.Contains(t, settings.Text(), "-500.00")
	assert.NotContains(t, settings.Send("/settings/peak", "reason", "Reviewed").Follow("Trades").Text(), "Stop trading")
}

func TestAGuestJoinsIsPromotedAndIsRemoved(t *testing.T) {
	d := consoletest.NewDesk(t)
	owner, guest := d.SignIn(), d.Stranger()
	invited := owner.Get(d.Home+"/team").Send("/team/invite", "role", "auditor")
	link := strings.TrimPrefix(consoletest.RawText(consoletest.Find(invited.Root, "pre")[0]), "http://ballast.test")
	theirs := guest.Get(link).Send("/join", "email", pgtest.UniqueName()+"@example.com", "password", pgtest.Password).Follow("Settings").Follow("Team")
	assert.Equal(t, http.StatusNotFound, d.Stranger().Get(link).Status, "a link works once")
	leave, _ := theirs.Form("/team/leave")
	_, who, _ := strings.Cut(leave, "?")

	members := owner.Get(d.Home+"/team").Send("/team/role?"+who, "role", "trader").MustBeOK()
	guest.Get(d.Home + "/trades/new").MustBeOK()
	members.Send("/team/remove?" + who).MustBeOK()
	assert.Equal(t, http.StatusNotFound, guest.Get(d.Home+"/trades").Status)

	name := pgtest.UniqueName()
	assert.Equal(t, "/t/"+name+"/overview", guest.Get("/").Send("/teams/new", "team", name).Address)
}

func TestANewBookLeadsBackToThePageThatNeededIt(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	form := func(next string) consoletest.Page {
		return b.Get(d.Home + "/settings/books/new?currency=EUR&_next=" + url.QueryEscape(next))
	}
	refused := form(d.Home+"/trades?symbol=ES").Send("/books/new", "name", "no spaces")
	assert.NotEmpty(t, refused.ProblemAt("name"))
	back := refused.Send("/books/new", "name", "fx").MustBeOK()
	assert.Equal(t, d.Home+"/trades?book=fx&symbol=ES", back.Address)
	assert.Contains(t, back.Text(), "Equity (EUR)")
	assert.Equal(t, d.Home+"/settings?book=other", form("https://ballast.test/trades").Send("/books/new", "name", "other").Address)
}

func TestSettingsShowsTheTeamsStorageAndSaysWhenItIsFull(t *testing.T) {
	d := consoletest.NewDesk(t)
	auditor := d.Guest(op.Auditor)
	roomy := auditor.Get(d.Home + "/settings").MustBeOK().Text()
	assert.Regexp(t, `Used0\.00\d+ MBOf 0\.01 MB`, roomy)
	assert.NotContains(t, roomy, "storage is full")

	for range 5 {
		d.Remember("reflection", strings.Repeat("x", consoletest.StorageBytes/5))
	}
	assert.Contains(t, auditor.Get(d.Home+"/settings").Text(), "The team's storage is full")
}

func TestEachCashFormSentTwiceActsOnce(t *testing.T) {
	d := consoletest.NewDesk(t)
	settings := d.SignIn().Get(d.Home + "/settings")
	twice := func(action string, pairs ...string) string {
		settings.Send(action, pairs...).MustBeOK()
		settings = settings.Send(action, pairs...).MustBeOK()
		return settings.Text()
	}
	assert.Contains(t, twice("/settings/cash", "amount", "100000", "reason", "Savings"), "Equity is 110,000.00 USD.")
	assert.Contains(t, twice("/cash/correct", "amount", "10000", "reason", "Typo"), "Equity is 20,000.00 USD.")
	assert.Contains(t, twice("/cash/void", "reason", "Never came"), "Equity is 10,000.00 USD.")
	assert.Equal(t, []int{1, 1, 1}, []int{d.CountEvents(ledger.AdjustmentRecorded), d.CountEvents(ledger.AdjustmentCorrected), d.CountEvents(ledger.AdjustmentVoided)})
}

func TestATraderIsOfferedTighteningAndToldWhoMayLoosen(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	trader := d.Guest(op.Trader)
	settings := trader.Get(d.Home + "/settings")
	assert.NotContains(t, settings.Source, "/settings/peak")
	assert.NotContains(t, settings.Source, `name="starting_equity"`)
	looser := settings.Send("/settings/book", "drawdown_limit", "0.9")
	assert.Equal(t, http.StatusForbidden, looser.Status)
	assert.Contains(t, looser.Send("/settings/book", "drawdown_limit", "0.1").MustBeOK().Text(), "10%")

	policy := trader.Get(d.Home+"/policy").Send("/policy", "max_position_pct", "1000")
	assert.Contains(t, policy.ProblemAt("max_position_pct"), "One order, % may be loosened only by an admin or owner")
}

func TestGivingUpARoleOrATeamCanBePressedTwice(t *testing.T) {
	d := consoletest.NewDesk(t)
	heir, b := d.Member(op.Trader), d.SignIn()
	for _, step := range []struct {
		action, said string
		typed        []string
	}{
		{"/team/transfer", "and you are an admin", []string{"id", heir.MemberID}},
		{"/team/role?id=" + d.Owner.MemberID, "now has the role trader", []string{"role", "trader"}},
		{"/team/leave", "You have left", nil},
	} {
		form := b.Get(d.Home + "/team")
		for range 2 {
			assert.Contains(t, form.Send(step.action, step.typed...).MustBeOK().Text(), step.said)
		}
	}
	assert.Equal(t, []int{3, 1}, []int{d.CountEvents("member.role_changed"), d.CountEvents("member.left")})
}

func TestAStaleTabDoesNotUndoAChangeOfRole(t *testing.T) {
	d := consoletest.NewDesk(t)
	action, b := "/team/role?id="+d.Member(op.Admin).MemberID, d.SignIn()
	stale := b.Get(d.Home + "/team")
	b.Get(d.Home+"/team").Send(action, "role", "auditor").MustBeOK()

	refused := stale.Send(action, "role", "trader")
	assert.Equal(t, http.StatusConflict, refused.Status)
	assert.Contains(t, refused.Text(), "was given the role auditor meanwhile")
	assert.Equal(t, 1, d.CountEvents("member.role_changed"))
	assert.Contains(t, refused.Send(action, "role", "trader").MustBeOK().Text(), "now has the role trader")
}

func TestAnOwnerHandsTheTeamOverAndIsOfferedItNoMore(t *testing.T) {
	d := consoletest.NewDesk(t)
	heir := d.Member(op.Trader)
	after := d.SignIn().Get(d.Home + "/team").Send("/team/transfer").MustBeOK()
	assert.Contains(t, after.Text(), "and you are an admin")
	assert.NotContains(t, after.Source, "/team/transfer")
	members := d.Invoke("list_members").(team.MemberList).Members
	assert.Equal(t, []any{heir.MemberID, op.Owner}, []any{members[1].ID, members[1].Role})
}
