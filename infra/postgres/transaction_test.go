package postgres_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// oneConnection is a new pool, whose every transaction finds what the last left behind.
func oneConnection(t *testing.T) *postgres.DB {
	t.Parallel()
	db, err := postgres.Open(t.Context(), pgtest.URL())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	db.Pool().SetMaxOpenConns(1)
	return db
}

// extend leaves an event for the next round trip.
func extend(ctx context.Context, seq int) error {
	return auditstore.Chain{}.Extend(ctx, []audit.Link{{Seq: int64(seq), Body: []byte("{}")}})
}

func TestAStatementPreparedBeforeTheTeamIsEnteredKeepsToTheTeam(t *testing.T) {
	db, replica := oneConnection(t), pgtest.NewReplica(t)
	teams := []string{replica.NewDesk(t).Owner.TeamID, replica.NewDesk(t).Owner.TeamID, ""}
	// Postgres may settle on one plan after five runs.
	for i := range 24 {
		access := op.Access{TeamID: teams[i%3], Autocommit: i%2 == 0}
		var book op.Book
		err := db.Transact(t.Context(), access, func(ctx context.Context) (err error) {
			book, err = teamstore.Books{}.BookByName(ctx, op.DefaultBook, false)
			return err
		})
		require.Equal(t, access.TeamID == "", op.Is(err, op.NotFound), err)

		var owner, entered string
		require.NoError(t, db.Pool().QueryRowContext(t.Context(),
			`SELECT coalesce((SELECT team_id FROM books WHERE id = $1), ''), coalesce(current_team(), '')`, book.ID).Scan(&owner, &entered))
		assert.Equal(t, access.TeamID, owner)
		assert.Empty(t, entered, "the connection has left the team")
	}
}

func TestAWriteThatWasHeldBackIsSeenByTheNextRead(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	next := len(desk.Chain()) + 1
	var head int
	require.NoError(t, desk.InTeam(func(ctx context.Context) error {
		require.NoError(t, extend(ctx, next))
		return postgres.Tx(ctx).Raw(`SELECT seq FROM chain_heads`).Row().Scan(&head)
	}))
	assert.Equal(t, next, head)
}

func TestNothingIsKeptOfATransactionThatGoesWrong(t *testing.T) {
	for name, test := range map[string]struct {
		then func(ctx context.Context, leave func())
		want string
	}{
		"a held write fails at the commit": {func(ctx context.Context, _ func()) { _ = extend(ctx, 1) }, "duplicate key"},
		"it fails before a read": {func(ctx context.Context, _ func()) {
			_ = extend(ctx, 1)
			_ = postgres.Tx(ctx).Raw(`SELECT 1`).Row().Scan(new(int))
		}, "duplicate key"},
		"a failure is ignored": {func(ctx context.Context, _ func()) { postgres.Tx(ctx).Exec(`SELECT 1/0`) }, "rolled back"},
		"the caller leaves":    {func(_ context.Context, leave func()) { leave() }, "cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			db, desk := oneConnection(t), pgtest.NewReplica(t).NewDesk(t)
			before := desk.Chain()
			ctx, leave := context.WithCancel(t.Context())
			defer leave()
			err := db.Transact(ctx, op.Access{TeamID: desk.Owner.TeamID}, func(ctx context.Context) error {
				require.NoError(t, extend(ctx, len(before)+1))
				_, err := auditstore.Chain{}.LockHead(ctx)
				test.then(ctx, leave)
				return err
			})
			assert.ErrorContains(t, err, test.want)
			assert.Equal(t, before, desk.Chain())
			assertHeadIsFree(t, desk)
		})
	}
}

func TestAPanicWithRowsOpenLeavesNoLock(t *testing.T) {
	db, desk := oneConnection(t), pgtest.NewReplica(t).NewDesk(t)
	assert.Panics(t, func() {
		_ = db.Transact(t.Context(), op.Access{TeamID: desk.Owner.TeamID}, func(ctx context.Context) error {
			postgres.Tx(ctx).Raw(`SELECT seq FROM chain_heads FOR UPDATE`).Row()
			panic("before the row is scanned")
		})
	})
	assertHeadIsFree(t, desk)
	assert.NoError(t, db.Ping(t.Context()))
}

func assertHeadIsFree(t *testing.T, desk *pgtest.Desk) {
	t.Helper()
	assert.NoError(t, desk.InTeam(func(ctx context.Context) error {
		_, err := auditstore.Chain{}.LockHead(ctx)
		return err
	}))
}

func TestANewBookIsNotLookedForAmongTheRowsOfALargeOne(t *testing.T) {
	t.Parallel()
	db := pgtest.NewDatabase(t)
	require.NoError(t, db.Migrate(t.Context()))
	db.Exec(t, `CREATE TABLE notes AS SELECT 'large' AS book_id, n FROM generate_series(1, 5000) n;
		CREATE INDEX ON notes (book_id); GRANT SELECT ON notes TO ballast_app; ANALYZE notes`)

	var plan string
	require.NoError(t, db.Transact(t.Context(), op.Access{}, func(ctx context.Context) error {
		return postgres.Tx(ctx).Raw("EXPLAIN (FORMAT JSON) SELECT n FROM notes WHERE "+postgres.InBook, "new").Scan(&plan).Error
	}))
	assert.Contains(t, plan, "Index Cond")
}
