package intake

import (
	"context"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// draftFills pairs the file's fills with the book's, and adds the trades that this changes to the rows and to the change.
func (s *Service) draftFills(ctx context.Context, call *op.Call, d *draft, rows *rowsDraft, change *source.Change) (err error) {
	rows.fills, err = s.Positions.PlanImport(ctx, call, position.File{
		ImportID: d.added.ID, Provenance: d.added.Provenance, Fills: d.statement.Fills, Confirmed: d.added.Confirmed,
		AcceptDoubts: change.Doubtful == source.Same, Replaces: change.Voided, Unlocked: !d.locked && !d.request.DryRun,
	})
	if err != nil {
		return err
	}
	paired := rows.fills.Change()
	if change.Withdrawn = paired.Withdrawn; len(rows.reports) == 0 {
		rows.reports = paired.Put
	} else {
		rows.reports = append(rows.reports, paired.Put...)
	}
	rows.outcome, rows.fills.Pairing = d.statement.Sum(rows.fills.Pairing), imports.Pairing{}
	if doubt := d.statement.Unbought; doubt != nil {
		// The book knows fills by its own ids, and the question by the file's keys.
		keys := map[int]string{}
		for i := range d.statement.Fills {
			if fill := &d.statement.Fills[i]; doubt.Sales[fill.Key] {
				keys[fill.Line] = fill.Key
			}
		}
		for i := range rows.outcome.Unmatched {
			rows.outcome.Unmatched[i].Key = keys[rows.outcome.Unmatched[i].Line]
		}
	}
	return nil
}

// fillsDiffer reports whether the file gives other terms for fills that an earlier reading of it added, or lacks some.
func (r *rowsDraft) fillsDiffer(earlier []Import) bool {
	return r.fills != nil && (r.fills.Changed > 0 || slices.ContainsFunc(earlier, func(i Import) bool { return i.Fills > r.fills.Duplicates }))
}

// periodOfFills is zero if there are none.
func periodOfFills(fills []imports.Fill) (span source.Period) {
	for i := range fills {
		span = span.Union(source.Period{From: fills[i].At, To: fills[i].At})
	}
	return span
}

// disputedFills lists the claimed fills that are still open and that a statement of fills for their period lacks.
// A statement of closed trades disputes a claimed fill only if it shows that fill as closed.
func (s *Service) disputedFills(ctx context.Context, book op.Book, statements []Import) (disputed []position.FillView, err error) {
	ofFills := coverageOf(slices.DeleteFunc(slices.Clone(statements), func(i Import) bool { return i.Fills == 0 }), book.Zone)
	for _, provenance := range []ledger.Provenance{ledger.Live, ledger.Paper} {
		if !slices.ContainsFunc(statements, func(i Import) bool { return i.Provenance == provenance }) {
			continue
		}
		open, err := s.Positions.Unconfirmed(ctx, book, provenance, nil, nil, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		lacking := func(f position.FillView) bool { return source.Covers(ofFills, provenance, f.Time) }
		var closed map[string]bool
		if slices.ContainsFunc(open, func(f position.FillView) bool { return !lacking(f) }) {
			if closed, err = s.Positions.ClosedElsewhere(ctx, book, provenance); err != nil {
				return nil, err
			}
		}
		disputed = append(disputed, slices.DeleteFunc(open, func(f position.FillView) bool { return !lacking(f) && !closed[f.ID] })...)
	}
	return disputed[:min(len(disputed), source.MaxListed)], nil
}

// disputedTrades leaves out the claims that are unconfirmed only because they opened before the statements start.
// confirms has the fills that an import is about to confirm.
func (s *Service) disputedTrades(ctx context.Context, call *op.Call, claims []ledger.Trade, covered []source.Coverage, confirms map[string]bool) ([]ledger.Trade, error) {
	var older []string
	for _, t := range claims {
		if t.EntryAt != nil && !source.Covers(covered, t.Provenance, *t.EntryAt) {
			older = append(older, t.ID)
		}
	}
	paired, err := s.Sources.Paired(ctx, call, older)
	if err != nil {
		return nil, err
	}
	agreed := map[string]bool{}
	for _, t := range paired {
		i := slices.IndexFunc(covered, func(c source.Coverage) bool { return c.Provenance == t.Provenance && c.Has(*t.ExitAt) })
		if i < 0 {
			continue
		}
		lacking, err := s.Positions.Unsupported(ctx, call.Book, t.Provenance, t.Symbol, source.Period{From: covered[i].From, To: *t.ExitAt})
		if err != nil {
			return nil, err
		}
		agreed[t.TradeID] = !slices.ContainsFunc(lacking, func(id string) bool { return !confirms[id] })
	}
	return slices.DeleteFunc(claims, func(t ledger.Trade) bool { return agreed[t.ID] }), nil
}

// compareClaimedFills lists the open claimed fills that a statement of fills lacks, and those that only resemble one of its rows.
func (s *Service) compareClaimedFills(ctx context.Context, call *op.Call, d *draft, covered source.Coverage) error {
	plan, r := d.rows.fills, &d.result
	if plan == nil || d.rows.count == len(d.statement.Trades) {
		return nil
	}
	doubted := map[string]bool{}
	for _, doubt := range plan.Doubts {
		if doubted[doubt.Claim.FillID] = true; len(r.DoubtfulFills) < source.MaxListed {
			r.DoubtfulFills = append(r.DoubtfulFills, FillDoubt{Claimed: doubt.Claim.View(), Confirmed: doubt.Confirmed.View()})
		}
	}
	open, err := s.Positions.Unconfirmed(ctx, call.Book, covered.Provenance, &covered.From, &covered.To, source.MaxListed)
	r.UnconfirmedFills = slices.DeleteFunc(open, func(f position.FillView) bool {
		return plan.Confirms[f.ID] || doubted[f.ID] && d.request.Doubtful == ""
	})
	return err
}

// FillDoubt is a claimed fill and a row of a file that may be the same.
type FillDoubt struct {
	Claimed   position.FillView `json:"claimed"`
	Confirmed position.FillView `json:"confirmed"`
}
