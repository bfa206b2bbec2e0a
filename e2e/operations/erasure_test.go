package operations

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// The database's owner is no superuser here, so row-level security binds the purge too.
func TestAPurgeLeavesNoRowOfTheTeamAndEveryRowOfTheOthers(t *testing.T) {
	ctx, database, ahead := t.Context(), pgtest.NewDatabase(t), time.Duration(0)
	require.NoError(t, database.Migrate(ctx))
	a := apptest.NewWith(t, apptest.Options{DB: database.DB, Clock: func() time.Time { return time.Now().Add(ahead) }})
	_, err := demo.Ensure(ctx, a.Runner, a.Teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(ctx, a.Runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	doomed, kept := a.TenantOf(t, signedIn).Owner, a.NewTenant(t).Owner
	join(t, a, doomed, kept.TeamSlug+"@example.com")
	ahead = 25 * time.Hour
	a.Sweep(t, "seal_days")

	// A table that the purge has never heard of, whose key neither cascades nor leads to the team.
	database.Exec(t, `
		CREATE TABLE added_later (team_id id NOT NULL, book_id id REFERENCES books);
		INSERT INTO added_later SELECT team_id, id FROM books;
		GRANT ALL ON added_later TO PUBLIC`)
	timer := "cooldown:" + doomed.TeamID + ":intent"
	require.NoError(t, a.Redis.StartTimer(ctx, timer, time.Hour))
	_, err = team.DeleteTeam.Call(ctx, a.Runner, doomed, team.DeleteTeamInput{Confirm: demo.Team, Proof: team.Proof{Password: pgtest.Password}})
	require.NoError(t, err)
	before := database.Contents(t)

	ahead += 30*24*time.Hour - time.Hour
	a.Sweep(t, "purge_teams")
	require.Equal(t, before, database.Contents(t), "it is an hour early")

	ahead += time.Hour
	a.Sweep(t, "purge_teams")
	isDoomed := func(row string) bool {
		return strings.Contains(row, doomed.TeamID) || strings.Contains(row, doomed.UserID)
	}
	after, emptied := database.Contents(t), 0
	for table, rows := range before {
		if slices.ContainsFunc(rows, isDoomed) {
			emptied++
		}
		assert.ElementsMatch(t, slices.DeleteFunc(rows, isDoomed), after[table], table)
	}
	assert.Greater(t, emptied, 20)
	left, err := a.Redis.TimerLeft(ctx, timer)
	require.NoError(t, err)
	assert.Zero(t, left)
	assertChainVerifies(t, a, kept)
}

func TestTheChainVerifiesAfterAnErasure(t *testing.T) {
	a, ctx := apptest.New(t), t.Context()
	owner := a.NewTenant(t).Owner
	guest := join(t, a, owner, pgtest.UniqueName()+"@example.com")
	status, reply := a.Send(t, http.MethodPost, "/api/v1/teams/"+owner.TeamSlug+"/trades", a.NewToken(t, guest, team.CreateTokenInput{}),
		`{"symbol":"XAUUSD","direction":"long","entry_price":2650,"exit_price":2660,"pnl":100,"strategy_name":"Breakout","market_context":"London open"}`)
	require.Less(t, status, http.StatusMultipleChoices, reply)

	_, err := team.EraseAccount.Call(ctx, a.Runner, guest.Owner, team.Proof{Password: pgtest.Password})
	require.NoError(t, err)
	assertChainVerifies(t, a, owner)
}

// This fails if a feature that the demo uses stores a trade that no event vouches for.
func TestTheDemoTeamsChainVerifies(t *testing.T) {
	a := apptest.New(t)
	_, err := demo.Ensure(t.Context(), a.Runner, a.Teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(t.Context(), a.Runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	verdict, err := trail.VerifyAuditChain.Call(t.Context(), a.Runner, a.TenantOf(t, signedIn).Owner, trail.ChainRange{})
	require.NoError(t, err)
	assert.Equal(t, trail.Verdict{Verified: true}, verdict.Verdict)
}

// join brings the address into the owner's team as a trader.
func join(t *testing.T, a apptest.App, owner op.Actor, email string) apptest.Tenant {
	t.Helper()
	invitation, err := team.CreateInvitation.Call(t.Context(), a.Runner, owner, team.CreateInvitationInput{Role: op.Trader})
	require.NoError(t, err)
	joined, err := team.AcceptInvitation.Call(t.Context(), a.Runner, op.Actor{}, team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: team.Credentials{Email: email, Password: pgtest.Password},
	})
	require.NoError(t, err)
	return a.TenantOf(t, joined)
}

func assertChainVerifies(t *testing.T, a apptest.App, member op.Actor) {
	t.Helper()
	verdict, err := trail.VerifyAuditChain.Call(t.Context(), a.Runner, member, trail.ChainRange{})
	require.NoError(t, err)
	assert.Equal(t, trail.Verdict{Verified: true}, verdict.Verdict)
}
