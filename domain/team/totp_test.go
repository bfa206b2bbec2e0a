package team_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestAnAuthenticatorBindsSignInOnlyOnceItIsConfirmed(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	assert.Equal(t, op.InvalidArgument, codeOf(do(p, p.Owner, team.StartTOTP, team.Proof{Password: "a wrong password"})))
	setup := must(p, p.Owner, team.StartTOTP, rightPassword)
	p.secret = setup.Secret
	assert.Contains(t, setup.URI, "otpauth://totp/Ballast:"+p.email)
	assert.Equal(t, op.InvalidArgument, codeOf(do(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.wrongCode()})))
	other := p.anotherSession()

	codes := must(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.code(0)}).Codes
	assert.False(t, p.works(other))
	assert.Equal(t, team.Security{TOTP: true, RecoveryCodesLeft: 10, Sessions: 1}, must(p, p.Owner, team.GetSecurity, op.None{}))
	_, err := p.signIn(pgtest.Password, "")
	require.True(t, op.Is(err, op.Unauthenticated))
	assert.Equal(t, "otp", op.AsError(err).Field)
	_, err = p.signIn("a wrong password", "")
	assert.Empty(t, op.AsError(err).Field, "only the password's holder learns that there is a second factor")

	assert.Empty(t, tablesHolding(t, setup.Secret))
	assert.Empty(t, tablesHolding(t, strings.ReplaceAll(codes[0], "-", "")))
}

func TestAnAuthenticatorThatWasNeverConfirmedLocksNobodyOut(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.secret = must(p, p.Owner, team.StartTOTP, rightPassword).Secret
	for range 6 {
		require.Empty(t, codeOf(p.signIn(pgtest.Password, p.code(0))))
	}
	must(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.code(0)})
}

func TestANewPasswordDropsAnAuthenticatorThatWasNeverConfirmed(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.secret = must(p, p.Owner, team.StartTOTP, rightPassword).Secret
	must(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: "another long password"})
	assert.Equal(t, op.Conflict, codeOf(do(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.code(0)})))
}

func TestACodeWorksOnceAndWithinOnePeriodOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	p.wait(time.Hour)
	for _, step := range []struct {
		ahead time.Duration
		want  op.Code
	}{
		{-time.Minute, op.Unauthenticated}, {time.Minute, op.Unauthenticated},
		{-30 * time.Second, ""}, {-30 * time.Second, op.Unauthenticated},
		{30 * time.Second, ""}, {0, op.Unauthenticated},
	} {
		assert.Equal(t, step.want, codeOf(p.signIn(pgtest.Password, p.code(step.ahead))), step.ahead)
	}
}

func TestOfSignInsAtOnceWithOneCodeOnlyOneWorks(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	for _, code := range []string{p.code(0), p.recoveryCodes[0]} {
		var admitted atomic.Int32
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				if _, err := p.signIn(pgtest.Password, code); err == nil {
					admitted.Add(1)
				}
			})
		}
		callers.Wait()
		assert.EqualValues(t, 1, admitted.Load())
	}
}

func TestWrongCodesEarnAGrowingWaitThatARecoveryCodeEnds(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	for range 4 {
		require.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, p.wrongCode())))
	}
	for _, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		wait := time.Duration(minutes) * time.Minute
		require.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, p.wrongCode())))
		_, err := p.signIn(pgtest.Password, p.code(0))
		require.True(t, op.Is(err, op.RateLimited), err)
		require.Equal(t, wait, op.AsError(err).RetryAfter)
		p.wait(wait)
	}
	require.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, p.wrongCode())))
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, " "+strings.ToUpper(p.recoveryCodes[0]))))
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, p.code(0))))
}

func TestSigningUpAndJoiningAskForTheSecondFactorToo(t *testing.T) {
	t.Parallel()
	p, host := newPerson(t), newPerson(t)
	p.turnTOTPOn()
	invitation := team.InvitationCode{Code: must(host, host.Owner, team.CreateInvitation, team.CreateInvitationInput{Role: op.Trader}).Code}
	credentials := credentialsOf(p.Desk)

	_, err := do(p, anonymous, team.SignUp, team.SignUpInput{Team: pgtest.UniqueName(), Credentials: credentials})
	assert.ErrorContains(t, err, "otp is required")
	_, err = do(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{InvitationCode: invitation, Credentials: credentials})
	assert.ErrorContains(t, err, "otp is required")

	credentials.OTP = p.recoveryCodes[0]
	_, err = do(p, anonymous, team.SignUp, team.SignUpInput{Team: host.Owner.TeamSlug, Credentials: credentials})
	require.ErrorContains(t, err, "is taken")
	// A call that was refused for another reason has not spent the code.
	must(p, anonymous, team.AcceptInvitation, team.AcceptInvitationInput{InvitationCode: invitation, Credentials: credentials})
}

func TestASessionAndThePasswordCannotChangeTheSecondFactor(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	with := func(otp string) team.Proof { return team.Proof{Password: pgtest.Password, OTP: otp} }
	for _, code := range []op.Code{
		codeOf(do(p, p.Owner, team.StartTOTP, rightPassword)),
		codeOf(do(p, p.Owner, team.DisableTOTP, rightPassword)),
		codeOf(do(p, p.Owner, team.RenewRecoveryCodes, rightPassword)),
		codeOf(do(p, p.Owner, team.ChangePassword, team.ChangePasswordInput{Proof: rightPassword, NewPassword: "a new password"})),
	} {
		assert.Equal(t, op.InvalidArgument, code)
	}

	renewed := must(p, p.Owner, team.RenewRecoveryCodes, with(p.code(0))).Codes
	assert.Equal(t, op.InvalidArgument, codeOf(do(p, p.Owner, team.DisableTOTP, with(p.recoveryCodes[0]))))
	must(p, p.Owner, team.DisableTOTP, with(renewed[0]))
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, "")))
	assert.Zero(t, must(p, p.Owner, team.GetSecurity, op.None{}).RecoveryCodesLeft)
}

// This test is not parallel, since it moves everyone's secret.
func TestAnAuthenticatorOutlivesItsKeyOnlyIfItWasRekeyed(t *testing.T) {
	p := newPerson(t)
	p.turnTOTPOn()
	restartWith := func(keys ...string) {
		p.Replica = pgtest.NewReplica(t, withVault(t, keys...))
		p.wait(time.Minute)
	}
	restartWith("b")
	_, err := p.signIn(pgtest.Password, p.code(0))
	assert.ErrorContains(t, err, "give a recovery code")
	assert.Equal(t, op.Unauthenticated, codeOf(p.signIn(pgtest.Password, "")))
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, p.recoveryCodes[0])))

	restartWith("b", "a")
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, p.code(0))))
	first, err := p.Teams.Rekey(t.Context())
	require.NoError(t, err)
	assert.Positive(t, first.Moved)

	restartWith("b")
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, p.code(0))))
}

func TestARightCodeIsNotCountedWhenItsCallFailsForAnotherReason(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	p.turnTOTPOn()
	credentials := credentialsOf(p.Desk)
	credentials.OTP = p.code(0)
	for range 6 {
		_, err := do(p, anonymous, team.SignUp, team.SignUpInput{Team: p.Owner.TeamSlug, Credentials: credentials})
		require.ErrorContains(t, err, "is taken")
	}
	assert.Empty(t, codeOf(p.signIn(pgtest.Password, credentials.OTP)))
}

func TestOnlyTheSessionThatBeganASetUpGetsItsSecretAgain(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	first := must(p, p.Owner, team.StartTOTP, rightPassword)
	p.wait(24 * time.Hour)
	assert.Equal(t, first, must(p, p.Owner, team.StartTOTP, rightPassword))
	assert.NotEqual(t, first.Secret, must(p, p.Actor(p.anotherSession()), team.StartTOTP, rightPassword).Secret)
}
