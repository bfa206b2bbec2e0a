package postgres

import (
	"context"
	"database/sql"
	"strings"

	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	cellColumns   = "provenance, strategy, symbol"
	resultColumns = cellColumns + ", trades, wins, losses, gross_profit, gross_loss, best_id, best_pnl, worst_id, worst_pnl"
	holdColumns   = "held_winners, held_losers, winner_seconds, loser_seconds"
	tallyColumns  = resultColumns + ", " + holdColumns + ", evidence_for, evidence_against, lots, lot_sum, lot_squares, pnl_with_r, r_histogram"
	oneTally      = " FROM tallies WHERE book_id = $1 AND provenance = $2 AND strategy = $3 AND symbol = $4"
)

// The field lists are pointers, which serve both to scan and to write.

func resultFields(t *memory.Tally) []any {
	return []any{
		&t.Provenance, &t.Strategy, &t.Symbol, &t.Trades, &t.Wins, &t.Losses,
		&t.GrossProfit, &t.GrossLoss, &t.Best.ID, &t.Best.PnL, &t.Worst.ID, &t.Worst.PnL,
	}
}

func tallyFields(t *memory.Tally, histogram any) []any {
	return append(resultFields(t), &t.Holds.Winners, &t.Holds.Losers, &t.Holds.WinnerSeconds, &t.Holds.LoserSeconds,
		&t.For, &t.Against, &t.Lots, &t.LotSum, &t.LotSquares, &t.PnLWithR, histogram)
}

func scanTally(row scanner) (t memory.Tally, err error) {
	var histogram []byte
	if err = row.Scan(tallyFields(&t, &histogram)...); err == nil {
		t.Multiples, err = memory.ParseHistogram(histogram)
	}
	return t, err
}

func inCell(query *gorm.DB, cell memory.Cell) *gorm.DB {
	for _, match := range [][2]string{{"provenance", string(cell.Provenance)}, {"strategy", cell.Strategy}, {"symbol", cell.Symbol}} {
		if match[1] != "" {
			query = query.Where(match[0]+" = ?", match[1])
		}
	}
	return query
}

// Tallies returns the matching tallies.
func (Memory) Tallies(ctx context.Context, bookID string, filter memory.Cell) ([]memory.Tally, error) {
	query := inCell(ofBook(ctx, "tallies", tallyColumns, bookID), filter).Order("strategy, symbol")
	return allRows(query, func(rows *sql.Rows) (memory.Tally, error) { return scanTally(rows) })
}

// Results returns only the P&L of the matching tallies.
func (Memory) Results(ctx context.Context, bookID string, filter memory.Cell) ([]memory.Tally, error) {
	query := inCell(ofBook(ctx, "tallies", resultColumns, bookID), filter).Order("strategy, symbol")
	return allRows(query, func(rows *sql.Rows) (t memory.Tally, err error) {
		err = rows.Scan(resultFields(&t)...)
		return t, err
	})
}

var upsertTally = numbered("INSERT INTO tallies (" + tallyColumns + ", book_id) VALUES (" + marks(tallyColumns) + ", ?) " +
	"ON CONFLICT (book_id, " + cellColumns + ") DO UPDATE SET " + setExcluded(strings.TrimPrefix(tallyColumns, cellColumns+", ")))

// SaveTallies stores tallies, and deletes the empty ones.
func (Memory) SaveTallies(ctx context.Context, bookID string, tallies ...memory.Tally) error {
	for _, t := range tallies {
		if t.Trades > 0 {
			later(ctx, upsertTally, append(tallyFields(&t, t.Multiples.Bytes()), bookID)...)
		} else {
			later(ctx, "DELETE"+oneTally, bookID, t.Provenance, t.Strategy, t.Symbol)
		}
	}
	return nil
}
