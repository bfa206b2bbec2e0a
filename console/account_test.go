package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAWrongCurrentPasswordIsShownAtItsFieldAndSignsNobodyOut(t *testing.T) {
	b := newDesk(t).owner()
	refused := b.get("/account").send("/account/password", "password", "a slip", "new_password", "a new password")
	assert.Equal(t, "Current password is wrong", refused.problemAt("password"))
	changed := refused.send("/account/password", "password", pgtest.Password, "new_password", "a new password").mustBeOK()
	assert.Contains(t, changed.text(), "Your password is changed")
	assert.Equal(t, "/login", changed.send("/account/logout").address)
}

func TestAWrongFirstCodeKeepsTheSameKeyOnThePage(t *testing.T) {
	d := newDesk(t)
	setup := d.owner().get("/account").send("/account/totp", "password", pgtest.Password).mustBeOK()
	key := rawText(find(setup.root, "code")[0])
	refused := setup.send("/totp/confirm", "otp", "12345")
	assert.Contains(t, refused.problemAt("otp"), "must be the 6 digits")
	require.Equal(t, key, rawText(find(refused.root, "code")[0]))

	code, err := totp.GenerateCode(key, time.Now())
	require.NoError(t, err)
	recovery := regexp.MustCompile(`\w{4}(-\w{4}){3}`).FindString(rawText(find(refused.send("/totp/confirm", "otp", code).mustBeOK().root, "code")[0]))

	asked := d.stranger().get("/login").send("/login", "email", d.ownerEmail(), "password", pgtest.Password)
	assert.Equal(t, http.StatusUnauthorized, asked.status)
	assert.Contains(t, asked.problemAt("otp"), "Two-step code is required")
	assert.True(t, strings.HasPrefix(asked.send("/login", "password", pgtest.Password, "otp", recovery).address, d.home))
}

func TestWithoutMailTheResetPageNamesTheOperatorsCommand(t *testing.T) {
	d := newDesk(t)
	b := d.stranger()
	assert.Contains(t, b.get("/login").follow("Forgot your password?").text(), "ballast reset-link")
	link, err := d.Teams.IssueResetLink(t.Context(), d.ownerEmail(), false)
	require.NoError(t, err)
	address, err := url.Parse(link.URL)
	require.NoError(t, err)

	refused := b.get(address.RequestURI()).send("/reset", "new_password", "short")
	assert.Contains(t, refused.problemAt("new_password"), "at least 8")
	assert.Equal(t, "/login", refused.send("/reset", "new_password", "a new password").address)
	assert.Contains(t, b.get(address.RequestURI()).text(), "mistyped, used or expired")
}

func TestEveryPageTellsEveryMemberOfADeletion(t *testing.T) {
	d := newDesk(t)
	owner, auditor := d.owner(), d.guest(op.Auditor)
	refused := owner.get(d.home+"/team").send("/team/delete", "confirm", "another-team")
	assert.Contains(t, refused.problemAt("confirm"), "must be this team's name")
	scheduled := refused.send("/team/delete", "confirm", d.Owner.TeamSlug).mustBeOK()

	seen := auditor.get(d.home + "/trades").text()
	assert.Contains(t, seen, "This team will be deleted on")
	assert.NotContains(t, seen, "Keep the team")
	scheduled.send("/team/keep").mustBeOK()
	assert.NotContains(t, auditor.get(d.home+"/trades").text(), "will be deleted")
}

func TestAnOwnerErasesAPastMemberButNotTheirOwnAccount(t *testing.T) {
	d := newDesk(t)
	guest, owner := d.Member(op.Trader), d.owner()
	removed := owner.get(d.home + "/team").send("/team/remove?id=" + guest.MemberID).mustBeOK()
	assert.Contains(t, removed.text(), "Past members")
	assert.NotContains(t, removed.send("/team/erase").mustBeOK().text(), "Past members")

	assert.Contains(t, owner.get("/account").send("/account/erase", "password", pgtest.Password).text(), "You are the only owner")
}
