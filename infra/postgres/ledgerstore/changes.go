package ledgerstore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// fromLastChange is the FROM clause that selects the last row of book_changes for the book $1.
const fromLastChange = " FROM last_change($1)"

// logChange appends the change $2 to the log of the book $1.
const logChange = "INSERT INTO book_changes (book_id, revision, change_id) SELECT $1::text, coalesce((SELECT revision" + fromLastChange + "), 0) + 1, $2::bigint"

// NewChangeID names a write of one or many trades.
func NewChangeID() int64 { return rand.Int64() }

// LogChange appends a change to the book's log, which makes the trades written under its id visible to the stream. The caller must hold
// the book's lock, so that revisions rise in the order of commits. Writing the trades needs no such lock.
func LogChange(ctx context.Context, bookID string, changeID int64) {
	postgres.Later(ctx, logChange, bookID, changeID)
}

var (
	streamedColumns = TradeColumns.Without("exit_price", "fees", "fingerprint")
	textColumns     = []string{"market_context", "reflection", "tags"}
	figureColumns   = []string{
		"provenance", "pnl", "pnl_r", "lot_size", "max_adverse_excursion", "atr_d1", "confidence", "stated_at", "entry_at", "exit_at", "recorded_at",
		"entry_price", "position_id", "stop_loss", "risk", "confirmed", "token_id",
	}
	// closingTime makes [ledger.Trade.ClosedAt] right for a trade that is read without its times.
	closingTime = postgres.Plain("closed_at", "timestamptz", func(t *ledger.Trade) *time.Time { return &t.RecordedAt })

	columnsWith = map[stream.Fields]postgres.Columns[ledger.Trade]{
		stream.Figures | stream.Texts:  streamedColumns,
		stream.Figures:                 streamedColumns.Without(textColumns...),
		stream.Figures | stream.Prices: TradeColumns.Without("fees", "fingerprint").Without(textColumns...),
		stream.Texts:                   append(streamedColumns.Without(figureColumns...), closingTime),
	}
)

// Each of these selects a cursor's two columns and then a trade's. They are read together because a second statement
// might see a later end of the log. The ORDER BY clauses keep a cached plan on its index.
const (
	allTrades = "SELECT coalesce((SELECT revision" + fromLastChange + "), 0) AS to_revision, coalesce((SELECT change_id" + fromLastChange + `), 0) AS to_change, *
		FROM trades WHERE book_id = $1 AND closed_at >= $2 ORDER BY closed_at, id`
	// With an equality in place of the range, the planner would drop the order, and might scan a table whose rows are mostly of one import.
	// With $2 outside a subquery, it might find it worthwhile to plan the statement anew on every call.
	tradesAfter = `SELECT c.revision AS to_revision, c.change_id AS to_change, t.*
		FROM (SELECT revision, change_id FROM book_changes WHERE ` + postgres.InBook + ` AND revision > (SELECT $2::bigint) ORDER BY revision) c,
		LATERAL (SELECT * FROM trades WHERE ` + postgres.InBook + ` AND change_id BETWEEN c.change_id AND c.change_id ORDER BY change_id) t`
)

// selectChanges is the statement for a query's trades, and its arguments.
func selectChanges(q stream.Query) (chosen string, args []any) {
	from := pgtype.Timestamptz{Time: q.From, Valid: true}
	if q.From.IsZero() {
		from.InfinityModifier = pgtype.NegativeInfinity
	}
	if chosen, args = allTrades, []any{q.BookID, from}; q.After != (stream.Cursor{}) {
		chosen, args = tradesAfter, []any{q.BookID, q.After.Revision}
	}
	if q.Limit > 0 {
		chosen += fmt.Sprint(" LIMIT ", q.Limit)
	}
	return chosen, args
}

// CountChanges implements [stream.Store].
func (Store) CountChanges(ctx context.Context, q stream.Query) (count int, err error) {
	chosen, args := selectChanges(q)
	postgres.Later(ctx, "SELECT count(*) FROM ("+chosen+") chosen", args...).QueryRow(func(row pgx.Row) error { return row.Scan(&count) })
	err = postgres.SendNow(ctx)
	return count, err
}

// Changes implements [stream.Store] in one round trip.
func (Store) Changes(ctx context.Context, q stream.Query, visit func(ledger.Trade) bool) (stream.Cursor, error) {
	known := true
	if q.After != (stream.Cursor{}) {
		postgres.Later(ctx, "SELECT EXISTS (SELECT FROM book_changes WHERE book_id = $1 AND revision = $2 AND change_id = $3)",
			q.BookID, q.After.Revision, q.After.ChangeID).QueryRow(func(row pgx.Row) error { return row.Scan(&known) })
	}
	chosen, args := selectChanges(q)
	columns, cursor := columnsWith[q.Fields], q.After
	query := "SELECT to_revision, to_change, " + columns.NamesForPgx() + " FROM (" + chosen + ") chosen ORDER BY closed_at, id"
	postgres.Later(ctx, query, args...).Query(func(rows pgx.Rows) error {
		var to stream.Cursor
		var trade ledger.Trade
		targets := append([]any{&to.Revision, &to.ChangeID}, columns.Targets(&trade)...)
		for known && rows.Next() {
			trade = ledger.Trade{}
			if err := rows.Scan(targets...); err != nil {
				return &ledger.UnreadableTradeError{ID: trade.ID, Cause: err}
			}
			if to.Revision > cursor.Revision {
				cursor = to
			}
			if !visit(trade) {
				break
			}
		}
		return rows.Err()
	})
	if err := postgres.SendNow(ctx); err != nil {
		return stream.Cursor{}, err
	}
	if !known {
		return stream.Cursor{}, stream.ErrUnknownCursor
	}
	return cursor, nil
}
