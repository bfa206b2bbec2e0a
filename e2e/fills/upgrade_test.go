package fills

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/files/statement"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// The book is put back as the migrations leave one: fills with no instrument, no lots, and trades under their first keys.
// Package release tests the migrations themselves, on a real backup.
func TestUpgradedFillsBecomeLotsAndKeepTheirTrades(t *testing.T) {
	database := pgtest.NewDatabase(t)
	require.NoError(t, database.Migrate(t.Context()))
	d := newDesk(t, apptest.NewWith(t, apptest.Options{DB: database.DB}))
	file := headings + row(90_000, "buy", "10", "100", "1") + row(90_060, "buy", "10", "110", "0") + row(90_120, "sell", "15", "120", "0")
	d.importFile(file)
	before := d.trades()[0]

	d.inBook(func(ctx context.Context, book op.Book) error {
		options, err := imports.Answers{}.For(book)
		require.NoError(t, err)
		read, err := statement.Reader{}.Read(ctx, []byte(file), options)
		require.NoError(t, err)
		database.Exec(t, `UPDATE trade_reports SET key = '`+string(ledger.Live)+":"+read.Settle().Trades[0].Key+`';
			UPDATE fills SET instrument = '', starts = false; DELETE FROM lots; DELETE FROM positions; DELETE FROM position_totals`)
		return nil
	})
	events := database.Column(t, `SELECT count(*) FROM events`)
	d.App = apptest.NewWith(t, apptest.Options{DB: database.DB})
	assert.Equal(t, []string{"long 5 AAPL at 110"}, d.held())
	assert.Equal(t, []ledger.Trade{before}, d.trades())

	again := d.importFile(file)
	assert.Equal(t, []int{0, 0, 1}, []int{again.New, again.NewFills, again.Duplicates})
	assert.Equal(t, events, database.Column(t, `SELECT count(*) FROM events`))

	d.rest(http.MethodPost, "imports", headings+row(0, "buy", "15", "90", "0"))
	require.Len(t, d.trades(), 1)
	assert.Equal(t, before.ID+" 450", d.trades()[0].ID+" "+d.trades()[0].PnL.String(), "an earlier file revises the trade, and does not double it")
}
