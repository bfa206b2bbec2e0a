package operations

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestTheDemoLeavesAPersonsBooksOfItsNamesAlone(t *testing.T) {
	ctx, a := t.Context(), apptest.New(t)
	credentials := team.Credentials{Email: demo.Email, Password: pgtest.Password}
	signedIn, err := team.SignUp.Call(ctx, a.Runner, op.Actor{}, team.SignUpInput{Team: demo.Team, Credentials: credentials, Demo: true})
	require.NoError(t, err)
	owner, books := a.TenantOf(t, signedIn).Owner, []string{"prop", "swing", "intraday", "habits"}
	for _, book := range books {
		_, err := team.CreateBook.Call(op.WithRequest(ctx, op.Request{Channel: op.ChannelConsole}), a.Runner, owner, team.CreateBookInput{Name: book})
		require.NoError(t, err)
	}

	_, err = demo.Ensure(ctx, a.Runner, a.Teams, pgtest.Password)
	require.NoError(t, err)

	for _, book := range books {
		listed, err := trail.ListAuditEvents.Call(ctx, a.Runner, owner, trail.EventsInput{OnlyBook: book})
		require.NoError(t, err)
		assert.Len(t, listed.Events, 1, "%s has only the event that made it", book)
	}
}
