package postgres_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestTheApplicationCannotChangeOrRemoveTheConstitution(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	constitution.NewService(constitutionstore.Store{}).Register(desk.Runner)
	_, err := constitution.AddLesson.Call(t.Context(), desk.Runner, desk.Owner, constitution.AddLessonInput{
		StrategyName: "Momentum", Category: "timing", Description: "Why.", NewBan: "SetHoldings",
	})
	require.NoError(t, err)
	run := func(statement string) error {
		return desk.InTeam(func(ctx context.Context) error { return postgres.Tx(ctx).Exec(statement).Error })
	}

	assert.ErrorContains(t, run(`UPDATE lessons SET severity = 'low'`), "permission denied")
	for _, table := range []string{"lessons", "supersessions", "bans", "ban_lifts", "scans", "iterations"} {
		for _, statement := range []string{"UPDATE " + table + " SET created_at = now()", "DELETE FROM " + table, "TRUNCATE " + table + " CASCADE"} {
			assert.ErrorContains(t, run(statement), "permission denied", statement)
		}
	}
	require.NoError(t, run(`UPDATE bans SET lesson_id = NULL`))
	assert.Equal(t, 1, count(t, op.Access{TeamID: desk.Owner.TeamID}, `SELECT count(lesson_id) FROM bans`), "a ban keeps the lesson that it has")
}
