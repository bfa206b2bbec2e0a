package team_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func moveTo(email string) team.ChangeEmailInput {
	return team.ChangeEmailInput{Proof: rightPassword, NewEmail: email}
}

// askToMove returns the code that the new address is mailed.
func (p *person) askToMove(room *postRoom, email string) team.EmailCode {
	p.t.Helper()
	require.Equal(p.t, team.Addresses{Email: p.email, PendingEmail: email}, must(p, p.Owner, team.ChangeEmail, moveTo(email)))
	require.NoError(p.t, p.Teams.SendEmailChangeMail(p.t.Context(), room.jobs[len(room.jobs)-1]))
	mail := room.relay.Messages()
	link, notice := mail[len(mail)-2], mail[len(mail)-1]
	require.Equal(p.t, []string{email, p.email}, []string{link.To, notice.To})
	require.NotContains(p.t, notice.Text, "code=")
	return team.EmailCode{Code: regexp.MustCompile(`/account/email/confirm\?code=(\w+)`).FindStringSubmatch(link.Text)[1]}
}

func TestWithoutMailAnAddressChangesAtOnceAndEndsOtherSessionsAndLinks(t *testing.T) {
	t.Parallel()
	p, moved := newPerson(t), newCredentials().Email
	other, agent, link := p.anotherSession(), p.Token(team.CreateTokenInput{}), p.operatorsLink(false)
	invitation := must(p, p.Owner, team.CreateInvitation, team.CreateInvitationInput{})
	assert.EqualError(t, errorOf(do(p, p.Owner, team.ChangeEmail, team.ChangeEmailInput{Proof: team.Proof{Password: "a slip"}, NewEmail: moved})), "password is wrong")
	assert.ErrorContains(t, errorOf(do(p, p.Owner, team.ChangeEmail, moveTo("nobody"))), "new_email must be an e-mail address")
	assert.Equal(t, op.Conflict, codeOf(do(p, p.Owner, team.ChangeEmail, moveTo(newPerson(t).email))))
	require.True(t, p.works(other))

	assert.Equal(t, team.Addresses{Email: moved}, pressThrice(p, p.Owner, team.ChangeEmail, moveTo(strings.ToUpper(moved))))
	assert.Equal(t, []bool{true, false, true}, []bool{p.works(p.OwnerToken), p.works(other), p.works(agent)})
	assert.Equal(t, op.NotFound, codeOf(do(p, anonymous, team.ResetPassword, link)))
	assert.Empty(t, codeOf(do(p, anonymous, team.PreviewInvitation, team.InvitationCode{Code: invitation.Code})))
	assert.Equal(t, []string{moved}, p.addresses())
	assert.Empty(t, tablesHolding(t, p.email))
	assert.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, "")))
	p.email = moved
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, "")))
}

func TestWithMailAnAddressChangesOnlyWhenItsOwnerOpensTheLink(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	moved := newCredentials().Email
	mistyped := p.askToMove(room, "x"+moved)
	assert.Equal(t, op.NotFound, codeOf(do(p, p.Member(op.Trader), team.ConfirmEmail, mistyped)), "whoever got the mail")
	code := p.askToMove(room, moved)
	assert.Equal(t, op.NotFound, codeOf(do(p, p.Owner, team.ConfirmEmail, mistyped)))
	assert.Equal(t, moved, must(p, p.Owner, team.GetSecurity, op.None{}).PendingEmail)
	assert.Empty(t, tablesHolding(t, code.Code))
	other := p.anotherSession()
	must(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: p.email})

	assert.Equal(t, team.Addresses{Email: moved}, pressThrice(p, p.Owner, team.ConfirmEmail, code))
	assert.False(t, p.works(other))
	assert.Empty(t, tablesHolding(t, p.email), "nor is a reset link still to be mailed to the old address")
	assert.Equal(t, op.NotFound, codeOf(do(p, p.Owner, team.ConfirmEmail, code)))
}

func TestALinkToANewAddressEndsWithTheHourOrThePassword(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	late := p.askToMove(room, newCredentials().Email)
	p.wait(time.Hour)
	assert.Equal(t, op.NotFound, codeOf(do(p, p.Owner, team.ConfirmEmail, late)))

	calledOff := p.askToMove(room, newCredentials().Email)
	must(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: newPassword})
	assert.Equal(t, op.NotFound, codeOf(do(p, p.Owner, team.ConfirmEmail, calledOff)))
	require.NoError(t, p.Teams.SendEmailChangeMail(t.Context(), p.Owner.UserID))
	assert.Len(t, room.relay.Messages(), 4, "a job that runs late sends nothing")
}
