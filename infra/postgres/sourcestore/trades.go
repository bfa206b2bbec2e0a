package sourcestore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
)

var tradesByID = "SELECT " + ledgerstore.TradeColumns.NamesForPgx() + ` FROM unnest((SELECT $2::text[])) wanted (trade_id),
	LATERAL (SELECT * FROM trades WHERE ` + postgres.InBook + ` AND id = wanted.trade_id::id OFFSET 0) t`

// Trades returns the trades that exist, in the order of the ids.
func (Store) Trades(ctx context.Context, bookID string, ids []string) (trades []ledger.Trade, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	trades = make([]ledger.Trade, 0, len(ids))
	postgres.Later(ctx, tradesByID, bookID, ids).Query(func(rows pgx.Rows) error {
		var trade ledger.Trade
		for targets := ledgerstore.TradeColumns.Targets(&trade); rows.Next(); trade = (ledger.Trade{}) {
			if err := rows.Scan(targets...); err != nil {
				return &ledger.UnreadableTradeError{ID: trade.ID, Cause: err}
			}
			trades = append(trades, trade)
		}
		return rows.Err()
	})
	err = postgres.SendNow(ctx)
	return trades, err
}

// AddTrades stores new trades as one change, and sets their ChangeID.
func (Store) AddTrades(ctx context.Context, bookID string, trades []ledger.Trade) error {
	return putTrades(ctx, bookID, trades, "")
}

// LogTrades appends the change that wrote the trades to the book's log.
func (Store) LogTrades(ctx context.Context, bookID string, trades []ledger.Trade) {
	if len(trades) > 0 {
		ledgerstore.LogChange(ctx, bookID, trades[0].ChangeID)
	}
}

// UpdateTrades overwrites trades as the book's next change.
func (s Store) UpdateTrades(ctx context.Context, bookID string, trades []ledger.Trade) error {
	// An upsert always uses the primary key, while an update with a join could get a slow plan.
	err := putTrades(ctx, bookID, trades, "ON CONFLICT (book_id, id) DO UPDATE SET "+postgres.SetExcluded(ledgerstore.TradeColumns.Names()))
	if err == nil {
		s.LogTrades(ctx, bookID, trades)
	}
	return err
}

func putTrades(ctx context.Context, bookID string, trades []ledger.Trade, onConflict string) error {
	changeID := ledgerstore.NewChangeID()
	for i := range trades {
		trades[i].ChangeID = changeID
	}
	return postgres.InsertSoon(ctx, "trades", bookID, ledgerstore.TradeColumns, trades, onConflict)
}

// recordLocation says where a trade's record is.
type recordLocation struct {
	page, line int32
	tradeID    string
}

// AddPages stores pages of records, and where each trade's is.
func (Store) AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page) error {
	err := postgres.InsertSoon(ctx, "batch_pages", bookID, postgres.Columns[audit.Page]{
		postgres.Computed("batch_id", "text", func(*audit.Page) string { return batchID }),
		postgres.Computed("page", "integer", func(p *audit.Page) int32 { return int32(p.Number) }),
		postgres.Computed("root", "text", func(p *audit.Page) string { return p.Root }),
		postgres.Computed("records", "bytea", func(p *audit.Page) []byte { return p.Content }),
	}, pages, "")
	if err != nil {
		return err
	}
	locations := make([]recordLocation, 0, len(pages)*audit.PageSize)
	for _, page := range pages {
		for line, id := range page.TradeIDs {
			locations = append(locations, recordLocation{page: int32(page.Number), line: int32(line), tradeID: id})
		}
	}
	return postgres.InsertSoon(ctx, "batched_trades", bookID, postgres.Columns[recordLocation]{
		postgres.Computed("batch_id", "text", func(*recordLocation) string { return batchID }),
		postgres.Computed("page", "integer", func(f *recordLocation) int32 { return f.page }),
		postgres.Computed("line", "integer", func(f *recordLocation) int32 { return f.line }),
		postgres.Computed("trade_id", "text", func(f *recordLocation) string { return f.tradeID }),
	}, locations, "")
}

// Analyze brings the planner's statistics up to date, unless something else is doing so.
func (Store) Analyze(ctx context.Context) error {
	return postgres.Tx(ctx).Exec("SELECT measure_books()").Error
}
