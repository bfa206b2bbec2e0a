package ledgerstore

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

var (
	tradeNames  = TradeColumns.Names()
	insertTrade = postgres.Numbered("INSERT INTO trades (" + tradeNames + ", book_id) VALUES (" + postgres.Marks(tradeNames) + ", ?) ON CONFLICT (book_id, id) DO NOTHING")
	updateTrade = postgres.Numbered("UPDATE trades SET (" + tradeNames + ") = (" + postgres.Marks(tradeNames) + ") WHERE book_id = ? AND id = ?")
	// Given a list of ids, the planner may read the whole of a book that is newer than its statistics.
	tradesByID = "SELECT " + tradeNames + ` FROM (SELECT DISTINCT unnest((SELECT ?::text[])) AS trade_id) wanted,
		LATERAL (SELECT * FROM trades WHERE book_id = (SELECT ?::text) AND id = wanted.trade_id::id OFFSET 0) found ORDER BY id`
)

// ScanTrade reads a row of [TradeColumns].
func ScanTrade(rows *sql.Rows) (ledger.Trade, error) {
	t, err := TradeColumns.Scan(rows)
	if err != nil && t.ID != "" {
		err = &ledger.UnreadableTradeError{ID: t.ID, Cause: err}
	}
	return t, err
}

// InsertTrade stores a trade as the book's next change, unless its id is taken, and reads what came before it in the same round trip.
func (Store) InsertTrade(ctx context.Context, book op.Book, trade ledger.Trade, cited ledger.Cited) (*ledger.Precedent, error) {
	bookID, cell := book.ID, trade.Cell(book)
	var inserted bool
	trade.ChangeID = NewChangeID()
	postgres.Later(ctx, insertTrade, append(TradeColumns.Values(&trade), bookID)...).Exec(func(done pgconn.CommandTag) error {
		inserted = done.RowsAffected() == 1
		return nil
	})
	var before ledger.Precedent
	if cited.DecisionID != "" {
		postgres.FindLater(ctx, &before.Decision, scanDecision, decisionByID, bookID, cited.DecisionID)
	} else if cited.TokenID != "" {
		postgres.FindLater(ctx, &before.Decision, scanDecision, lastDecision, bookID, cited.TokenID, instrument.Of(trade.Symbol).Name)
	}
	postgres.FindLater(ctx, &before.Tally, scanTally, "SELECT "+tallyColumns+oneTally, bookID, cell.Provenance, cell.Strategy, cell.Symbol)
	findAnotherPiece(ctx, bookID, trade, &before.Parted)
	postgres.FindLater(ctx, &before.State, scanState, stateOfBook, bookID)
	if err := postgres.SendNow(ctx); err != nil || !inserted {
		return nil, err
	}
	LogChange(ctx, bookID, trade.ChangeID)
	return &before, nil
}

// UpdateTrade overwrites a trade as the book's next change.
func (Store) UpdateTrade(ctx context.Context, bookID string, trade ledger.Trade) error {
	trade.ChangeID = NewChangeID()
	postgres.Later(ctx, updateTrade, append(TradeColumns.Values(&trade), bookID, trade.ID)...)
	LogChange(ctx, bookID, trade.ChangeID)
	return nil
}

// TradesByID returns the trades that exist.
func (Store) TradesByID(ctx context.Context, bookID string, ids ...string) ([]ledger.Trade, error) {
	// GORM would spread a plain slice into as many parameters.
	list := &struct{ pgtype.FlatArray[string] }{ids}
	return postgres.AllRows(postgres.Tx(ctx).Raw(tradesByID, list, bookID), ScanTrade)
}

// PageTrades returns a page of matches, the latest first.
func (Store) PageTrades(ctx context.Context, bookID string, filter ledger.TradeFilter, before *ledger.Place, limit int) ([]ledger.Trade, error) {
	query := matching(ctx, bookID, tradeNames, filter)
	if before != nil {
		query = query.Where("(closed_at, id) < (?, ?)", before.At, before.ID)
	}
	return postgres.AllRows(query.Order("closed_at DESC, id DESC").Limit(limit), ScanTrade)
}

// SumTrades counts the matches and sums the P&L of one provenance.
func (Store) SumTrades(ctx context.Context, bookID string, filter ledger.TradeFilter, of ledger.Provenance) (count int, net decimal.Decimal, err error) {
	query := matching(ctx, bookID, "id", filter).Select("count(*), coalesce(sum(pnl) FILTER (WHERE provenance = ? AND NOT voided AND NOT withheld), 0)", of)
	if query.Error != nil {
		return 0, net, query.Error
	}
	err = query.Row().Scan(&count, &net)
	return count, net, err
}

// EachTrade streams the matches by closing time and then id.
func (Store) EachTrade(ctx context.Context, bookID string, filter ledger.TradeFilter, visit func(ledger.Trade)) error {
	return postgres.EachRow(matching(ctx, bookID, tradeNames, filter).Order("closed_at, id"), ScanTrade, visit)
}

// The conditions of a search ignore letter case. A word marked with # may also be text, as in a broker's id of #1234.
const (
	tagsOfTrade = "FROM jsonb_array_elements_text(tags) tag"
	hasTag      = "EXISTS (SELECT " + tagsOfTrade + " WHERE lower(?) IN (lower(tag), lower(split_part(tag, ' ', 1))))"
	hasText     = "strpos(lower(concat_ws(chr(10), CASE WHEN ? OR NOT starts_with(id, '" + ledger.MadeIDPrefix + "') THEN id END, " +
		"symbol, strategy, regime, market_context, reflection, (SELECT string_agg(tag, chr(10)) " + tagsOfTrade + `)) COLLATE "default"), lower(?)) > 0`
)

// judged is a column of the conduct of the query's trade, or null.
func judged(column string) string {
	return "(SELECT (SELECT " + column + " " + postgres.ConductOfTrade + ") FROM (SELECT book_id, id, position_id, token_id) t)"
}

func matching(ctx context.Context, bookID, columns string, f ledger.TradeFilter) *gorm.DB {
	query := inCell(postgres.OfInstrument(ctx, "trades", columns, bookID, f.Symbol), ledger.Cell{Provenance: f.Provenance, Strategy: f.Strategy})
	when := func(applies bool, condition string, args ...any) {
		if applies {
			query = query.Where(condition, args...)
		}
	}
	when(f.Direction != "", "direction = ?", f.Direction)
	when(f.Regime != "", "regime = ?", f.Regime)
	when(f.Outcome == ledger.Win, "pnl > 0")
	when(f.Outcome == ledger.Loss, "pnl < 0")
	when(f.Outcome == ledger.Flat, "pnl = 0")
	when(f.Tag != "", "jsonb_exists(tags, ?)", f.Tag)
	for word := range strings.FieldsSeq(f.Text) {
		inAnyID := len(word) >= ledger.ShortestIDWord
		if tag, marked := strings.CutPrefix(word, "#"); marked {
			query = query.Where("("+hasTag+" OR "+hasText+")", tag, inAnyID, word)
		} else {
			query = query.Where(hasText, inAnyID, word)
		}
	}
	when(f.Start != nil, "closed_at >= ?", f.Start)
	when(f.End != nil, "closed_at < ?", f.End)
	// A statement's trade is an agent's by its conduct, and a trade that a person typed in has their session's id.
	agent := "coalesce(nullif(" + judged("c.token_id") + ", ''), token_id)"
	when(f.TokenID == ledger.NoAgent, "NOT starts_with("+agent+", 'token_')")
	when(f.TokenID != "" && f.TokenID != ledger.NoAgent, agent+" = ?", f.TokenID)
	when(f.Conduct != "", "provenance = 'live' AND "+judged("c.class")+" = ?", f.Conduct)
	when(f.OpenedFrom != nil, "closed_at >= ?::timestamptz - interval '5 days' AND "+judged("c.opened_at")+" >= ?", f.OpenedFrom, f.OpenedFrom)
	when(f.OpenedBefore != nil, judged("c.opened_at")+" < ?", f.OpenedBefore)
	when(f.NotWithheld, "NOT withheld")
	when(f.Voided != ledger.IncludeVoided, "voided = ?", f.Voided == ledger.OnlyVoided)
	return query
}
