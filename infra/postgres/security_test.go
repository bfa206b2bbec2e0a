package postgres_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func count(t *testing.T, access op.Access, query string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, pgtest.DB().Transact(t.Context(), access, func(ctx context.Context) error {
		return postgres.Tx(ctx).Raw(query, args...).Row().Scan(&n)
	}))
	return n
}

func TestEveryTableThatTheApplicationCanReachForcesRowSecurity(t *testing.T) {
	t.Parallel()
	var reachable int
	var exposed string
	require.NoError(t, pgtest.DB().Pool().QueryRowContext(t.Context(), `
		SELECT count(*), coalesce(string_agg(relname, ', ') FILTER (WHERE NOT (relrowsecurity AND relforcerowsecurity)), '')
		FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname NOT LIKE 'river%'
		  AND has_table_privilege('ballast_app', oid, 'SELECT, INSERT, UPDATE, DELETE')`).Scan(&reachable, &exposed))
	assert.Greater(t, reachable, 8)
	assert.Empty(t, exposed)
}

func TestASuperusersLoginStillSeesOnlyItsTeam(t *testing.T) {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	ours, theirs := replica.NewDesk(t), replica.NewDesk(t)
	inOurs := op.Access{TeamID: ours.Owner.TeamID}

	for table, want := range map[string]int{"teams": 1, "users": 1, "members": 1, "books": 1, "events": 3, "sessions": 0} {
		assert.Equal(t, want, count(t, inOurs, "SELECT count(*) FROM "+table), table)
		assert.Zero(t, count(t, op.Access{}, "SELECT count(*) FROM "+table), "%s, with no team", table)
	}
	assert.Zero(t, count(t, op.Access{Directory: true}, "SELECT count(*) FROM events"))

	err := ours.InTeam(func(ctx context.Context) error {
		return postgres.Tx(ctx).Exec(`INSERT INTO books VALUES ('b', ?, 'b', 'USD', 1, 'UTC', 1, now())`, theirs.Owner.TeamID).Error
	})
	assert.ErrorContains(t, err, "row-level security")
}

func TestTheApplicationCannotChangeOrRemoveEvents(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	for _, statement := range []string{`UPDATE events SET body = ''`, `DELETE FROM events`, `TRUNCATE events`, `DELETE FROM teams`} {
		err := desk.InTeam(func(ctx context.Context) error { return postgres.Tx(ctx).Exec(statement).Error })
		assert.ErrorContains(t, err, "permission denied", statement)
	}
}

func TestAKeptAnswerHidesItsTokenAndIsDroppedAfterAWeek(t *testing.T) {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	replica.SetTime(start)
	desk := replica.NewDesk(t)
	ctx := op.WithRequest(t.Context(), op.Request{IdempotencyKey: "once"})
	issued, err := team.CreateToken.Call(ctx, desk.Runner, desk.Owner, team.CreateTokenInput{Name: "a"})
	require.NoError(t, err)
	inTeam := op.Access{TeamID: desk.Owner.TeamID, Directory: true}
	kept := func() []int {
		return []int{count(t, inTeam, `SELECT count(*) FROM idempotency_keys`), count(t, inTeam, `SELECT count(*) FROM sessions WHERE user_id = ?`, desk.Owner.UserID)}
	}

	assert.Zero(t, count(t, inTeam, `SELECT count(*) FROM idempotency_keys WHERE position(convert_to(?, 'UTF8') IN answer) > 0`, issued.Token))
	for _, step := range []struct {
		days int
		want []int
	}{{6, []int{1, 1}}, {8, []int{0, 1}}, {15, []int{0, 0}}} {
		require.NoError(t, pgtest.DB().DropExpired(t.Context(), start.AddDate(0, 0, step.days)))
		assert.Equal(t, step.want, kept(), "keys and sessions after %d days", step.days)
	}
}

func TestAnOlderBuildRefusesANewerSchema(t *testing.T) {
	pool := pgtest.DB().Pool()
	require.NoError(t, pgtest.DB().Migrate(t.Context()), "migrating again changes nothing")
	_, err := pool.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	require.NoError(t, err)

	assert.ErrorContains(t, pgtest.DB().Migrate(t.Context()), "run a newer Ballast")

	_, err = pool.ExecContext(t.Context(), `DELETE FROM goose_db_version WHERE version_id = 9999`)
	require.NoError(t, err)
}
