package postgres

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	tradeColumns = "id, symbol, direction, strategy, provenance, entry_price, exit_price, pnl, lot_size, fees, max_adverse_excursion, " +
		"pnl_r, atr_d1, confidence, market_context, regime, reflection, tags, stated_at, entry_at, exit_at, recorded_at, corrected, voided, fingerprint"
	revisedTrade = tradeColumns + ", revision"
	nextRevision = "(SELECT coalesce(max(revision), 0) + 1 FROM trades WHERE book_id = ?)"
)

func tradeValues(t memory.Trade) []any {
	return []any{
		t.ID, t.Symbol, t.Direction, t.Strategy, t.Provenance, t.EntryPrice, t.ExitPrice, t.PnL, t.LotSize, t.Fees, t.MaxAdverseExcursion,
		t.PnLR, t.ATRD1, t.Confidence, t.MarketContext, t.Regime, t.Reflection, tagsJSON(t.Tags),
		t.Timestamp, t.EntryAt, t.ExitAt, t.RecordedAt, t.Corrected, t.Voided, t.Fingerprint,
	}
}

func scanTrade(rows *sql.Rows) (t memory.Trade, err error) {
	var tags []byte
	err = rows.Scan(
		&t.ID, &t.Symbol, &t.Direction, &t.Strategy, &t.Provenance, &t.EntryPrice, &t.ExitPrice, &t.PnL, &t.LotSize, &t.Fees, &t.MaxAdverseExcursion,
		&t.PnLR, &t.ATRD1, &t.Confidence, &t.MarketContext, &t.Regime, &t.Reflection, &tags,
		&t.Timestamp, &t.EntryAt, &t.ExitAt, &t.RecordedAt, &t.Corrected, &t.Voided, &t.Fingerprint, &t.Revision)
	if err == nil {
		err = json.Unmarshal(tags, &t.Tags)
	}
	if err != nil && t.ID != "" {
		err = &memory.UnreadableTradeError{ID: t.ID, Cause: err}
	}
	return t, err
}

// InsertTrade stores a trade under the book's next revision, unless its id is taken.
func (Memory) InsertTrade(ctx context.Context, bookID string, trade memory.Trade) (bool, error) {
	result := tx(ctx).Exec("INSERT INTO trades ("+revisedTrade+", book_id) VALUES ("+marks(tradeColumns)+", "+nextRevision+", ?) ON CONFLICT (book_id, id) DO NOTHING",
		append(tradeValues(trade), bookID, bookID)...)
	return result.RowsAffected == 1, result.Error
}

// UpdateTrade overwrites a trade under the book's next revision.
func (Memory) UpdateTrade(ctx context.Context, bookID string, trade memory.Trade) error {
	return tx(ctx).Exec("UPDATE trades SET ("+revisedTrade+") = ("+marks(tradeColumns)+", "+nextRevision+") WHERE book_id = ? AND id = ?",
		append(tradeValues(trade), bookID, bookID, trade.ID)...).Error
}

// TradesByID returns the trades that exist.
func (Memory) TradesByID(ctx context.Context, bookID string, ids ...string) ([]memory.Trade, error) {
	return allRows(ofBook(ctx, "trades", revisedTrade, bookID).Where("id IN ?", ids), scanTrade)
}

// PageTrades returns a page of matches, the latest first.
func (Memory) PageTrades(ctx context.Context, bookID string, filter memory.TradeFilter, before *memory.Position, limit int) ([]memory.Trade, error) {
	query := matching(ofBook(ctx, "trades", revisedTrade, bookID), filter)
	if before != nil {
		query = query.Where("(closed_at, id) < (?, ?)", before.At, before.ID)
	}
	return allRows(query.Order("closed_at DESC, id DESC").Limit(limit), scanTrade)
}

// SumTrades counts the matches and sums the P&L of one provenance.
func (Memory) SumTrades(ctx context.Context, bookID string, filter memory.TradeFilter, of memory.Provenance) (count int, net decimal.Decimal, err error) {
	query := tx(ctx).Table("trades").Select("count(*), coalesce(sum(pnl) FILTER (WHERE provenance = ? AND NOT voided), 0)", of).Where("book_id = ?", bookID)
	err = matching(query, filter).Row().Scan(&count, &net)
	return count, net, err
}

// EachTrade streams the matches in the order of their revisions.
func (Memory) EachTrade(ctx context.Context, bookID string, filter memory.TradeFilter, visit func(memory.Trade)) error {
	return eachRow(matching(ofBook(ctx, "trades", revisedTrade, bookID), filter).Order("revision"), scanTrade, visit)
}

func matching(query *gorm.DB, f memory.TradeFilter) *gorm.DB {
	query = inCell(query, f.Cell)
	when := func(applies bool, condition string, args ...any) {
		if applies {
			query = query.Where(condition, args...)
		}
	}
	when(f.Direction != "", "direction = ?", f.Direction)
	when(f.Regime != "", "regime = ?", f.Regime)
	when(f.Outcome == memory.Win, "pnl > 0")
	when(f.Outcome == memory.Loss, "pnl < 0")
	when(f.Outcome == memory.Flat, "pnl = 0")
	when(f.Tag != "", "jsonb_exists(tags, ?)", f.Tag)
	when(f.Text != "", `strpos(lower(concat_ws(chr(10), id, market_context, reflection) COLLATE "default"), lower(?)) > 0`, f.Text)
	when(f.Start != nil, "closed_at >= ?", f.Start)
	when(f.End != nil, "closed_at < ?", f.End)
	when(f.Voided != memory.IncludeVoided, "voided = ?", f.Voided == memory.OnlyVoided)
	when(f.AfterRevision > 0, "revision > ?", f.AfterRevision)
	return query
}
