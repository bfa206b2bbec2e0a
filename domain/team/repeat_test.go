package team_test

import (
	"context"
	"crypto/rand"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func asForm(t *testing.T) context.Context {
	return op.WithRequest(t.Context(), op.Request{Channel: op.ChannelConsole, IdempotencyKey: rand.Text()})
}

// pressThrice sends one form twice at once, and again 4 s later to another replica. All must get one answer.
func pressThrice[In, Out any](p *person, actor op.Actor, operation *op.Operation[In, Out], in In) Out {
	p.t.Helper()
	form := asForm(p.t)
	var answers [3]Out
	var failures [3]error
	var presses sync.WaitGroup
	for i := range 2 {
		presses.Go(func() { answers[i], failures[i] = operation.Call(form, p.Runner, actor, in) })
	}
	presses.Wait()
	other := pgtest.NewReplica(p.t)
	other.SetTime(p.now.Add(4 * time.Second))
	answers[2], failures[2] = operation.Call(form, other.Runner, actor, in)
	require.Equal(p.t, [3]error{}, failures, operation.Name)
	require.Equal(p.t, [3]Out{answers[0], answers[0], answers[0]}, answers, operation.Name)
	return answers[0]
}

func TestAnAccountsFormThatIsSentAgainGetsItsFirstAnswer(t *testing.T) {
	t.Parallel()
	p, room := newPersonWithMail(t)
	session := pressThrice(p, anonymous, team.SignUp, team.SignUpInput{Team: pgtest.UniqueName(), Credentials: newCredentials()}).Token
	assert.True(t, p.works(session))
	invitation := must(p, p.Owner, team.CreateInvitation, team.CreateInvitationInput{})
	pressThrice(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: newCredentials()})
	pressThrice(p, p.Owner, team.CreateTeam, team.CreateTeamInput{Team: pgtest.UniqueName()})
	pressThrice(p, anonymous, team.RequestPasswordReset, team.RequestResetInput{Email: p.email})
	assert.Len(t, room.jobs, 1)

	p.secret = must(p, p.Owner, team.StartTOTP, rightPassword).Secret
	codes := pressThrice(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.code(0)}).Codes
	with := func(code string) team.Proof { return team.Proof{Password: pgtest.Password, OTP: code} }
	codes = pressThrice(p, p.Owner, team.RenewRecoveryCodes, with(codes[0])).Codes
	assert.Empty(t, tablesHolding(t, codes[0]))
	assert.Empty(t, tablesHolding(t, session))
	pressThrice(p, anonymous, team.SignIn, team.Credentials{Email: p.email, Password: pgtest.Password, OTP: codes[0]})
	pressThrice(p, p.Owner, team.DeleteTeam, team.DeleteTeamInput{Confirm: p.Owner.TeamSlug, Proof: with(codes[1])})
	pressThrice(p, p.Owner, team.DisableTOTP, with(codes[2]))
	pressThrice(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: "a second password"})
	pressThrice(p, anonymous, team.ResetPassword, p.operatorsLink(false))
	assert.Empty(t, codeOf(p.signIn(newPassword, "")))
}

func TestAFormsAnswerIsKeptBrieflyAndNeverForAKeyThatACallerChose(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	form := asForm(t)
	first, err := team.SignIn.Call(form, p.Runner, anonymous, credentialsOf(p.Desk))
	require.NoError(t, err)
	p.wait(11 * time.Minute)
	later, err := team.SignIn.Call(form, p.Runner, anonymous, credentialsOf(p.Desk))
	require.NoError(t, err)
	assert.NotEqual(t, first.Token, later.Token)

	rest := op.WithRequest(t.Context(), op.Request{Channel: op.ChannelREST, IdempotencyKey: op.RequestFrom(form).IdempotencyKey})
	assert.Equal(t, op.Unauthenticated, codeOf(team.SignIn.Call(rest, p.Runner, anonymous, team.Credentials{Email: p.email, Password: "a slip"})))
}
