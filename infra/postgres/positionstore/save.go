package positionstore

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// rowsAtOnce bounds the copies of rows that a large import holds at one time.
const rowsAtOnce = 4096

var (
	// figureColumns are derived from a position, for the sum over those that have no stop.
	figureColumns = postgres.Columns[position.Position]{
		postgres.Computed("entry_value", "text[]::numeric", func(p *position.Position) string { return p.EntryValue().String() }),
		postgres.Computed("open_loss", "text[]::numeric", func(p *position.Position) string { return p.OpenLoss().String() }),
	}
	savedPosition = slices.Concat(positionColumns, figureColumns)
)

var (
	newReports     = newWriter("fills", reportColumns, "")
	refiledReports = newWriter("fills", reportColumns, "ON CONFLICT (id) DO UPDATE SET "+
		postgres.SetExcluded("fill_id, instrument, paired_at, matched, starts, voided, ended, hearsay, account, fee, multiplier, inverse, pair_rate"))
	savedPositions = newWriter("positions", savedPosition, "ON CONFLICT (id) DO UPDATE SET "+postgres.SetExcluded(savedPosition.Without("id").Names()))
	savedLots      = newWriter("lots", lotColumns, "ON CONFLICT (book_id, position_id, number) DO UPDATE SET "+postgres.SetExcluded("size, cost, worth, fee"))
	postedMarks    = newWriter("marks", markColumns, "ON CONFLICT (book_id, provenance, instrument) "+
		"DO UPDATE SET "+postgres.SetExcluded("price, marked_at, source, token_id")+" WHERE marks.marked_at <= excluded.marked_at")
)

// Save writes a plan's rows. A few go with the transaction's next round trip.
func (Store) Save(ctx context.Context, set position.Set, rows position.Rows) error {
	deleteEach(ctx, "fills", "id", set.BookID, rows.Removed)
	deleteEach(ctx, "lots", "position_id", set.BookID, rows.Dropped)
	deleteEach(ctx, "positions", "id", set.BookID, rows.Dropped)
	for _, lot := range rows.UsedUp {
		postgres.Later(ctx, "DELETE FROM lots WHERE book_id = $1 AND position_id = $2 AND number = $3", set.BookID, lot.PositionID, lot.Number)
	}
	if t := rows.Change; len(rows.Positions)+len(rows.Dropped) > 0 {
		postgres.Later(ctx, `INSERT INTO position_totals AS t (book_id, provenance, positions, unvalued, value, unrealized, open_loss, risk_to_stops, fees)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (book_id, provenance) DO UPDATE SET (positions, unvalued, value, unrealized, open_loss, risk_to_stops, fees) =
			(t.positions + $3, t.unvalued + $4, t.value + $5, t.unrealized + $6, t.open_loss + $7, t.risk_to_stops + $8, t.fees + $9)`,
			set.BookID, set.Provenance, t.Count, t.Unvalued, t.Value, t.Unrealized, t.OpenLoss, t.OpenRisk, t.Fees)
	}
	return cmp.Or(
		newReports.write(ctx, set, rows.Added), refiledReports.write(ctx, set, rows.Changed), savedPositions.write(ctx, set, rows.Positions),
		savedLots.write(ctx, set, pointers(rows.Lots)), postedMarks.write(ctx, set, pointers(rows.Marks)),
	)
}

func pointers[T any](rows []T) []*T {
	each := make([]*T, len(rows))
	for i := range rows {
		each[i] = &rows[i]
	}
	return each
}

func deleteEach(ctx context.Context, table, column, bookID string, values []string) {
	if len(values) > 0 {
		postgres.Later(ctx, "DELETE FROM "+table+" WHERE ctid = ANY(ARRAY(SELECT found.ctid FROM unnest($2::text[]) wanted, LATERAL (SELECT ctid FROM "+table+
			" WHERE book_id = $1 AND "+column+" = wanted OFFSET 0) found))", bookID, values)
	}
}

// writer inserts a set's rows into one table.
type writer[T any] struct {
	table, onConflict string
	columns           postgres.Columns[T]
	// insertOne takes the columns' values, the book and the provenance.
	insertOne string
}

func newWriter[T any](table string, columns postgres.Columns[T], onConflict string) writer[T] {
	names := columns.Names() + ", book_id, provenance"
	return writer[T]{table, onConflict, columns, postgres.Numbered("INSERT INTO " + table + " (" + names + ") VALUES (" + postgres.Marks(names) + ") " + onConflict)}
}

// write queues a few rows one by one, which costs less than arrays, and sends more at once.
func (w writer[T]) write(ctx context.Context, set position.Set, rows []*T) error {
	const few = 16
	if len(rows) <= few {
		for _, row := range rows {
			postgres.Later(ctx, w.insertOne, append(w.columns.Values(row), set.BookID, string(set.Provenance))...)
		}
		return nil
	}
	columns := append(slices.Clip(w.columns), postgres.Computed("provenance", "text", func(*T) string { return string(set.Provenance) }))
	for some := range slices.Chunk(rows, rowsAtOnce) {
		if err := postgres.InsertSoon(ctx, w.table, set.BookID, columns, postgres.Convert(some, func(row *T) T { return *row }), w.onConflict); err != nil {
			return err
		}
	}
	return nil
}

// Stamp sums a hash of each row's key and of the transaction that last wrote it.
func (Store) Stamp(ctx context.Context, set position.Set, instruments []string, importID string) (string, error) {
	const ofInstrument = inSet + "AND instrument = wanted"
	stamps, err := values(ctx, func(stamp *string) []any { return []any{stamp} }, "SELECT concat(count(*), ' ', sum(hashtextextended(version, 0))) FROM ("+
		forEach("SELECT id || xmin::text AS version FROM fills WHERE"+ofInstrument+" AND import_id <> $4"+
			" UNION ALL SELECT id || xmin::text FROM positions WHERE"+ofInstrument+" UNION ALL SELECT instrument || xmin::text FROM marks WHERE"+ofInstrument)+
		" UNION ALL SELECT id || xmin::text FROM fills WHERE"+inSet+"AND kind = 'rename' AND import_id <> $4) versions", set.BookID, set.Provenance, instruments, importID)()
	if err != nil {
		return "", err
	}
	return stamps[0], nil
}

// Rekey rewrites the keys of the trades that an earlier release paired.
func (Store) Rekey(ctx context.Context, bookID string, keys map[string]string) error {
	old := slices.Collect(maps.Keys(keys))
	postgres.Later(ctx, `UPDATE trade_reports SET key = renamed.new FROM unnest($2::text[], $3::text[]) renamed (old, new) WHERE book_id = $1 AND key = renamed.old`,
		bookID, old, postgres.Convert(old, func(key string) string { return keys[key] }))
	return postgres.SendNow(ctx)
}
