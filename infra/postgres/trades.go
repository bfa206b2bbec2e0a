package postgres

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	tradeColumns = "id, symbol, direction, strategy, provenance, entry_price, exit_price, pnl, lot_size, fees, max_adverse_excursion, " +
		"pnl_r, atr_d1, confidence, market_context, regime, reflection, tags, stated_at, entry_at, exit_at, recorded_at, corrected, voided, fingerprint"
	revisedTrade = tradeColumns + ", revision"
	// For max(), a plan that was made while the book was small might read all of it.
	nextRevision = "coalesce((SELECT revision FROM trades WHERE book_id = ? ORDER BY revision DESC LIMIT 1), 0) + 1"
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

var insertTrade = numbered("INSERT INTO trades (" + revisedTrade + ", book_id) VALUES (" + marks(tradeColumns) + ", " + nextRevision + ", ?) " +
	"ON CONFLICT (book_id, id) DO NOTHING")

// InsertTrade stores a trade under the book's next revision, unless its id is taken, and reads what came before it in the same round trip.
func (Memory) InsertTrade(ctx context.Context, bookID string, trade memory.Trade, cited memory.Cited) (*memory.Precedent, error) {
	var inserted bool
	later(ctx, insertTrade, append(tradeValues(trade), bookID, bookID)...).Exec(func(done pgconn.CommandTag) error {
		inserted = done.RowsAffected() == 1
		return nil
	})
	var before memory.Precedent
	if cited.DecisionID == "" {
		findLater(ctx, &before.Decision, scanDecision, lastDecision, bookID, cited.TokenID, trade.Symbol)
	} else {
		findLater(ctx, &before.Decision, scanDecision, decisionByID, bookID, cited.DecisionID)
	}
	findLater(ctx, &before.Tally, scanTally, "SELECT "+tallyColumns+oneTally, bookID, trade.Provenance, trade.Strategy, trade.Symbol)
	findLater(ctx, &before.State, scanState, stateOfBook, bookID)
	if err := sendNow(ctx); err != nil || !inserted {
		return nil, err
	}
	return &before, nil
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
