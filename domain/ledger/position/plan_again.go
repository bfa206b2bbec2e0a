package position

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// pairAgain pairs the edit's instruments as they were and as they will be, and keeps the difference.
func (s *Service) pairAgain(ctx context.Context, call *op.Call, plan *Plan, e *edit, added []*Report) error {
	instruments := slices.Sorted(maps.Keys(e.since))
	history, holdings, marks := s.Store.Since(ctx, plan.set, e.since), s.Store.Holdings(ctx, plan.set, instruments, 0), s.Store.Posted(ctx, plan.set, instruments)
	reports, err1 := history()
	positions, err2 := holdings()
	posted, err3 := marks()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	for _, p := range positions {
		plan.rows.Change.add(-1, &p, p.riskToStop())
		plan.rows.Dropped = append(plan.rows.Dropped, p.ID)
	}

	stored := make(map[string]filed, len(reports))
	for _, r := range reports {
		stored[r.ID] = r.filed()
	}
	earlier, earlierFills := replay(cmp.Or(e.formerly, &call.Book), reports)
	before, opened := tradesOf(earlier, earlierFills), openingsOf(earlier, earlierFills)
	reports = append(reports, added...)
	for _, r := range reports {
		r.FillID = cmp.Or(e.links[r.FillID], r.FillID)
	}
	if e.revise != nil {
		reports = e.revise(reports)
	}
	after, fills := replay(&call.Book, reports)
	plan.compareReports(stored, reports)
	plan.compareOpenings(opened, openingsOf(after, fills))
	plan.compareTrades(before, tradesOf(after, fills))
	plan.unmatched, plan.mixed = append(plan.unmatched, after.Unmatched...), append(plan.mixed, after.Mixed...)

	latest := make(map[string]Mark, len(posted))
	for _, mark := range posted {
		latest[mark.Instrument] = mark
	}
	for _, p := range positionsOf(call, after) {
		if mark, ok := latest[p.Symbol]; ok {
			p.mark(mark)
		}
		plan.keep(p, e.marks)
		for _, lot := range p.Lots {
			plan.rows.Lots = append(plan.rows.Lots, Lot{p.ID, lot})
		}
	}
	return nil
}

func replay(book *op.Book, reports []*Report) (*lots.Holdings, []*fill) {
	holdings, fills := &lots.Holdings{}, gather(*book, reports)
	pair(holdings, fills, map[string]time.Time{})
	return holdings, fills
}

// filed is all of a report that an edit may change, in a form that compares with ==.
type filed struct {
	Filing
	account, multiplier, fee string
	inverse, pairRate        bool
}

func (r *Report) filed() filed {
	f := filed{Filing: r.Filing, account: r.Account, multiplier: r.Multiplier.String(), fee: r.Fee.String(), inverse: r.Inverse, pairRate: r.PairRate}
	f.PairedAt = f.PairedAt.UTC()
	return f
}

func (p *Plan) compareReports(stored map[string]filed, reports []*Report) {
	for _, r := range reports {
		switch was, ok := stored[r.ID]; {
		case !ok:
			p.rows.Added = append(p.rows.Added, r)
		case was != r.filed():
			p.rows.Changed = append(p.rows.Changed, r)
		}
		delete(stored, r.ID)
	}
	p.rows.Removed = slices.Collect(maps.Keys(stored))
}
