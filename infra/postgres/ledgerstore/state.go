package ledgerstore

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const (
	stateColumns = "last_at, last_id, entries, trades, equity, peak, confidence, consecutive_wins, consecutive_losses, recent, open_spans, " + holdColumns
	stateOfBook  = "SELECT " + stateColumns + " FROM book_states WHERE book_id = $1"
)

func stateFields(s *ledger.State, recent any) []any {
	return []any{
		&s.Last.At, &s.Last.ID, &s.Entries, &s.Trades, &s.Equity, &s.Peak, &s.Confidence, &s.ConsecutiveWins, &s.ConsecutiveLosses, recent, &s.Open,
		&s.Holds.Winners, &s.Holds.Losers, &s.Holds.WinnerSeconds, &s.Holds.LoserSeconds,
	}
}

func scanState(row postgres.Scanner) (s ledger.State, err error) {
	var recent []byte
	if err = row.Scan(stateFields(&s, &recent)...); err == nil {
		s.Recent, err = ledger.ParseRecent(recent)
	}
	return s, err
}

// State queues the reading of the book's saved state, which may be nil.
func (Store) State(ctx context.Context, bookID string) func() (*ledger.State, error) {
	var state *ledger.State
	postgres.FindLater(ctx, &state, scanState, stateOfBook, bookID)
	answered := postgres.Await(ctx)
	return func() (*ledger.State, error) {
		err := answered()
		return state, err
	}
}

var upsertState = postgres.Numbered("INSERT INTO book_states (" + stateColumns + ", book_id) VALUES (" + postgres.Marks(stateColumns) + ", ?) " +
	"ON CONFLICT (book_id) DO UPDATE SET " + postgres.SetExcluded(stateColumns))

// SaveState stores the book's state.
func (Store) SaveState(ctx context.Context, bookID string, state ledger.State) error {
	postgres.Later(ctx, upsertState, append(stateFields(&state, state.Recent.Bytes()), bookID)...)
	return nil
}

// between is the condition that (at, id) is after ($2, $3) and at most ($4, $5). Subqueries hide the times from the planner, which
// then assumes that the BETWEEN range is narrow, so one cached plan on the index serves every call.
func between(at, id string) string {
	const from, to = "(SELECT $2::timestamptz)", "(SELECT $4::timestamptz)"
	return fmt.Sprintf("%[1]s BETWEEN %[3]s AND %[4]s AND (%[1]s, %[2]s) > (%[3]s, $3) AND (%[1]s, %[2]s) <= (%[4]s, $5)", at, id, from, to)
}

var entriesBetween = `
	(SELECT closed_at, id, '', pnl::text, entry_price::text, entry_at, exit_at, position_id, strategy, symbol, direction, hearsay FROM trades
	 WHERE ` + postgres.InBook + ` AND provenance = 'live' AND NOT voided AND NOT withheld
	   AND ` + between("closed_at", "id") + ` ORDER BY closed_at, id)
	UNION ALL
	(SELECT occurred_at, id, kind, amount::text, '0', NULL, NULL, '', '', '', '', false FROM adjustments
	 WHERE ` + postgres.InBook + ` AND NOT voided AND ` + between("occurred_at", "id") + ` ORDER BY occurred_at, id)
	ORDER BY 1, 2`

// EachEntry streams a book's live trades and adjustments in order, in one round trip.
func (Store) EachEntry(ctx context.Context, bookID string, after, upTo ledger.Place, earlier func(ledger.Trade), visit func(ledger.Entry, *ledger.Trade)) error {
	if earlier != nil {
		queuePieces(ctx, earlier, earlierPieces, bookID, after.At, after.ID, upTo.At, upTo.ID)
	}
	postgres.Later(ctx, entriesBetween, bookID, after.At, after.ID, upTo.At, upTo.ID).Query(func(rows pgx.Rows) error {
		var e ledger.Entry
		t := ledger.Trade{Facts: ledger.Facts{Provenance: ledger.Live}}
		targets := []any{
			&e.At, &e.ID, (*string)(&e.Adjustment), &e.Amount, &t.EntryPrice, &t.EntryAt, &t.ExitAt, &t.PositionID, &t.Strategy, &t.Symbol, (*string)(&t.Direction),
			&t.Hearsay,
		}
		_, err := pgx.ForEachRow(rows, targets, func() error {
			if t.ID, t.RecordedAt, t.PnL = e.ID, e.At, e.Amount; e.Adjustment == "" {
				visit(e, &t)
			} else {
				visit(e, nil)
			}
			return nil
		})
		return err
	})
	return postgres.SendNow(ctx)
}
