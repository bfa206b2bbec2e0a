// Package conductstore stores how each position stood to its decision, and reads the decisions that it is judged by.
package conductstore

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store is a [conduct.Store].
type Store struct{}

const (
	judgedColumns = "class, cause, decision_id, verdict, halt_id, quantity, unasked, asked, allowed, judged_at"
	columns       = "position_id, token_id, symbol, side, opened_at, " + judgedColumns
	ofTrades      = " FROM trades t, LATERAL (SELECT * " + postgres.ConductOfTrade + ") c WHERE t.book_id = ? AND "

	// allVoided is true of a row c of conduct that was judged from whole trades, none of which is still live and standing.
	allVoided = `coalesce((SELECT bool_and((SELECT voided OR provenance <> 'live' FROM trades WHERE book_id = l.book_id AND id = l.ref))
		FROM conduct_links l WHERE l.position_id = c.position_id AND l.book_id = c.book_id AND l.kind = 'trade'), false)`
)

func fields(p *conduct.Position) []any {
	return []any{
		&p.ID, &p.TokenID, &p.Symbol, &p.Side, &p.OpenedAt, &p.Class, &p.Cause, &p.DecisionID, &p.Verdict, &p.HaltID,
		&p.Quantity, &p.Unasked, &p.Asked, &p.Allowed, &p.JudgedAt,
	}
}

func scanPosition(row postgres.Scanner) (p conduct.Position, err error) {
	err = row.Scan(fields(&p)...)
	return p, err
}

// Drop forgets positions, and frees their decisions.
func (s Store) Drop(ctx context.Context, bookID string, positionIDs []string) {
	if len(positionIDs) > 0 {
		postgres.Later(ctx, "DELETE FROM conduct WHERE book_id = $1 AND position_id = ANY($2)", bookID, positionIDs)
	}
	s.Free(ctx, bookID, positionIDs)
}

// Free frees the decisions of positions.
func (Store) Free(ctx context.Context, bookID string, positionIDs []string) {
	if len(positionIDs) > 0 {
		postgres.Later(ctx, "DELETE FROM conduct_links WHERE book_id = $1 AND position_id = ANY($2) AND kind = 'decision'", bookID, positionIDs)
	}
}

// selectJudged has [columns] of a row that is joined to a trade.
const selectJudged = "SELECT c.position_id, c.token_id, c.symbol, c.side, c.opened_at, c.class, c.cause, c.decision_id, c.verdict, c.halt_id, " +
	"c.quantity, c.unasked, c.asked, c.allowed, c.judged_at"

// OfTrade finds the judgement of a trade's position, or returns nil.
func (Store) OfTrade(ctx context.Context, bookID, tradeID string) (*conduct.Position, error) {
	return postgres.Find(ctx, scanPosition, postgres.Numbered(selectJudged+ofTrades+"t.id = ?"), bookID, tradeID)
}

// Parts lists the whole trades of the positions that some trades were judged in.
func (Store) Parts(ctx context.Context, bookID string, tradeIDs []string) (parts []ledger.Part, err error) {
	postgres.FindAllLater(ctx, &parts, func(row postgres.Scanner) (p ledger.Part, err error) {
		err = row.Scan(&p.TradeID, &p.PositionID, &p.DecisionID)
		return p, err
	}, `SELECT part.ref, part.position_id,
			coalesce((SELECT min(decision_id) FROM conduct WHERE book_id = $1 AND position_id = part.position_id AND class <> 'defied'), '')
		FROM (SELECT DISTINCT (SELECT position_id FROM conduct_links WHERE ref = wanted.id AND book_id = $1 AND kind = 'trade') AS id FROM unnest($2::text[]) wanted(id)) judged,
		LATERAL (SELECT ref, position_id FROM conduct_links WHERE position_id = judged.id AND book_id = $1 AND kind = 'trade' OFFSET 0) part`, bookID, tradeIDs)
	err = postgres.SendNow(ctx)
	return parts, err
}

// judgedTrades keeps the trades that are late enough to have been judged, so that a long imported history is not read.
const judgedTrades = "t.closed_at >= (SELECT min(opened_at) - interval '5 days' FROM conduct WHERE book_id = ? AND opened_at >= ?)"

// EachJudged visits those of the trades whose positions have been judged, voided ones too.
func (Store) EachJudged(ctx context.Context, bookID string, tradeIDs []string, visit func(tradeID string, p conduct.Position)) error {
	postgres.Later(ctx, selectJudged+`, t.id FROM unnest($2::text[]) wanted(id),
		LATERAL (SELECT book_id, id, position_id, token_id FROM trades WHERE book_id = $1 AND id = wanted.id OFFSET 0) t,
		LATERAL (SELECT * `+postgres.ConductOfTrade+") c", bookID, tradeIDs).Query(func(rows pgx.Rows) error {
		var p conduct.Position
		var tradeID string
		_, err := pgx.ForEachRow(rows, append(fields(&p), &tradeID), func() error {
			visit(tradeID, p)
			return nil
		})
		return err
	})
	return postgres.SendNow(ctx)
}

// DefiedSinceHalt counts the agent's defied positions since its last halt for defiance was lifted.
func (Store) DefiedSinceHalt(ctx context.Context, bookID, tokenID string) (int, error) {
	count, err := postgres.Find(ctx, func(row postgres.Scanner) (count int, err error) {
		err = row.Scan(&count)
		return count, err
	}, `SELECT count(*) FROM conduct c WHERE book_id = $1 AND token_id = $2 AND class = 'defied' AND NOT `+allVoided+` AND judged_at >=
		coalesce((SELECT max(coalesce(lifted_at, 'infinity')) FROM halts WHERE book_id = $1 AND target = $2 AND limit_code = $3), '-infinity')`, bookID, tokenID, halt.Defiance)
	if err != nil {
		return 0, err
	}
	return *count, nil
}

// Outcomes sums a period's positions. It matches them to their trades' P&L with GROUP BY rather
// than a join, whose cost would depend on the planner's statistics.
func (Store) Outcomes(ctx context.Context, bookID string, start, end *time.Time) ([]conduct.Outcome, error) {
	from := *cmp.Or(start, &time.Time{})
	return postgres.AllRows(postgres.Tx(ctx).Raw(`SELECT token_id, class, count(*), count(*) FILTER (WHERE open), sum(pnl) FROM (
			SELECT token_id, max(class) AS class, bool_or(open) AS open, sum(pnl) AS pnl, bool_or(bool_or(class IS NULL)) OVER (PARTITION BY position_id) AS traded FROM (
				SELECT c.position_id, c.token_id, NULL AS class, false AS open, CASE WHEN t.withheld THEN 0 ELSE t.pnl END AS pnl`+ofTrades+judgedTrades+`
				AND t.provenance = 'live' AND NOT t.voided
				UNION ALL SELECT position_id, token_id, class, (SELECT true FROM positions p WHERE p.id = c.position_id AND p.book_id = c.book_id) IS NOT NULL, 0
				FROM conduct c WHERE book_id = ? AND opened_at >= ? AND opened_at < coalesce(?::timestamptz, 'infinity')
			) parts GROUP BY position_id, token_id
		) judged WHERE class IS NOT NULL AND (open OR traded) GROUP BY 1, 2`, bookID, bookID, from, bookID, from, end),
		func(rows *sql.Rows) (o conduct.Outcome, err error) {
			err = rows.Scan(&o.TokenID, &o.Class, &o.Count, &o.Open, &o.PnL.Decimal)
			return o, err
		})
}

// OpenedBefore skips the book's newest judged positions, as many as later, and returns when the next one opened, or nil.
func (Store) OpenedBefore(ctx context.Context, bookID string, later int) (*time.Time, error) {
	return postgres.Find(ctx, func(row postgres.Scanner) (at time.Time, err error) {
		err = row.Scan(&at)
		return at, err
	}, "SELECT opened_at FROM conduct WHERE book_id = $1 AND opened_at IS NOT NULL ORDER BY opened_at DESC OFFSET $2 LIMIT 1", bookID, later)
}

// AgentNames has the name of each token.
func (Store) AgentNames(ctx context.Context) (map[string]string, error) {
	return postgres.Names(postgres.Tx(ctx).Raw("SELECT id, name FROM tokens"))
}
