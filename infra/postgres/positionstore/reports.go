package positionstore

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type pendingReports = position.Pending[[]*position.Report]

var (
	reportNames   = reportColumns.NamesForPgx()
	selectReports = "SELECT " + reportNames + " FROM fills WHERE"
)

func reportTargets(r *position.Report) []any {
	r.Fill = &lots.Fill{}
	return reportColumns.Targets(r)
}

func reports(ctx context.Context, query string, args ...any) pendingReports {
	return queue(ctx, reportTargets, query, args...)
}

// Claims finds claims by their keys.
func (Store) Claims(ctx context.Context, bookID string, keys []string) pendingReports {
	return reports(ctx, forEachOf("$2", selectReports+" "+postgres.InBook+" AND import_id = '' AND key = wanted"), bookID, keys)
}

// Rows looks each prefix up, or reads all of the instruments' rows if the prefixes are many.
func (Store) Rows(ctx context.Context, set position.Set, instruments, prefixes []string) pendingReports {
	if len(prefixes) > postgres.FewValues {
		return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND import_id <> ''"), set.BookID, set.Provenance, instruments)
	}
	// Every character of a key sorts before the tilde. Hiding the provenance from the planner keeps it to the index of keys.
	return reports(ctx, forEach(selectReports+" "+postgres.InBook+" AND key >= wanted AND key < wanted || '~' AND provenance || '' = $2 AND import_id <> ''"),
		set.BookID, set.Provenance, slices.Compact(slices.Sorted(slices.Values(prefixes))))
}

// Unmatched finds the executions that only one kind of source reports: imported ones if rows is true, and otherwise the others.
func (Store) Unmatched(ctx context.Context, set position.Set, rows bool, near position.Near) pendingReports {
	kind := "import_id = ''"
	if rows {
		kind = "import_id <> ''"
	}
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND "+kind+` AND kind = '' AND NOT matched AND NOT voided AND paired_at BETWEEN $4 AND $5
		AND (cardinality($6::text[]) = 0 OR quantity = ANY($6::text[]::numeric[]) OR ref = ANY($7) OR paired_at BETWEEN $8 AND $9)`),
		set.BookID, set.Provenance, near.Instruments, near.From, near.To, postgres.Convert(near.Quantities, decimal.Decimal.String), near.Refs, near.CloseFrom, near.CloseTo)
}

// Delivered finds feeds' reports by their keys.
func (Store) Delivered(ctx context.Context, bookID string, keys []string) pendingReports {
	return reports(ctx, forEachOf("$2", selectReports+" "+postgres.InBook+" AND import_id <> '' AND key = wanted"), bookID, keys)
}

// Unshared finds the executions that feeds and files do not both tell of.
func (Store) Unshared(ctx context.Context, set position.Set, feeds bool, near position.Near) pendingReports {
	const fed, filed = "starts_with(import_id, '" + position.FeedKind + "_')", "import_id <> '' AND NOT starts_with(import_id, '" + position.FeedKind + "_')"
	kind, other := filed, fed
	if feeds {
		kind, other = fed, filed+" AND confirmed"
	}
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND "+kind+` AND kind = '' AND NOT voided AND paired_at BETWEEN $4 AND $5
		AND NOT EXISTS (SELECT FROM fills other WHERE`+inSet+"AND instrument = wanted AND paired_at = fills.paired_at AND fill_id = fills.fill_id AND "+other+" OFFSET 0)"),
		set.BookID, set.Provenance, near.Instruments, near.From, near.To)
}

// WithHearsay lists the instruments that have a fill marked as hearsay.
func (Store) WithHearsay(ctx context.Context, set position.Set) position.Pending[[]string] {
	return values(ctx, func(name *string) []any { return []any{name} }, "SELECT DISTINCT instrument FROM fills WHERE"+inSet+"AND hearsay", set.BookID, set.Provenance)
}

// Executions reads a period of each instrument.
func (Store) Executions(ctx context.Context, set position.Set, instruments []string, from, to time.Time) pendingReports {
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND paired_at BETWEEN $4 AND $5 AND kind = ''"), set.BookID, set.Provenance, instruments, from, to)
}

// Entries reads a period of each instrument's funding, splits and the like.
func (Store) Entries(ctx context.Context, set position.Set, instruments []string, from, to time.Time) pendingReports {
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND paired_at BETWEEN $4 AND $5 AND kind NOT IN ('', 'stop', 'held', 'rename')"),
		set.BookID, set.Provenance, instruments, from, to)
}

const lastEntry = "AND kind <> 'stop' AND NOT voided AND NOT ended ORDER BY paired_at DESC, id DESC LIMIT 1"

// Last finds each instrument's latest entry.
func (Store) Last(ctx context.Context, set position.Set, instruments []string) pendingReports {
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted "+lastEntry), set.BookID, set.Provenance, instruments)
}

// LastMoves finds each instrument's latest move of a stop.
func (Store) LastMoves(ctx context.Context, set position.Set, instruments []string) pendingReports {
	return reports(ctx, forEach(selectReports+inSet+"AND instrument = wanted AND kind = 'stop' AND NOT voided ORDER BY paired_at DESC, id DESC LIMIT 1"),
		set.BookID, set.Provenance, instruments)
}

// Renames lists the set's renames.
func (Store) Renames(ctx context.Context, set position.Set) pendingReports {
	return reports(ctx, selectReports+inSet+"AND kind = 'rename'", set.BookID, set.Provenance)
}

// Since reads each instrument from where its pairing can start.
func (Store) Since(ctx context.Context, set position.Set, from map[string]time.Time) pendingReports {
	var instruments []string
	var times []time.Time
	for name, at := range from {
		instruments, times = append(instruments, name), append(times, at)
	}
	return reports(ctx, "SELECT found.* FROM unnest($3::text[], $4::timestamptz[]) wanted (name, at), LATERAL ("+selectReports+inSet+`AND instrument = wanted.name
		AND paired_at >= coalesce((SELECT paired_at FROM fills WHERE`+inSet+`AND instrument = wanted.name AND paired_at < wanted.at AND starts
			ORDER BY paired_at DESC LIMIT 1), '-infinity') OFFSET 0) found`, set.BookID, set.Provenance, instruments, times)
}

// Find tries the indexed ids first. A fill's id is that of its first report, unless that report's import was voided.
func (Store) Find(ctx context.Context, bookID, id string) (*position.Report, ledger.Provenance, error) {
	type row struct {
		position.Report
		provenance ledger.Provenance
	}
	for _, condition := range []string{"id = $2", "key = $2 AND import_id = ''", "fill_id = $2 AND kind <> 'stop'"} {
		found, err := queue(ctx, func(r *row) []any { return append(reportTargets(&r.Report), &r.provenance) },
			"SELECT "+reportNames+", provenance FROM fills WHERE book_id = $1 AND "+condition+" LIMIT 1", bookID, id)()
		if err != nil {
			return nil, "", err
		}
		if len(found) > 0 {
			return &found[0].Report, found[0].provenance, nil
		}
	}
	return nil, "", nil
}

// Spellings lists the symbols of a book's or an import's reports.
func (Store) Spellings(ctx context.Context, bookID, importID string) position.Pending[[]position.Spelling] {
	return values(ctx, func(s *position.Spelling) []any { return []any{&s.Provenance, &s.Symbol, &s.NewSymbol, &s.Instrument} },
		"SELECT DISTINCT provenance, symbol, new_symbol, instrument FROM fills WHERE book_id = $1 AND $2 IN ('', import_id)", bookID, importID)
}

// Listed joins the holdings to the later trades with the same entry, other than those that were paired from fills.
func (Store) Listed(ctx context.Context, set position.Set) position.Pending[[]position.Listing] {
	return values(ctx, func(l *position.Listing) []any { return []any{&l.ID, &l.Instrument, &l.Ended, &l.ClosedAs} }, `
		WITH listed AS MATERIALIZED (
			SELECT id, instrument, ended, paired_at, CASE WHEN quantity < 0 THEN 'short' ELSE 'long' END AS side, since, price FROM fills WHERE`+inSet+`AND kind = 'held'),
		later AS MATERIALIZED (
			SELECT symbol, direction, entry_at, entry_price, closed_at FROM trades WHERE`+inSet+`AND EXISTS (SELECT FROM listed)
			AND closed_at > (SELECT min(paired_at) FROM listed) AND confirmed AND NOT voided AND NOT starts_with(position_id, 'fill_')),
		closing AS (
			SELECT id, symbol FROM listed JOIN later ON entry_at = since AND direction = side AND closed_at > paired_at
			UNION SELECT id, symbol FROM listed JOIN later ON entry_price = price AND direction = side AND closed_at > paired_at AND (since IS NULL OR entry_at IS NULL))
		SELECT id, instrument, ended, array_remove(array_agg(symbol::text), NULL) FROM listed LEFT JOIN closing USING (id) GROUP BY id, instrument, ended`,
		set.BookID, set.Provenance)
}

// openClaims has one report of each fill that is hearsay or has an unconfirmed lot: an unmatched claim, or else the first, as of an agent's file.
const openClaims = `WITH open AS MATERIALIZED (SELECT fill_id FROM lots WHERE book_id = $1 AND NOT confirmed),
	claims AS MATERIALIZED (
		SELECT * FROM fills WHERE` + inSet + `AND import_id = '' AND kind = '' AND NOT matched AND NOT voided AND (hearsay OR fill_id IN (SELECT fill_id FROM open))
		UNION ALL SELECT found.* FROM open, LATERAL (SELECT * FROM fills WHERE id = open.fill_id OFFSET 0) found
		WHERE` + inSet + `AND (import_id <> '' OR matched) AND kind = '') `

// OpenClaims pages the claims that have a lot.
func (Store) OpenClaims(ctx context.Context, set position.Set, from, to *time.Time, before *string, limit int) pendingReports {
	return reports(ctx, openClaims+"SELECT "+reportNames+` FROM claims WHERE NOT accepted AND ($5::text IS NULL OR id < $5)
		AND paired_at BETWEEN coalesce($3::timestamptz, '-infinity') AND coalesce($4::timestamptz, 'infinity') ORDER BY id DESC LIMIT $6`,
		set.BookID, set.Provenance, from, to, before, limit)
}

// ClosedClaims joins the open claims to the confirmed trades of their side, size and price that were open at their time.
func (Store) ClosedClaims(ctx context.Context, set position.Set) position.Pending[[]position.Listing] {
	return values(ctx, func(l *position.Listing) []any { return []any{&l.ID, &l.Instrument, &l.ClosedAs} }, openClaims+`,
		later AS MATERIALIZED (
			SELECT symbol AS traded, direction, lot_size, entry_at, entry_price, closed_at FROM trades
			WHERE`+inSet+`AND closed_at >= (SELECT min(paired_at) FROM claims) AND confirmed AND NOT voided)
		SELECT fill_id, instrument, array_agg(DISTINCT traded::text) FROM claims JOIN later
		ON entry_price = price AND lot_size = abs(quantity) AND (direction = 'short') = (quantity < 0)
			AND paired_at BETWEEN coalesce(entry_at - interval '5 minutes', '-infinity') AND closed_at
		GROUP BY fill_id, instrument`, set.BookID, set.Provenance)
}

// Accept marks each report of a fill.
func (Store) Accept(ctx context.Context, set position.Set, r *position.Report) {
	postgres.Later(ctx, "UPDATE fills SET accepted = true WHERE"+inSet+"AND instrument = $3 AND paired_at = $4 AND fill_id = $5",
		set.BookID, set.Provenance, r.Instrument, r.PairedAt, r.FillID)
}
