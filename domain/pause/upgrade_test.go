package pause_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/deskstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pausestore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore/positiontest"
)

// releasedAccount is as the first release stored it. It flipped AAPL and added to the short, held bitcoin both
// ways under two spellings, and bought BTCFDUSD at a price that had nothing to do with bitcoin's.
const releasedAccount = `
	INSERT INTO teams (id, slug, demo, created_at) VALUES ('team', 'team', false, now());
	INSERT INTO books VALUES ('book', 'team', 'main', 'USD', 10000, 'UTC', 0.2, now());
	INSERT INTO paper_fills SELECT 'team', 'book', n, 'fill_' || n, 'intent_' || n, symbol, side, quantity, price, 'USD', realized, to_date,
		'[]', 'person', 'member', trade, '2026-03-10T14:05Z' FROM (VALUES
		(1, 'AAPL', 'buy', 2, 198, NULL, 0, ''), (2, 'AAPL', 'sell', 3, 201, 6, 6, 'trade'), (3, 'AAPL', 'sell', 2, 200, NULL, 6, ''),
		(4, 'BTC/USD', 'buy', 0.03, 60000, NULL, 6, ''), (5, 'BTCUSD', 'sell', 0.01, 60100, NULL, 6, ''), (6, 'BTCFDUSD', 'buy', 3, 200, NULL, 6, '')
	) old (n, symbol, side, quantity, price, realized, to_date, trade);
	INSERT INTO paper_positions SELECT 'team', 'book', symbol, quantity, cost, stop, quantity, abs(cost), 0, NULL, intent, '', '', '2026-03-10T14:05Z' FROM (VALUES
		('AAPL', -3, -601, 250, 'intent_2'), ('BTC/USD', 0.03, 1800, NULL, 'intent_4'), ('BTCUSD', -0.01, -601, NULL, 'intent_5'), ('BTCFDUSD', 3, 600, NULL, 'intent_6')
	) old (symbol, quantity, cost, stop, intent)`

func TestTheFirstReleasesPositionsBecomeLotsOfTheSameValue(t *testing.T) {
	t.Parallel()
	database, book := pgtest.NewDatabase(t), op.Book{ID: "book", Currency: "USD", Zone: time.UTC}
	released, err := postgres.KnownSchema()
	require.NoError(t, err)
	released.Version = 14
	require.NoError(t, database.MigrateTo(t.Context(), released))
	database.Exec(t, releasedAccount)
	require.NoError(t, database.Migrate(t.Context()))
	outdated, err := database.OutdatedBooks(t.Context())
	require.NoError(t, err)
	require.Len(t, outdated, 1)

	service := &pause.Service{Store: pausestore.Store{}, Positions: positiontest.NewService(ledger.NewService(ledgerstore.Store{}, auditstore.Chain{}))}
	for range 2 {
		require.NoError(t, database.Transact(t.Context(), op.Access{TeamID: "team"}, func(ctx context.Context) error {
			require.NoError(t, service.AdoptPositions(ctx, book, start))
			open, err := service.Positions.Open(ctx, book, ledger.Mock, "")()
			require.NoError(t, err)
			held := map[string]string{}
			for _, p := range open {
				held[p.Symbol] = fmt.Sprint(p.Quantity(), " for ", p.Cost.Round(16), " by ", p.Tag, ", stop ", p.Stop)
			}
			assert.Equal(t, map[string]string{
				"AAPL": "-3 for 601 by intent_2, stop 250", "BTCUSD": "0.02 for 1200 by intent_4, stop <nil>",
				"BTCFDUSD": decimal.NewFromInt(600).DivRound(paper.Price("BTC", start), 8).String() + " for 600 by intent_6, stop <nil>",
			}, held)

			latest, err := service.Store.Fills(ctx, book.ID, nil, 1)
			require.NoError(t, err)
			assert.Equal(t, "1192", latest[0].SpentToDate.String(), "the positions' cost, less the 6 that was realised")
			intents, err := deskstore.Store{}.IntentsOfTrade(ctx, book.ID, "trade", 10)
			assert.Equal(t, []string{"intent_1", "intent_2"}, intents)
			return err
		}))
	}
}
