package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// The first release counted a loser that was closed in four pieces, under two spellings, as four losses in two tallies.
func TestFiguresThatCountedPiecesAreRebuiltAtTheFirstStart(t *testing.T) {
	database := pgtest.NewDatabase(t)
	released, err := postgres.KnownSchema()
	require.NoError(t, err)
	released.Version = 14
	require.NoError(t, database.MigrateTo(t.Context(), released))
	database.Exec(t, `
		INSERT INTO teams (id, slug, demo, created_at) VALUES ('team', 'team', false, now());
		INSERT INTO books VALUES ('book', 'team', 'main', 'USD', 10000, 'UTC', 0.2, now());
		INSERT INTO trades (team_id, book_id, id, revision, symbol, direction, strategy, provenance, entry_price, exit_price, pnl, pnl_r,
			confidence, market_context, regime, reflection, tags, entry_at, exit_at, recorded_at, corrected, voided, fingerprint)
		SELECT 'team', 'book', 't' || n, n, (ARRAY['BTC/USDT', 'BTCUSDT'])[1 + n % 2], 'long', 'Fade', 'live', 2, 1, -10, -1,
			0.5, '', '', '', '[]', '2026-03-01T09:00Z', timestamptz '2026-03-01T09:00Z' + n * interval '1 minute', now(), false, false, ''
		FROM generate_series(1, 4) n;
		INSERT INTO book_states VALUES ('team', 'book', '2026-03-01T09:04Z', 't4', 4, 4, 9960, 10000, 0.12005, 0, 4, 0, 4, 0, 600);
		INSERT INTO tallies SELECT 'team', 'book', 'live', 'Fade', symbol, 2, 0, 2, 0, 20, 't1', -10, 't1', -10, 0, 2, 0, 300, 0, 2000000, 0, 0, 0, 20, ''
		FROM unnest(ARRAY['BTC/USDT', 'BTCUSDT']) symbol;
		INSERT INTO events VALUES ('team', 1, 'trade.recorded', 'book', 't1', now(),
			convert_to('{"actor":{"client":"\"token_id\":\"no\"","kind":"agent","member_id":"m","token_id":"token_1"}}', 'UTF8'), '', '', '')`)
	require.NoError(t, database.Migrate(t.Context()))
	apptest.NewWith(t, apptest.Options{DB: database.DB})

	assert.Equal(t, []string{"9960 4 1 0.35 240"},
		database.Column(t, `SELECT concat_ws(' ', equity, trades, consecutive_losses, round(confidence::numeric, 2), loser_seconds::int) FROM book_states`))
	assert.Equal(t, []string{"BTCUSDT 4 1 40 1000000"}, database.Column(t, `SELECT concat_ws(' ', symbol, trades, positions, gross_loss, evidence_against) FROM tallies`))
	assert.Equal(t, []string{"token_1", "", "", ""}, database.Column(t, `SELECT token_id FROM trades ORDER BY id`))
	outdated, err := database.OutdatedBooks(t.Context())
	require.NoError(t, err)
	assert.Empty(t, outdated)
}

// The first release stored a year's file without the quarter that it already had.
func TestAFileThatContainedAnOlderOneSupportsItsRows(t *testing.T) {
	database := pgtest.NewDatabase(t)
	released, err := postgres.KnownSchema()
	require.NoError(t, err)
	released.Version = 14
	require.NoError(t, database.MigrateTo(t.Context(), released))
	database.Exec(t, `
		INSERT INTO teams (id, slug, demo, created_at) VALUES ('team', 'team', false, now());
		INSERT INTO books VALUES ('book', 'team', 'main', 'USD', 10000, 'UTC', 0.2, now());
		INSERT INTO imports SELECT id, 'team', 'book', now(), 'm', '', id, 'csv', 'live', 2, duplicates, 0, 0, 2, false, duplicates > 0, NULL, ''
		FROM (VALUES ('1 quarter', 0), ('2 year', 2), ('3 in part', 1)) i (id, duplicates);
		INSERT INTO events SELECT 'team', row_number() OVER (), 'trades.imported', 'book', id, now(), convert_to('{"actor":{"kind":"person"}}', 'UTF8'), '', '', '' FROM imports;
		INSERT INTO trades (team_id, book_id, id, revision, symbol, direction, strategy, provenance, entry_price, exit_price, pnl,
			confidence, market_context, regime, reflection, tags, exit_at, recorded_at, corrected, voided, fingerprint)
		SELECT 'team', 'book', 't' || n, n, 'ABC', 'long', 'imported', 'live', 1, 2, 1, 0.5, '', '', '', '[]', timestamptz '2026-01-01Z' + n * interval '1 month', now(), false, false, ''
		FROM generate_series(1, 6) n;
		INSERT INTO batched_trades SELECT 'team', 'book', (ARRAY['1 quarter', '2 year', '3 in part'])[(n + 1) / 2], 0, n, 't' || n, 'live:' || n FROM generate_series(1, 6) n`)
	require.NoError(t, database.Migrate(t.Context()))

	assert.Equal(t, []string{"1 quarter: t1 t2 f", "2 year: t1 t2 t3 t4 f", "3 in part: t5 t6 t"}, database.Column(t, `
		SELECT concat(source, ': ', string_agg(trade_id, ' ' ORDER BY trade_id), ' ', overlapping)
		FROM trade_reports JOIN imports ON imports.id = source GROUP BY source, overlapping ORDER BY source`))
}
