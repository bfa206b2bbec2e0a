package team_test

import (
	"context"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/smtp"
	"github.com/ballast-desk/ballast/infra/smtp/smtptest"
)

const newPassword = "a new password"

func resetBy(t *testing.T, text string) team.ResetPasswordInput {
	t.Helper()
	found := regexp.MustCompile(`http://ballast\.test/reset\?code=(\w+)`).FindStringSubmatch(text)
	require.NotNil(t, found, text)
	return team.ResetPasswordInput{ResetCode: team.ResetCode{Code: found[1]}, NewPassword: newPassword}
}

func (p *person) operatorsLink(clearSecondFactor bool) team.ResetPasswordInput {
	p.t.Helper()
	link, err := p.Teams.IssueResetLink(p.t.Context(), p.email, clearSecondFactor)
	require.NoError(p.t, err)
	return resetBy(p.t, link.URL)
}

// postRoom holds the jobs, so that a test says when each runs, and counts the look-ups of an address.
type postRoom struct {
	teamstore.Accounts
	relay   *smtptest.Relay
	jobs    []string
	lookUps int
}

func (r *postRoom) Enqueue(_ context.Context, _, _, requestID string) error {
	r.jobs = append(r.jobs, requestID)
	return nil
}

func (r *postRoom) UserByEmail(ctx context.Context, email string) (team.User, error) {
	r.lookUps++
	return r.Accounts.UserByEmail(ctx, email)
}

func newPersonWithMail(t *testing.T) (*person, *postRoom) {
	room := &postRoom{relay: smtptest.New(t)}
	mailer, err := smtp.New(room.relay.URL, "ballast@example.com")
	require.NoError(t, err)
	return newPerson(t, func(_ *team.Config, p *team.Ports) { p.Mailer, p.Queue, p.Accounts = mailer, room, room }), room
}

func TestChangingThePasswordEndsOtherSessionsAndLinksButNoAgent(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	other, agent, link := p.anotherSession(), p.Token(team.CreateTokenInput{}), p.operatorsLink(false)
	_, err := do(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: team.Proof{Password: "a slip"}, NewPassword: newPassword})
	assert.EqualError(t, err, "password is wrong")
	_, err = do(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: "short"})
	assert.ErrorContains(t, err, "new_password must be at least 8")

	must(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: newPassword})
	assert.Equal(t, []bool{true, false, true}, []bool{p.works(p.OwnerToken), p.works(other), p.works(agent)})
	assert.Equal(t, op.NotFound, codeOf(do(p, anonymous, team.ResetPassword, link)))
	assert.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, "")))
	assert.Empty(t, codeOf(p.signIn(newPassword, "")))
}

func TestSigningOutEverywhereEndsOnlyThatPersonsSessions(t *testing.T) {
	t.Parallel()
	p, neighbour := newPerson(t), newPerson(t)
	other := p.anotherSession()
	must(p, p.Owner, team.SignOutEverywhere, op.None{})
	assert.Equal(t, []bool{false, false, true}, []bool{p.works(p.OwnerToken), p.works(other), p.works(neighbour.OwnerToken)})
}

func TestAMailedLinkWorksOnceAndEndsEverySession(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	must(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: p.email})
	require.NoError(t, p.Teams.SendResetMail(t.Context(), room.jobs[0]))
	require.NoError(t, p.Teams.SendResetMail(t.Context(), room.jobs[0]))
	require.Len(t, room.relay.Messages(), 1)
	assert.Equal(t, p.email, room.relay.Messages()[0].To)
	link := resetBy(t, room.relay.Messages()[0].Text)
	assert.Empty(t, tablesHolding(t, link.Code))
	assert.Equal(t, p.email, must(p, anonymous, team.PreviewPasswordReset, link.ResetCode).Email)
	assert.True(t, p.works(p.OwnerToken), "asking changes nothing")

	must(p, anonymous, team.ResetPassword, link)
	assert.False(t, p.works(p.OwnerToken))
	assert.Empty(t, codeOf(p.signIn(newPassword, "")))
	assert.Equal(t, op.NotFound, codeOf(do(p, anonymous, team.ResetPassword, link)))
}

func TestAskingForALinkDoesTheSameWorkWithOrWithoutAnAccount(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	stranger, before := newCredentials().Email, room.lookUps
	for _, email := range []string{stranger, p.email} {
		must(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: email})
	}
	assert.Equal(t, before, room.lookUps)
	require.Len(t, room.jobs, 2)

	require.NoError(t, p.Teams.SendResetMail(t.Context(), room.jobs[0]))
	assert.Empty(t, room.relay.Messages())
	assert.Empty(t, tablesHolding(t, stranger))
}

func TestMailIsRetriedAndAMailboxGetsThreeLinksAnHour(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	ask := func() error {
		must(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: p.email})
		return p.Teams.SendResetMail(t.Context(), room.jobs[len(room.jobs)-1])
	}
	room.relay.Refusing.Store(true)
	require.Error(t, ask())
	room.relay.Refusing.Store(false)
	require.NoError(t, p.Teams.SendResetMail(t.Context(), room.jobs[0]))
	require.Len(t, room.relay.Messages(), 1)

	for range 4 {
		require.NoError(t, ask())
	}
	assert.Len(t, room.relay.Messages(), 3)
	p.wait(time.Hour)
	assert.Equal(t, op.NotFound, codeOf(do(p, anonymous, team.ResetPassword, resetBy(t, room.relay.Messages()[0].Text))))
	require.NoError(t, ask())
	assert.Len(t, room.relay.Messages(), 4)
}

func TestAResetKeepsTheSecondFactorUnlessTheOperatorClearsIt(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	must(p, anonymous, team.ResetPassword, p.operatorsLink(false))
	clearing := p.operatorsLink(true)
	_, err := p.signIn(newPassword, "")
	assert.ErrorContains(t, err, "otp is required")

	must(p, anonymous, team.ResetPassword, clearing)
	assert.Empty(t, codeOf(p.signIn(newPassword, "")))
}

// resetMeanwhile runs once between the check of a password and the opening of its session.
type resetMeanwhile struct {
	teamstore.Accounts
	reset func()
}

func (r *resetMeanwhile) Memberships(ctx context.Context, userID string) ([]team.Membership, error) {
	if r.reset != nil {
		r.reset()
	}
	return r.Accounts.Memberships(ctx, userID)
}

func TestASignInThatAResetOvertakesOpensNoSession(t *testing.T) {
	t.Parallel()
	accounts := &resetMeanwhile{}
	p := newPerson(t, func(_ *team.Config, p *team.Ports) { p.Accounts = accounts })
	accounts.reset = func() { must(p, anonymous, team.ResetPassword, p.operatorsLink(false)) }
	assert.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, "")))
}

func TestADeadInvitationDoesNotShowWhoHasAnAccount(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	invitation := must(p, p.Owner, team.CreateInvitation, team.CreateInvitationInput{Role: op.Trader})
	must(p, p.Owner, team.RevokeInvitation, team.InvitationRef{ID: invitation.ID})
	for _, email := range []string{p.email, newCredentials().Email} {
		assert.Equal(t, op.NotFound, codeOf(do(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{
			InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: team.Credentials{Email: email, Password: "a wrong password"},
		})))
	}
}
