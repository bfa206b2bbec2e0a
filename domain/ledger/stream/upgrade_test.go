package stream_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// Before there was a log, each trade had a revision, and an import made those jump by 2^32.
func TestABookFromBeforeTheLogIsReadWholeAndThenFollowed(t *testing.T) {
	database, store := pgtest.NewDatabase(t), ledgerstore.Store{}
	before, err := postgres.KnownSchema()
	require.NoError(t, err)
	before.Version = 19
	require.NoError(t, database.MigrateTo(t.Context(), before))
	database.Exec(t, `
		INSERT INTO teams (id, slug, demo, created_at) VALUES ('team', 'team', false, now());
		INSERT INTO books VALUES ('book', 'team', 'main', 'USD', 10000, 'UTC', 0.2, now());
		INSERT INTO trades (team_id, book_id, id, revision, symbol, direction, strategy, provenance, entry_price, exit_price, pnl,
			confidence, market_context, regime, reflection, tags, recorded_at, corrected, voided, fingerprint)
		SELECT 'team', 'book', id, revision, 'ES', 'long', 'Fade', 'live', 1, 2, 1, 0.5, '', '', '', '["news"]', now(), false, false, ''
		FROM (VALUES ('a', 1), ('b', 4294967298)) old (id, revision)`)
	require.NoError(t, database.Migrate(t.Context()))

	require.NoError(t, database.Transact(t.Context(), op.Access{TeamID: "team"}, func(ctx context.Context) (err error) {
		var cursor stream.Cursor
		next := func() (read []string) {
			cursor, err = store.Changes(ctx, stream.Query{BookID: "book", After: cursor, Fields: stream.Texts}, func(trade ledger.Trade) bool {
				read = append(append(read, trade.ID), trade.Tags...)
				return true
			})
			require.NoError(t, err)
			return read
		}
		assert.Equal(t, []string{"a", "news", "b", "news"}, next())
		assert.Empty(t, next())

		later := ledger.Trade{ID: "c", RecordedAt: time.Now(), Fingerprint: []byte{0}, Facts: ledger.Facts{Direction: ledger.Long, Provenance: ledger.Live}}
		_, err = store.InsertTrade(ctx, op.Book{ID: "book"}, later, ledger.Cited{})
		require.NoError(t, err)
		assert.Equal(t, []string{"c"}, next())
		assert.EqualValues(t, 2, cursor.Revision)
		return nil
	}))
}
