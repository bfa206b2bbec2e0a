package positionstore

import (
	"cmp"
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type (
	pendingPositions = position.Pending[[]position.Position]
	pendingMarks     = position.Pending[[]position.Mark]
)

const oldestFirst = " ORDER BY opened_at, id"

var (
	selectPositions = "SELECT " + positionColumns.NamesForPgx() + " FROM positions WHERE"
	selectMarks     = "SELECT " + markColumns.NamesForPgx() + " FROM marks WHERE"
	// barMarks has the last close of each series of real bars, under the book's name for it.
	barMarks = "SELECT " + postgres.Unaliased("$1", "bar_series.instrument") + " AS name, last_close, closed_at FROM bar_series WHERE last_close > 0 AND source <> 'synthetic'"
)

// Positions lists open positions.
func (Store) Positions(ctx context.Context, set position.Set, name string) pendingPositions {
	if name == "" {
		return values(ctx, positionColumns.Targets, selectPositions+inSet+oldestFirst, set.BookID, set.Provenance)
	}
	return values(ctx, positionColumns.Targets, selectPositions+inSet+"AND instrument = $3 UNION ALL "+
		selectPositions+inSet+"AND underlying = $3 AND underlying <> '' AND instrument <> $3"+oldestFirst, set.BookID, set.Provenance, name)
}

// InAccount lists one account's positions.
func (Store) InAccount(ctx context.Context, set position.Set, account string) pendingPositions {
	return values(ctx, positionColumns.Targets, selectPositions+inSet+"AND account = $3", set.BookID, set.Provenance, account)
}

// Holdings reads the instruments' positions with their oldest lots.
func (Store) Holdings(ctx context.Context, set position.Set, instruments []string, lots int) pendingPositions {
	held := values(ctx, positionColumns.Targets, forEach(selectPositions+inSet+"AND instrument = wanted"+oldestFirst), set.BookID, set.Provenance, instruments)
	if lots == 0 {
		return held
	}
	oldest := queue(ctx, lotColumns.Targets, "SELECT lot.* FROM ("+forEach("SELECT id FROM positions WHERE"+inSet+"AND instrument = wanted")+") held, LATERAL (SELECT "+
		lotColumns.NamesForPgx()+" FROM lots WHERE book_id = $1 AND position_id = held.id ORDER BY number LIMIT $4) lot ORDER BY number", set.BookID, set.Provenance, instruments, lots)
	return func() ([]position.Position, error) {
		positions, err := held()
		found, lotsErr := oldest()
		byID := make(map[string]*position.Position, len(positions))
		for i := range positions {
			byID[positions[i].ID] = &positions[i]
		}
		for _, lot := range found {
			if p := byID[lot.PositionID]; p != nil {
				p.Lots = append(p.Lots, lot.Lot)
			}
		}
		return positions, cmp.Or(err, lotsErr)
	}
}

// Totals reads the running totals, and adds the risk of the positions that have no stop.
func (Store) Totals(ctx context.Context, set position.Set, assumedPct decimal.Decimal) position.Pending[position.Totals] {
	risk, args := "risk_to_stops", []any{set.BookID, set.Provenance}
	if !assumedPct.IsZero() {
		risk += ` + (SELECT coalesce(sum(greatest(entry_value * CASE WHEN is_option THEN 1 ELSE $3::text::numeric END, open_loss)), 0)
			FROM positions WHERE` + inSet + "AND stop IS NULL)"
		args = append(args, assumedPct.Shift(-2))
	}
	read := queue(ctx, func(t *position.Totals) []any {
		return []any{&t.Count, &t.Unvalued, &t.Value, &t.Unrealized, &t.OpenLoss, &t.Fees, &t.OpenRisk}
	}, "SELECT positions, unvalued, value::text, unrealized::text, open_loss::text, fees::text, ("+risk+")::text FROM position_totals WHERE"+inSet, args...)
	return func() (position.Totals, error) {
		rows, err := read()
		if len(rows) == 0 {
			return position.Totals{}, err
		}
		return *rows[0], err
	}
}

// Posted reads the instruments' posted marks.
func (Store) Posted(ctx context.Context, set position.Set, instruments []string) pendingMarks {
	return values(ctx, markColumns.Targets, forEach(selectMarks+inSet+"AND instrument = wanted"), set.BookID, set.Provenance, instruments)
}

// Marks reads an instrument's posted mark, its last entry if that is an execution, and then the marks of its positions.
func (Store) Marks(ctx context.Context, set position.Set, instrument string) pendingMarks {
	const ofInstrument = inSet + "AND instrument = $3 "
	return values(ctx, markColumns.Targets, selectMarks+ofInstrument+`
		UNION ALL SELECT instrument, price::text, least(paired_at, as_of), CASE WHEN hearsay THEN 'claimed' ELSE 'fill' END, token_id
			FROM (SELECT * FROM fills WHERE`+ofInstrument+lastEntry+`) last WHERE kind = ''
		UNION ALL SELECT instrument, mark::text, marked_at, CASE account WHEN $4 THEN 'claimed' ELSE mark_source END, ''
			FROM positions WHERE`+ofInstrument+"AND mark_source <> ''",
		set.BookID, set.Provenance, instrument, lots.Hearsay)
}

// Bars reads the last close of each of the team's series.
func (Store) Bars(ctx context.Context, bookID string) pendingMarks {
	return values(ctx, markColumns.Targets, "SELECT name, last_close::text, closed_at, 'bar', '' FROM ("+barMarks+") bars", bookID)
}

// BehindBars finds the positions whose mark is older than their instrument's newest bar.
func (Store) BehindBars(ctx context.Context, set position.Set) pendingPositions {
	return values(ctx, positionColumns.Targets, "SELECT found.* FROM (SELECT name, max(closed_at) AS at FROM ("+barMarks+") bars GROUP BY name) newest, LATERAL ("+
		selectPositions+inSet+"AND instrument = newest.name AND marked_at < newest.at OFFSET 0) found", set.BookID, set.Provenance)
}
