package haltstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const watermarkColumns = "day_starts_at, day_timezone, max_daily_loss, max_loss, max_loss_basis, stops_at_start, drawdown_limit, equity, open_loss, peak, dated_peak, " +
	"learnt_at, learnt_profit, learnt_day_start, learnt_best_day_end, learnt_best, dated_at, dated_profit, dated_day_start, dated_best_day_end, dated_best"

var upsertWatermarks = postgres.Numbered("INSERT INTO watermarks ("+watermarkColumns+", book_id) VALUES ("+postgres.Marks(watermarkColumns)+", ?)") +
	" ON CONFLICT (book_id) DO UPDATE SET " + postgres.SetExcluded(watermarkColumns)

func watermarkFields(w *halt.Watermarks) []any {
	fields := []any{
		&w.Rules.DayStartsAt, &w.Rules.DayTimezone, &w.Rules.MaxDailyLoss, &w.Rules.MaxLoss, &w.Rules.Basis, &w.Rules.StopsAtStart,
		&w.DrawdownLimit, &w.Equity, &w.OpenLoss, &w.Peak, &w.DatedPeak,
	}
	for _, p := range []*halt.Path{&w.Learnt, &w.Dated} {
		fields = append(fields, &p.At, &p.Profit, &p.DayStart, &p.BestDayEnd, &p.Best)
	}
	return fields
}

func scanWatermarks(row postgres.Scanner) (w halt.Watermarks, err error) {
	err = row.Scan(watermarkFields(&w)...)
	return w, err
}

// Load reads a book's halts in force, its watermarks and its ledger's totals, in one round trip.
func (Store) Load(ctx context.Context, book op.Book, now time.Time, hold bool) (halt.Stored, error) {
	var stored halt.Stored
	if hold {
		postgres.Later(ctx, "SELECT pg_advisory_xact_lock_shared"+lockKey)
	}
	inForceLater(ctx, &stored.Halts, book.ID, now)
	postgres.FindLater(ctx, &stored.Watermarks, scanWatermarks, "SELECT "+watermarkColumns+" FROM watermarks WHERE book_id = $1", book.ID)
	postgres.Later(ctx, `
		SELECT coalesce(s.equity, $2), coalesce(s.peak, $2), cash.total
		FROM (SELECT coalesce(sum(CASE kind WHEN 'withdrawal' THEN -amount ELSE amount END), 0) AS total
		      FROM adjustments WHERE book_id = $1 AND NOT voided) cash
		LEFT JOIN book_states s ON s.book_id = $1`, book.ID, book.StartingEquity,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&stored.Equity, &stored.Peak, &stored.Cash) })
	err := postgres.SendNow(ctx)
	return stored, err
}

// SaveWatermarks stores a book's watermarks.
func (Store) SaveWatermarks(ctx context.Context, bookID string, w halt.Watermarks) {
	postgres.Later(ctx, upsertWatermarks, append(watermarkFields(&w), bookID)...)
}

// EachResult streams the time and P&L of a book's live trades.
func (Store) EachResult(ctx context.Context, bookID string, since time.Time, visit func(ledger.Entry)) error {
	query := postgres.OfBook(ctx, "trades", "least(closed_at, recorded_at) AS counted_at, pnl", bookID).
		// The subqueries hide the bounds, so the planner assumes a narrow range and does not scan the table for one day's trades.
		Where("closed_at BETWEEN (SELECT ?::timestamptz) AND (SELECT timestamptz 'infinity')", since).
		Where("provenance = 'live' AND NOT voided AND NOT withheld AND recorded_at >= ?", since).Order("counted_at, id")
	return postgres.EachRow(query, func(rows *sql.Rows) (e ledger.Entry, err error) {
		err = rows.Scan(&e.At, &e.Amount)
		return e, err
	}, visit)
}
