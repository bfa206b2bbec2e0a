package halts_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestABookThatTheFirstReleaseHadStoppedStaysStopped(t *testing.T) {
	t.Parallel()
	database := pgtest.NewDatabase(t)
	released, err := postgres.KnownSchema()
	require.NoError(t, err)
	released.Version = 14
	require.NoError(t, database.MigrateTo(t.Context(), released))
	database.Exec(t, `
		INSERT INTO teams (id, slug, demo, created_at) VALUES ('team', 'team', false, now());
		INSERT INTO books SELECT 'book_' || name, 'team', name, 'USD', 10000, 'UTC', 0.2, now() FROM unnest('{stopped,near,emptied,new}'::text[]) name;
		INSERT INTO adjustments VALUES ('team', 'book_stopped', now(), 'adj_1', 'deposit', 500, '', '', now());
		INSERT INTO book_states SELECT 'team', 'book_' || name, now(), 't', 1, 1, equity, peak, 0.5, 0, 1, 0, 0, 0, 0
		FROM (VALUES ('stopped', 9600, 12000), ('near', 9600.01, 12000), ('emptied', 0, 0)) old (name, equity, peak)`)
	require.NoError(t, database.Migrate(t.Context()))

	require.NoError(t, database.Transact(t.Context(), op.Access{TeamID: "team"}, func(ctx context.Context) error {
		halts, err := haltstore.Store{}.InForce(ctx, "", time.Now())
		require.NoError(t, err)
		require.Len(t, halts, 1)
		assert.Equal(t, []any{"stopped", halt.Drawdown}, []any{halts[0].BookName, halts[0].Limit})

		stored, err := haltstore.Store{}.Load(ctx, op.Book{ID: "book_stopped"}, time.Now(), false)
		require.NoError(t, err)
		assert.Equal(t, []string{"12000", "-900"}, []string{stored.Watermarks.Peak.String(), stored.Watermarks.Learnt.Profit.String()})
		return nil
	}))
}
