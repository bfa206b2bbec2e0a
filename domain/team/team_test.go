package team_test

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var anonymous op.Actor

func codeOf[Out any](_ Out, err error) op.Code {
	if err == nil {
		return ""
	}
	return op.AsError(err).Code
}

func credentialsOf(desk *pgtest.Desk) team.Credentials {
	return team.Credentials{Email: desk.Owner.TeamSlug + "@example.com", Password: pgtest.Password}
}

func newCredentials() team.Credentials {
	return team.Credentials{Email: pgtest.UniqueName() + "@example.com", Password: pgtest.Password}
}

// This test is not parallel, so it runs while the database has no team.
func TestTheFirstOwnersLinkWorksOnceWhenSignUpIsByInvitation(t *testing.T) {
	_, err := pgtest.DB().Pool().ExecContext(t.Context(), `DELETE FROM teams`)
	require.NoError(t, err)
	replica := pgtest.NewReplica(t, func(c *team.Config, _ *team.Ports) { c.OpenSignup = false })
	signUp := func(code string) op.Code {
		return codeOf(team.SignUp.Call(t.Context(), replica.Runner, anonymous, team.SignUpInput{Team: pgtest.UniqueName(), Credentials: newCredentials(), Code: code}))
	}
	link, err := replica.Teams.FirstOwnerLink(t.Context())
	require.NoError(t, err)
	parsed, err := url.Parse(link)
	require.NoError(t, err)
	code := parsed.Query().Get("code")

	assert.Equal(t, op.Forbidden, signUp(""))
	assert.Empty(t, signUp(code))
	assert.Equal(t, op.Forbidden, signUp(code))
	link, err = replica.Teams.FirstOwnerLink(t.Context())
	require.NoError(t, err)
	assert.Empty(t, link)
}

func TestSignUpRefusesWhatItCannotUse(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	fresh := newCredentials()
	for name, test := range map[string]struct {
		in   team.SignUpInput
		code op.Code
		says string
	}{
		"a name with a space": {team.SignUpInput{Team: "my desk", Credentials: fresh}, op.InvalidArgument, "team must be"},
		"a taken name":        {team.SignUpInput{Team: desk.Owner.TeamSlug, Credentials: fresh}, op.Conflict, "is taken"},
		"no address":          {team.SignUpInput{Team: "a", Credentials: team.Credentials{Email: "A <a@example.com>", Password: pgtest.Password}}, op.InvalidArgument, "email must be"},
		"a short password":    {team.SignUpInput{Team: "a", Credentials: team.Credentials{Email: fresh.Email, Password: "1234567"}}, op.InvalidArgument, "at least 8"},
		"another's address":   {team.SignUpInput{Team: "a", Credentials: team.Credentials{Email: credentialsOf(desk).Email, Password: "not their password"}}, op.Conflict, "already has an account"},
	} {
		_, err := team.SignUp.Call(t.Context(), desk.Runner, anonymous, test.in)
		assert.True(t, op.Is(err, test.code), name)
		assert.ErrorContains(t, err, test.says, name)
	}
	assert.Equal(t, op.Unauthenticated, codeOf(team.SignIn.Call(t.Context(), desk.Runner, anonymous, fresh)), "a refused sign-up leaves no account")
}

func TestOnePersonsTokenWorksInEachOfTheirTeamsUntilTheySignOut(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	second, err := team.CreateTeam.Call(t.Context(), desk.Runner, desk.Owner, team.CreateTeamInput{Team: pgtest.UniqueName()})
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(t.Context(), desk.Runner, anonymous, credentialsOf(desk))
	require.NoError(t, err)

	actor, err := desk.Teams.Authenticate(t.Context(), signedIn.Token, second.Team)
	require.NoError(t, err)
	account, err := team.GetAccount.Call(t.Context(), desk.Runner, actor, op.None{})
	require.NoError(t, err)
	assert.Equal(t, []team.AccountTeam{{Team: desk.Owner.TeamSlug, Role: op.Owner}, second}, account.Teams)

	require.Empty(t, codeOf(team.SignOut.Call(t.Context(), desk.Runner, actor, op.None{})))
	assert.Equal(t, op.Unauthenticated, codeOf(desk.Teams.Authenticate(t.Context(), signedIn.Token, second.Team)))
	assert.Empty(t, codeOf(desk.Teams.Authenticate(t.Context(), desk.OwnerToken, second.Team)), "another session lasts")
}

func TestSignInAnswersAlikeForAWrongPasswordAndNoAccount(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	_, wrong := team.SignIn.Call(t.Context(), desk.Runner, anonymous, team.Credentials{Email: credentialsOf(desk).Email, Password: "a wrong password"})
	_, unknown := team.SignIn.Call(t.Context(), desk.Runner, anonymous, newCredentials())
	assert.True(t, op.Is(wrong, op.Unauthenticated))
	assert.Equal(t, wrong, unknown)

	var hash string
	require.NoError(t, pgtest.DB().Pool().QueryRowContext(t.Context(), `SELECT password_hash FROM users WHERE id = $1`, desk.Owner.UserID).Scan(&hash))
	assert.Contains(t, hash, "$argon2id$v=19$m=19456,t=2,p=1$")
}

func TestGuessingIsThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t, func(c *team.Config, p *team.Ports) { c.RateLimit, p.Limiter = 10, redistest.New(t) }).NewDesk(t)
	from := func(address string) context.Context { return op.WithRequest(t.Context(), op.Request{Address: address}) }
	guess := team.Credentials{Email: credentialsOf(desk).Email, Password: "a wrong password"}

	guesses := 0
	_, err := team.SignIn.Call(from("192.0.2.1"), desk.Runner, anonymous, guess)
	for ; op.Is(err, op.Unauthenticated) && guesses < 15; guesses++ {
		_, err = team.SignIn.Call(from("192.0.2.1"), desk.Runner, anonymous, guess)
	}
	require.True(t, op.Is(err, op.RateLimited), err)
	assert.GreaterOrEqual(t, guesses, 5)
	assert.Positive(t, op.AsError(err).RetryAfter)
	assert.Empty(t, codeOf(team.SignIn.Call(from("192.0.2.2"), desk.Runner, anonymous, credentialsOf(desk))))
}

func TestTheTeamsEventsKeepTheirBytesAndHoldNoAddress(t *testing.T) {
	t.Parallel()
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) {
		ports.Ledger = ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	})
	replica.SetTime(time.Date(2026, 3, 10, 14, 30, 0, 0, time.UTC))
	desk := replica.NewDesk(t)
	ctx, owner := t.Context(), desk.Owner

	agent := desk.Agent(team.CreateTokenInput{})
	require.Empty(t, codeOf(team.RevokeToken.Call(ctx, desk.Runner, owner, team.TokenRef{ID: agent.TokenID})))
	member := desk.Member(op.Trader)
	require.Empty(t, codeOf(team.SetMemberRole.Call(ctx, desk.Runner, owner, team.SetMemberRoleInput{ID: member.MemberID, Role: op.Auditor})))
	require.Empty(t, codeOf(team.RemoveMember.Call(ctx, desk.Runner, owner, team.MemberRef{ID: member.MemberID})))
	invitation, err := team.CreateInvitation.Call(ctx, desk.Runner, owner, team.CreateInvitationInput{Role: op.Admin})
	require.NoError(t, err)
	require.Empty(t, codeOf(team.RevokeInvitation.Call(ctx, desk.Runner, owner, team.InvitationRef{ID: invitation.ID})))
	require.Empty(t, codeOf(team.UpdateBook.Call(ctx, desk.Runner, owner, team.UpdateBookInput{BookSettings: team.BookSettings{Timezone: "Asia/Tokyo"}, Reason: "moved"})))

	desk.AssertGolden(t, desk.Chain(), "events.jsonl")
	for _, link := range desk.Chain() {
		assert.NotContains(t, string(link.Body), "@example.com")
	}
}
