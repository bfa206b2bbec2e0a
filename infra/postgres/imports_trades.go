package postgres

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
)

// revisionHeadroom is more writes than a book could take during an import. They count up from the last committed
// revision, so they stay below the import's, which commits after them: revisions still rise in the order of commits.
const revisionHeadroom = 1 << 32

var bulkTradeColumns = []column[memory.Trade]{
	columnOf("id", "text", func(t *memory.Trade) string { return t.ID }),
	columnOf("revision", "bigint", func(t *memory.Trade) int64 { return t.Revision }),
	columnOf("symbol", "text", func(t *memory.Trade) string { return t.Symbol }),
	columnOf("direction", "text", func(t *memory.Trade) string { return string(t.Direction) }),
	columnOf("strategy", "text", func(t *memory.Trade) string { return t.Strategy }),
	columnOf("provenance", "text", func(t *memory.Trade) string { return string(t.Provenance) }),
	amountColumn("entry_price", func(t *memory.Trade) *decimal.Decimal { return &t.EntryPrice }),
	amountColumn("exit_price", func(t *memory.Trade) *decimal.Decimal { return &t.ExitPrice }),
	amountColumn("pnl", func(t *memory.Trade) *decimal.Decimal { return &t.PnL }),
	amountColumn("lot_size", func(t *memory.Trade) *decimal.Decimal { return t.LotSize }),
	amountColumn("fees", func(t *memory.Trade) *decimal.Decimal { return t.Fees }),
	amountColumn("max_adverse_excursion", func(t *memory.Trade) *decimal.Decimal { return t.MaxAdverseExcursion }),
	columnOf("pnl_r", "float8", func(t *memory.Trade) *float64 { return t.PnLR }),
	columnOf("atr_d1", "float8", func(t *memory.Trade) *float64 { return t.ATRD1 }),
	columnOf("confidence", "float8", func(t *memory.Trade) float64 { return t.Confidence }),
	columnOf("market_context", "text", func(t *memory.Trade) string { return t.MarketContext }),
	columnOf("regime", "text", func(t *memory.Trade) string { return t.Regime }),
	columnOf("reflection", "text", func(t *memory.Trade) string { return t.Reflection }),
	columnOf("tags", "text[]::jsonb", func(t *memory.Trade) string { return tagsJSON(t.Tags) }),
	columnOf("stated_at", "timestamptz", func(t *memory.Trade) *time.Time { return t.Timestamp }),
	columnOf("entry_at", "timestamptz", func(t *memory.Trade) *time.Time { return t.EntryAt }),
	columnOf("exit_at", "timestamptz", func(t *memory.Trade) *time.Time { return t.ExitAt }),
	columnOf("recorded_at", "timestamptz", func(t *memory.Trade) time.Time { return t.RecordedAt }),
	columnOf("corrected", "boolean", func(t *memory.Trade) bool { return t.Corrected }),
	columnOf("voided", "boolean", func(t *memory.Trade) bool { return t.Voided }),
	columnOf("fingerprint", "bytea", func(t *memory.Trade) []byte { return t.Fingerprint }),
}

func tagsJSON(tags []string) string {
	if len(tags) == 0 {
		return "[]"
	}
	document, _ := json.Marshal(tags) // strings always encode
	return string(document)
}

// AddTrades stores new trades, and sets their revisions.
func (Imports) AddTrades(ctx context.Context, bookID string, trades []memory.Trade) error {
	return putTrades(ctx, bookID, trades, revisionHeadroom, "")
}

// UpdateTrades overwrites trades, and sets their revisions.
func (Imports) UpdateTrades(ctx context.Context, bookID string, trades []memory.Trade) error {
	// Unlike an update with a join, an upsert leaves the planner nothing to get wrong.
	return putTrades(ctx, bookID, trades, 0, "ON CONFLICT (book_id, id) DO UPDATE SET "+setExcluded(revisedTrade))
}

func putTrades(ctx context.Context, bookID string, trades []memory.Trade, headroom int64, onConflict string) error {
	var next int64
	if err := tx(ctx).Raw("SELECT "+nextRevision, bookID).Row().Scan(&next); err != nil {
		return err
	}
	for i := range trades {
		trades[i].Revision = next + headroom + int64(i)
	}
	return insertAll(ctx, "trades", bookID, bulkTradeColumns, trades, onConflict)
}

// filing says where a trade's record is.
type filing struct {
	page, line int32
	tradeID    string
	key        *string
}

// AddPages stores pages of records, and where each trade's is.
func (Imports) AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page, keys []string) error {
	err := insertAll(ctx, "batch_pages", bookID, []column[audit.Page]{
		columnOf("batch_id", "text", func(*audit.Page) string { return batchID }),
		columnOf("page", "integer", func(p *audit.Page) int32 { return int32(p.Number) }),
		columnOf("root", "text", func(p *audit.Page) string { return p.Root }),
		columnOf("records", "bytea", func(p *audit.Page) []byte { return p.Content }),
	}, pages, "")
	if err != nil {
		return err
	}
	filings := make([]filing, 0, len(pages)*audit.PageSize)
	for _, page := range pages {
		for line, id := range page.TradeIDs {
			filed := filing{page: int32(page.Number), line: int32(line), tradeID: id}
			if keys != nil {
				filed.key = &keys[len(filings)]
			}
			filings = append(filings, filed)
		}
	}
	return insertAll(ctx, "batched_trades", bookID, []column[filing]{
		columnOf("batch_id", "text", func(*filing) string { return batchID }),
		columnOf("page", "integer", func(f *filing) int32 { return f.page }),
		columnOf("line", "integer", func(f *filing) int32 { return f.line }),
		columnOf("trade_id", "text", func(f *filing) string { return f.tradeID }),
		columnOf("key", "text", func(f *filing) *string { return f.key }),
	}, filings, "")
}

// NoteGrowth brings the planner's statistics up to date, unless something else is doing so.
func (Imports) NoteGrowth(ctx context.Context) error {
	return tx(ctx).Exec("SELECT measure_books()").Error
}

// HeldTrades returns the trades that hold the keys, or all that hold any if the keys are many.
func (Imports) HeldTrades(ctx context.Context, bookID string, keys []string) (intake.Held, error) {
	return held(amongFew(ofBook(ctx, "batched_trades", "key, trade_id", bookID).Where("key IS NOT NULL"), "key", keys))
}

// ReleaseKeys frees some keys.
func (Imports) ReleaseKeys(ctx context.Context, bookID string, keys []string) (tradeIDs []string, err error) {
	for some := range slices.Chunk(keys, fewValues) {
		freed, err := release(ctx, "book_id = ? AND key IN ?", bookID, some)
		if err != nil {
			return nil, err
		}
		tradeIDs = append(tradeIDs, freed...)
	}
	return tradeIDs, nil
}

// ReleaseKeysOf frees an import's keys.
func (Imports) ReleaseKeysOf(ctx context.Context, importID string) ([]string, error) {
	return release(ctx, "batch_id = ?", importID)
}

func release(ctx context.Context, condition string, args ...any) ([]string, error) {
	query := tx(ctx).Raw("UPDATE batched_trades SET key = NULL WHERE key IS NOT NULL AND "+condition+" RETURNING trade_id", args...)
	return allRows(query, scanID)
}
