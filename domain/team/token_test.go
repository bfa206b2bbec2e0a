package team_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestATokenStopsAtOnceOnEveryReplica(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*pgtest.Desk, *pgtest.Replica, op.Actor) op.Code{
		"when revoked": func(desk *pgtest.Desk, _ *pgtest.Replica, agent op.Actor) op.Code {
			return codeOf(team.RevokeToken.Call(t.Context(), desk.Runner, desk.Owner, team.TokenRef{ID: agent.TokenID}))
		},
		"when its member leaves": func(desk *pgtest.Desk, _ *pgtest.Replica, agent op.Actor) op.Code {
			return codeOf(team.RemoveMember.Call(t.Context(), desk.Runner, desk.Owner, team.MemberRef{ID: agent.MemberID}))
		},
		"when it expires": func(_ *pgtest.Desk, other *pgtest.Replica, _ op.Actor) op.Code {
			other.SetTime(time.Now().Add(25 * time.Hour))
			return ""
		},
	} {
		desk, other := pgtest.NewReplica(t).NewDesk(t), pgtest.NewReplica(t)
		issued, err := team.CreateToken.Call(t.Context(), desk.Runner, desk.Member(op.Trader), team.CreateTokenInput{Name: "a", ExpiresInDays: 1})
		require.NoError(t, err)
		agent, err := other.Teams.Authenticate(t.Context(), issued.Token, desk.Owner.TeamSlug)
		require.NoError(t, err)

		require.Empty(t, stop(desk, other, agent))
		assert.Equal(t, op.Unauthenticated, codeOf(other.Teams.Authenticate(t.Context(), issued.Token, desk.Owner.TeamSlug)), name)
	}
}

func TestATokenNeverExceedsItsMembersRole(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	write := op.Definition{Name: "write", Scope: op.ScopeMemory, Effect: op.Writes}
	trader, auditor := desk.Member(op.Trader), desk.Member(op.Auditor)

	issued, err := team.CreateToken.Call(t.Context(), desk.Runner, trader, team.CreateTokenInput{Name: "a"})
	require.NoError(t, err)
	assert.ElementsMatch(t, []op.Scope{"memory", "gate", "constitution", "lab", "audit"}, issued.Scopes)
	require.NoError(t, write.Permits(desk.Actor(issued.Token)))
	require.Empty(t, codeOf(team.SetMemberRole.Call(t.Context(), desk.Runner, desk.Owner, team.SetMemberRoleInput{ID: trader.MemberID, Role: op.Auditor})))
	require.Error(t, write.Permits(desk.Actor(issued.Token)))

	auditors, err := team.CreateToken.Call(t.Context(), desk.Runner, auditor, team.CreateTokenInput{Name: "a"})
	require.NoError(t, err)
	assert.True(t, auditors.ReadOnly)
	assert.Equal(t, op.Forbidden, codeOf(team.CreateToken.Call(t.Context(), desk.Runner, auditor, team.CreateTokenInput{Name: "a", Scopes: []op.Scope{op.ScopeConfirm}})))
	assert.Equal(t, op.Forbidden, codeOf(team.RevokeToken.Call(t.Context(), desk.Runner, auditor, team.TokenRef{ID: issued.ID})))
}

func TestOnlyATokenThatThisServerSignedIsAccepted(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	token := desk.Token(team.CreateTokenInput{})
	parts := strings.Split(token, ".")
	const algNone = "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0"
	for _, bad := range []string{"", "nonsense", token[:len(token)-2], algNone + "." + parts[1] + "."} {
		assert.Equal(t, op.Unauthenticated, codeOf(desk.Teams.Authenticate(t.Context(), bad, desk.Owner.TeamSlug)), bad)
	}
	otherServer := pgtest.NewReplica(t, func(c *team.Config, _ *team.Ports) { c.SigningKey = []byte("another key") })
	assert.Equal(t, op.Unauthenticated, codeOf(otherServer.Teams.Authenticate(t.Context(), token, desk.Owner.TeamSlug)))
}

func TestTokensAreListedInPagesWithTheirLastUse(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	used := desk.Agent(team.CreateTokenInput{})
	desk.Token(team.CreateTokenInput{})
	desk.Token(team.CreateTokenInput{})

	first, err := team.ListTokens.Call(t.Context(), desk.Runner, desk.Owner, op.Paging{Limit: 2})
	require.NoError(t, err)
	last, err := team.ListTokens.Call(t.Context(), desk.Runner, desk.Owner, op.Paging{Limit: 2, Cursor: first.NextCursor})
	require.NoError(t, err)

	require.Len(t, first.Tokens, 2)
	assert.Nil(t, first.Tokens[0].LastUsedAt)
	require.Len(t, last.Tokens, 1)
	assert.Equal(t, used.TokenID, last.Tokens[0].ID)
	assert.NotNil(t, last.Tokens[0].LastUsedAt)
	assert.Empty(t, last.NextCursor)
	assert.Equal(t, op.InvalidArgument, codeOf(team.ListTokens.Call(t.Context(), desk.Runner, desk.Owner, op.Paging{Cursor: "page 2"})))
}

func TestATeamAnswersToItsNameAsItWasTyped(t *testing.T) {
	t.Parallel()
	replica, typed := pgtest.NewReplica(t), strings.ToUpper(pgtest.UniqueName())
	signedIn, err := team.SignUp.Call(t.Context(), replica.Runner, anonymous, team.SignUpInput{Team: typed, Credentials: newCredentials()})
	require.NoError(t, err)
	owner, err := replica.Teams.Authenticate(t.Context(), signedIn.Token, typed)
	require.NoError(t, err)
	assert.Equal(t, signedIn.Team, owner.TeamSlug)
}
