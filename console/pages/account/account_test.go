package account_test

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

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAWrongCurrentPasswordIsShownAtItsFieldAndSignsNobodyOut(t *testing.T) {
	b := consoletest.NewDesk(t).SignIn()
	refused := b.Get("/account").Send("/account/password", "password", "a slip", "new_password", "a new password")
	assert.Equal(t, "Current password is wrong", refused.ProblemAt("password"))
	changed := refused.Send("/account/password", "password", pgtest.Password, "new_password", "a new password").MustBeOK()
	assert.Contains(t, changed.Text(), "Your password is changed")
	assert.Equal(t, "/login", changed.Send("/account/logout").Address)
}

func TestAWrongFirstCodeKeepsTheSameKeyOnThePage(t *testing.T) {
	d := consoletest.NewDesk(t)
	setup := d.SignIn().Get("/account").Send("/account/totp", "password", pgtest.Password).MustBeOK()
	key := consoletest.RawText(consoletest.Find(setup.Root, "code")[0])
	refused := setup.Send("/totp/confirm", "otp", "12345")
	assert.Contains(t, refused.ProblemAt("otp"), "must be the 6 digits")
	require.Equal(t, key, consoletest.RawText(consoletest.Find(refused.Root, "code")[0]))

	code, err := totp.GenerateCode(key, time.Now())
	require.NoError(t, err)
	recovery := regexp.MustCompile(`\w{4}(-\w{4}){3}`).FindString(consoletest.RawText(consoletest.Find(refused.Send("/totp/confirm", "otp", code).MustBeOK().Root, "code")[0]))

	asked := d.Stranger().Get("/login").Send("/login", "email", d.OwnerEmail(), "password", pgtest.Password)
	assert.Equal(t, http.StatusUnauthorized, asked.Status)
	assert.Contains(t, asked.ProblemAt("otp"), "Two-step code is required")
	assert.True(t, strings.HasPrefix(asked.Send("/login", "password", pgtest.Password, "otp", recovery).Address, d.Home))
}

func TestWithoutMailTheResetPageNamesTheOperatorsCommand(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.Stranger()
	assert.Contains(t, b.Get("/login").Follow("Forgot your password?").Text(), "ballast reset-link")
	link, err := d.Teams.IssueResetLink(t.Context(), d.OwnerEmail(), false)
	require.NoError(t, err)
	address, err := url.Parse(link.URL)
	require.NoError(t, err)

	refused := b.Get(address.RequestURI()).Send("/reset", "new_password", "short")
	assert.Contains(t, refused.ProblemAt("new_password"), "at least 8")
	assert.Equal(t, "/login", refused.Send("/reset", "new_password", "a new password").Address)
	assert.Contains(t, b.Get(address.RequestURI()).Text(), "mistyped, used or expired")
}

func TestEveryPageTellsEveryMemberOfADeletion(t *testing.T) {
	d := consoletest.NewDesk(t)
	owner, auditor := d.SignIn(), d.Guest(op.Auditor)
	refused := owner.Get(d.Home+"/team").Send("/team/delete", "confirm", "another-team", "password", pgtest.Password)
	assert.Contains(t, refused.ProblemAt("confirm"), "must be this team's name")
	refused = refused.Send("/team/delete", "confirm", d.Owner.TeamSlug, "password", "a slip")
	assert.Equal(t, "Current password is wrong", refused.ProblemAt("password"))
	scheduled := refused.Send("/team/delete", "password", pgtest.Password).MustBeOK()
	assert.Contains(t, owner.Get("/account").Send("/account/erase", "password", pgtest.Password).Text(), "which has other members")

	seen := auditor.Get(d.Home + "/trades").Text()
	assert.Contains(t, seen, "This team will be deleted on")
	assert.NotContains(t, seen, "Keep the team")
	scheduled.Send("/team/keep").MustBeOK()
	assert.NotContains(t, auditor.Get(d.Home+"/trades").Text(), "will be deleted")
}

func TestAnOwnerErasesAPastMemberButNotTheirOwnAccount(t *testing.T) {
	d := consoletest.NewDesk(t)
	guest, owner := d.Member(op.Trader), d.SignIn()
	removed := owner.Get(d.Home + "/team").Send("/team/remove?id=" + guest.MemberID).MustBeOK()
	assert.Contains(t, removed.Text(), "Past members")
	assert.NotContains(t, removed.Send("/team/erase").MustBeOK().Text(), "Past members")

	assert.Contains(t, owner.Get("/account").Send("/account/erase", "password", pgtest.Password).Text(), "You are the only owner")
}

// The Team page and docs/concepts.md word these.
func TestEachRoleBeginsWhereTheTeamPageSays(t *testing.T) {
	t.Parallel()
	for role, operations := range map[op.Role][]interface{ LeastRole() op.Role }{
		op.Auditor: {ledger.ListTrades, export.Bundle, export.Records, team.CreateToken},
		op.Trader:  {ledger.RememberTrade, ledger.CorrectTrade, ledger.VoidTrade, intake.ImportTrades, pause.Confirm, plan.Create, constitution.AddLesson},
		op.Admin:   {ledger.ResetPeak, constitution.LiftBan, team.CreateBook, team.CreateInvitation, team.SetMemberRole},
		op.Owner:   {team.TransferOwnership, team.EraseMember, team.DeleteTeam},
	} {
		for i, operation := range operations {
			assert.Equal(t, role, operation.LeastRole(), "operation %d", i)
		}
	}
}
