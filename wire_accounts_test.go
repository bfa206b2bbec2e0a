package main

import (
	"log/slog"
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
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	for _, c := range []struct{ trusted, peer, forwarded, want string }{
		{"", "127.0.0.1:1", "192.0.2.1", "127.0.0.1"},
		{"", "10.0.0.1:1", "192.0.2.1", "10.0.0.1"},
		{"10.0.0.0/24", "10.0.1.1:1", "192.0.2.1", "10.0.1.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "192.0.2.1", "192.0.2.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "made up, 198.51.100.1, 192.0.2.1, 10.0.0.2", "192.0.2.1"},
		{"10.0.0.0/24", "10.0.0.1:1", "unknown", "10.0.0.1"},
		{"10.0.0.0/24, ::1/128", "[::1]:1", "2001:db8::1", "2001:db8::1"},
	} {
		proxies, err := parseProxies(strings.Split(c.trusted, ","))
		require.NoError(t, err)
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}, "X-Real-Ip": {"203.0.113.1"}}}
		assert.Equal(t, c.want, clientAddress(proxies)(request), "%+v", c)
	}
	_, err := parseProxies([]string{"proxy.test"})
	assert.ErrorContains(t, err, "--trusted-proxies must be networks")
}

// The database's owner is no superuser here, so row-level security binds the purge too.
func TestAPurgeLeavesNoRowOfTheTeamAndEveryRowOfTheOthers(t *testing.T) {
	ctx, database, ahead := t.Context(), pgtest.NewDatabase(t), time.Duration(0)
	require.NoError(t, database.Migrate(ctx))
	a, err := wire(parts{
		db: database.DB, redis: redistest.New(t), secret: "a secret for tests only", clock: func() time.Time { return time.Now().Add(ahead) },
		logger: slog.New(slog.DiscardHandler), publicURL: "http://ballast.test", openSignup: true,
	})
	require.NoError(t, err)
	_, err = demo.Ensure(ctx, a.runner, a.teams, pgtest.Password)
	require.NoError(t, err)
	signedIn, err := team.SignIn.Call(ctx, a.runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: pgtest.Password})
	require.NoError(t, err)
	doomed, kept := a.tenantOf(t, signedIn).owner, a.newTenant(t).owner
	a.join(t, doomed, kept.TeamSlug+"@example.com")
	ahead = 25 * time.Hour
	require.NoError(t, a.trail.Sweep(ctx))

	// A table that the purge has never heard of, whose key neither cascades nor leads to the team.
	database.Exec(t, `
		CREATE TABLE added_later (team_id id NOT NULL, book_id id REFERENCES books);
		INSERT INTO added_later SELECT team_id, id FROM books;
		GRANT ALL ON added_later TO PUBLIC`)
	timer := "cooldown:" + doomed.TeamID + ":intent"
	require.NoError(t, a.redis.StartTimer(ctx, timer, time.Hour))
	_, err = team.DeleteTeam.Call(ctx, a.runner, doomed, team.DeleteTeamInput{Confirm: demo.Team})
	require.NoError(t, err)
	before := database.Contents(t)

	ahead += 30*24*time.Hour - time.Hour
	require.NoError(t, a.purgeTeams(ctx))
	require.Equal(t, before, database.Contents(t), "it is an hour early")

	ahead += time.Hour
	require.NoError(t, a.purgeTeams(ctx))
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
	left, err := a.redis.TimerLeft(ctx, timer)
	require.NoError(t, err)
	assert.Zero(t, left)
	a.assertChainVerifies(t, kept)
}

func TestTheChainVerifiesAfterAnErasure(t *testing.T) {
	a, ctx := newApp(t), t.Context()
	owner := a.newTenant(t).owner
	guest := a.join(t, owner, pgtest.UniqueName()+"@example.com")
	status, reply := a.send(t, http.MethodPost, "/api/v1/teams/"+owner.TeamSlug+"/trades", a.newToken(t, guest, team.CreateTokenInput{}),
		`{"symbol":"XAUUSD","direction":"long","entry_price":2650,"exit_price":2660,"pnl":100,"strategy_name":"Breakout","market_context":"London open"}`)
	require.Less(t, status, http.StatusMultipleChoices, reply)

	_, err := team.EraseAccount.Call(ctx, a.runner, guest.owner, team.Proof{Password: pgtest.Password})
	require.NoError(t, err)
	a.assertChainVerifies(t, owner)
}

// join brings the address into the owner's team as a trader.
func (a *app) join(t *testing.T, owner op.Actor, email string) tenant {
	t.Helper()
	invitation, err := team.CreateInvitation.Call(t.Context(), a.runner, owner, team.CreateInvitationInput{Role: op.Trader})
	require.NoError(t, err)
	joined, err := team.AcceptInvitation.Call(t.Context(), a.runner, op.Actor{}, team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code}, Credentials: team.Credentials{Email: email, Password: pgtest.Password},
	})
	require.NoError(t, err)
	return a.tenantOf(t, joined)
}

func (a *app) assertChainVerifies(t *testing.T, member op.Actor) {
	t.Helper()
	verdict, err := trail.VerifyAuditChain.Call(t.Context(), a.runner, member, trail.ChainRange{})
	require.NoError(t, err)
	assert.Equal(t, trail.Verdict{Verified: true}, verdict.Verdict)
}
