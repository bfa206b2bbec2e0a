package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestASecretIsGivenToASecondPressButNotToAReload(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	for event, form := range map[string]struct {
		page, action string
		typed        []string
	}{
		"token.created":      {"/agents/new", "/agents/new", []string{"name", "Scout"}},
		"invitation.created": {"/team", "/team/invite", nil},
	} {
		filled := b.Get(d.Home + form.page)
		secret := filled.SendUnheard(form.action, form.typed...).FirstCode()
		assert.Equal(t, secret, filled.Send(form.action, form.typed...).MustBeOK().FirstCode())

		reloaded := filled.Send(form.action, form.typed...).MustBeOK()
		assert.NotContains(t, reloaded.Source, secret)
		assert.Contains(t, reloaded.Text(), "was made, and is not shown again")
		assert.Equal(t, 1, d.CountEvents(event))
	}
}

func TestASecondPressOfSignUpJoinOrChangePasswordGetsTheFirstAnswer(t *testing.T) {
	d := consoletest.NewDesk(t)
	invitation, err := team.CreateInvitation.Call(t.Context(), d.Runner, d.Owner, team.CreateInvitationInput{})
	require.NoError(t, err)
	twice := func(form consoletest.Page, action string, typed ...string) {
		first := form.SendUnheard(action, typed...)
		second := form.Send(action, typed...).MustBeOK()
		assert.Equal(t, first.Address, second.Address, action)
	}
	name := pgtest.UniqueName()
	twice(d.Stranger().Get("/signup"), "/signup", "team", name, "email", name+"@example.com", "password", pgtest.Password)
	guest := d.Stranger()
	twice(guest.Get("/join?code="+invitation.Code), "/join", "email", name+"@example.org", "password", pgtest.Password)
	twice(guest.Get("/account"), "/account/email", "password", pgtest.Password, "new_email", name+"@example.net")
	twice(guest.Get("/account"), "/account/password", "password", pgtest.Password, "new_password", "a new password")
	twice(guest.Get("/teams/new"), "/teams/new", "team", pgtest.UniqueName())
	assert.Contains(t, guest.Get(d.Home+"/team").Text(), name+"@example.net")
}

func TestTheKeyOutlivesAReloadAndTheRecoveryCodesASecondPress(t *testing.T) {
	account := consoletest.NewDesk(t).SignIn().Get("/account")
	setup := account.Send("/account/totp", "password", pgtest.Password)
	key := setup.FirstCode()
	assert.Equal(t, key, account.Send("/account/totp", "password", pgtest.Password).FirstCode())

	code, err := totp.GenerateCode(key, time.Now())
	require.NoError(t, err)
	assert.Equal(t, setup.SendUnheard("/totp/confirm", "otp", code).FirstCode(), setup.Send("/totp/confirm", "otp", code).MustBeOK().FirstCode())
	assert.Contains(t, setup.Send("/totp/confirm", "otp", code).MustBeOK().Text(), "Those recovery codes were made, and are not shown again.")
	for _, revisited := range []consoletest.Page{account.Send("/account/totp", "password", pgtest.Password), setup.Send("/totp/confirm", "otp", "1")} {
		assert.NotContains(t, revisited.MustBeOK().Source, key)
	}
}

func TestARefusalNamesFieldsOperationsAndTimesAsThePageDoes(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings").Send("/settings/book", "timezone", "Asia/Tokyo").MustBeOK()
	problem := b.Get(d.Home+"/trades/new").Send("/trades/new", append(consoletest.GoldTrade, "entry_timestamp", "2026-03-02 09:30", "exit_timestamp", "2026-03-02 09:00")...).ProblemAt("exit_timestamp")
	assert.Contains(t, problem, "2 Mar 2026, 09:30")
	assert.NotContains(t, problem, "_")

	assert.Contains(t, d.Guest(op.Auditor).Get(d.Home+"/settings/books/new").Text(), "“"+team.CreateBook.Title+"” needs the role admin")
}

func TestASecondPressOfAFormThatEndsTheSessionSaysWhatHappened(t *testing.T) {
	d := consoletest.NewDesk(t)
	account := d.Guest(op.Trader).Get("/account")
	account.SendUnheard("/account/erase", "password", pgtest.Password)
	second := account.Send("/account/erase", "password", pgtest.Password).MustBeOK()
	assert.Equal(t, "/login", second.Address)
	assert.Contains(t, second.Text(), "the first press erased your account")

	account = d.SignIn().Get("/account")
	account.SendUnheard("/account/logout")
	assert.Contains(t, account.Send("/account/logout").Text(), "the first press signed you out everywhere")
}

func TestTwoTabsThatChangeOneFieldClashAndTheSecondCanThenSave(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.Remember("trade_id", "one")
	b := d.SignIn()
	for _, c := range []struct {
		page, action, field, first, stored, second string
		more                                       []string
	}{
		{"/trades/correct?trade_id=one", "/trades/correct", "pnl", "7.0", "7", "9", []string{"reason", "A slip"}},
		{"/settings", "/settings/book", "timezone", "Asia/Tokyo", "Asia/Tokyo", "Europe/Berlin", nil},
		{"/policy", "/policy", "cooling_list", "btc", "BTC", "ETH", nil},
	} {
		first, stale := b.Get(d.Home+c.page), b.Get(d.Home+c.page)
		for range 2 {
			first.Send(c.action, append(c.more, c.field, c.first)...).MustBeOK()
		}
		clash := stale.Send(c.action, append(c.more, c.field, c.second)...)
		assert.Equal(t, http.StatusConflict, clash.Status, c.page)
		assert.Contains(t, clash.ProblemAt(c.field), "was changed to “"+c.stored)

		clash.Send(c.action).MustBeOK()
		_, saved := b.Get(d.Home + c.page).Form(c.action)
		assert.Equal(t, c.second, saved.Get(c.field))
	}
}
