package ledgerstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

var pieceColumns = TradeColumns.Without("exit_price", "fees", "max_adverse_excursion", "atr_d1", "confidence",
	"market_context", "regime", "reflection", "tags", "corrected", "voided", "confirmed", "hearsay", "withheld", "token_id", "fingerprint", "change_id")

// In these statements, the range and the order keep a cached plan on the index of positions.
// This one starts from the latest piece, since a position may have many earlier ones of other strategies.
const anotherPiece = `SELECT true FROM trades WHERE ` + postgres.InBook + ` AND position_id = $2 AND position_at BETWEEN $3 AND $3
	AND strategy = $4 AND direction = $5 AND id <> $6 AND NOT voided AND NOT withheld ORDER BY position_at DESC LIMIT 1`

var piecesOfPositions = "SELECT " + pieceColumns.NamesForPgx() + ` FROM (SELECT t.*
	FROM unnest($2::text[], $3::timestamptz[], $4::text[], $5::text[], $6::bigint[]) AS ref (id, at, strategy, direction, known),
	LATERAL (SELECT *, count(*) OVER () AS found FROM (
		SELECT closed_at, ` + pieceColumns.Names() + ` FROM trades WHERE ` + postgres.InBook + ` AND position_id = ref.id AND position_at BETWEEN ref.at AND ref.at
		AND strategy = ref.strategy AND direction = ref.direction AND NOT voided AND NOT withheld ORDER BY position_at) matches) t
	WHERE found > ref.known) pieces ORDER BY closed_at, id`

var earlierPieces = "SELECT " + pieceColumns.NamesForPgx() + ` FROM (SELECT t.*
	FROM (SELECT DISTINCT position_id, position_at, strategy, direction FROM (
		SELECT position_id, position_at, strategy, direction FROM trades WHERE ` + postgres.InBook + ` AND provenance = 'live' AND NOT voided AND NOT withheld
		AND ` + between("closed_at", "id") + ` ORDER BY closed_at, id) later WHERE position_at IS NOT NULL) ref,
	LATERAL (SELECT closed_at, ` + pieceColumns.Names() + ` FROM trades WHERE ` + postgres.InBook + ` AND position_id = ref.position_id
		AND position_at BETWEEN ref.position_at AND ref.position_at AND strategy = ref.strategy AND direction = ref.direction
		AND provenance = 'live' AND NOT voided AND NOT withheld ORDER BY position_at OFFSET 0) t
	WHERE (closed_at, id) <= ((SELECT $2::timestamptz), $3)) pieces ORDER BY closed_at, id`

// findAnotherPiece sets parted, with the next round trip, if the trade may share its position with another.
func findAnotherPiece(ctx context.Context, bookID string, trade ledger.Trade, parted *bool) {
	if ref := trade.PositionRef(); ref != nil {
		postgres.Later(ctx, anotherPiece, bookID, ref.ID, ref.At, ref.Strategy, ref.Direction, trade.ID).Query(func(rows pgx.Rows) error {
			*parted = rows.Next()
			return rows.Err()
		})
	}
}

// EachPiece streams the trades of some positions, in one round trip.
func (Store) EachPiece(ctx context.Context, bookID string, known map[ledger.PositionRef]int, visit func(ledger.Trade)) error {
	var ids, strategies, directions []string
	var times []time.Time
	var counts []int
	for ref, count := range known {
		ids, strategies, directions = append(ids, ref.ID), append(strategies, ref.Strategy), append(directions, string(ref.Direction))
		times, counts = append(times, ref.At), append(counts, count)
	}
	queuePieces(ctx, visit, piecesOfPositions, bookID, ids, times, strategies, directions, counts)
	return postgres.SendNow(ctx)
}

func queuePieces(ctx context.Context, visit func(ledger.Trade), query string, args ...any) {
	postgres.Later(ctx, query, args...).Query(func(rows pgx.Rows) error {
		var trade ledger.Trade
		targets := pieceColumns.Targets(&trade)
		for rows.Next() {
			trade = ledger.Trade{}
			if err := rows.Scan(targets...); err != nil {
				return &ledger.UnreadableTradeError{ID: trade.ID, Cause: err}
			}
			visit(trade)
		}
		return rows.Err()
	})
}
