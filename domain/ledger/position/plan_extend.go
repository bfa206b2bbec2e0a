package position

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// extend pairs reports that follow the stored ones against the stored lots, and applies marks.
func (s *Service) extend(ctx context.Context, call *op.Call, plan *Plan, e *edit, reports []*Report, now *standing) error {
	touched := map[string][]*Report{}
	for name := range e.marks {
		if _, again := e.since[name]; !again {
			touched[name] = nil
		}
	}
	for _, r := range reports {
		touched[r.Instrument] = append(touched[r.Instrument], r)
	}
	if err := s.readEnoughLots(ctx, plan.set, touched, now); err != nil {
		return err
	}

	var holdings lots.Holdings
	lastAt, stored, sources := map[string]time.Time{}, map[lotPlace]Lot{}, map[string]Mark{}
	for name := range touched {
		if lastAt[name] = now.renamedAt[name]; now.last[name] != nil && now.last[name].PairedAt.After(lastAt[name]) {
			lastAt[name] = now.last[name].PairedAt
		}
		for _, p := range now.positions[name] {
			plan.rows.Change.add(-1, &p, p.riskToStop())
			sources[p.ID] = Mark{Price: p.Mark, At: p.MarkedAt, Source: p.MarkSource}
			for _, lot := range p.Lots {
				stored[lotPlace{p.ID, lot.Number}] = Lot{p.ID, lot}
			}
			p.Lots, p.MarkHeard = slices.Clone(p.Lots), p.MarkSource == Claimed
			holdings.Restore(&p.Position)
		}
	}
	// Most trades take two fills.
	plan.change.Put, plan.openings.Added = make([]source.Report, 0, len(reports)/2), make([]ledger.Opening, 0, len(reports)/2)
	for _, run := range runsOf(reports) {
		fills := gather(call.Book, run)
		pair(&holdings, fills, lastAt)
		plan.openings.Added = append(plan.openings.Added, openingsOf(&holdings, fills)...)
		for _, closed := range tradesOf(&holdings, fills) {
			plan.put(closed)
		}
		holdings.Forget()
	}
	plan.rows.Added, plan.unmatched, plan.mixed = append(plan.rows.Added, reports...), holdings.Unmatched, holdings.Mixed

	for _, p := range positionsOf(call, &holdings) {
		if was, ok := sources[p.ID]; ok && was.At.Equal(p.MarkedAt) && was.Price.Equal(p.Mark) {
			p.MarkSource = was.Source
		}
		delete(sources, p.ID)
		if posted := now.posted[p.Symbol]; posted.At.After(p.MarkedAt) {
			p.mark(posted)
		}
		plan.keep(p, e.marks)
		for _, lot := range p.Lots {
			at := lotPlace{p.ID, lot.Number}
			if was, ok := stored[at]; !ok || !was.Size.Equal(lot.Size) {
				plan.rows.Lots = append(plan.rows.Lots, Lot{p.ID, lot})
			}
			delete(stored, at)
		}
	}
	// The positions still in sources, and the lots still in stored, have been closed.
	plan.rows.Dropped = slices.AppendSeq(plan.rows.Dropped, maps.Keys(sources))
	for at, lot := range stored {
		if _, dropped := sources[at.positionID]; !dropped {
			plan.rows.UsedUp = append(plan.rows.UsedUp, lot)
		}
	}
	return nil
}

// runsOf splits reports into runs that give the same result when paired one after another, so that a large file's fills
// are never all merged in memory at once.
func runsOf(reports []*Report) (runs [][]*Report) {
	const least = 1024
	start := 0
	for i, r := range reports {
		switch {
		case r.FillID != r.ID || i > 0 && r.At.Before(reports[i-1].At):
			return [][]*Report{reports}
		case i-start >= least && r.At.After(reports[i-1].At):
			runs, start = append(runs, reports[start:i]), i
		}
	}
	return append(runs, reports[start:])
}

type lotPlace struct {
	positionID string
	number     int64
}

// readEnoughLots reads further, until each position has all of its lots that the reports could close.
func (s *Service) readEnoughLots(ctx context.Context, set Set, touched map[string][]*Report, now *standing) error {
	const growth = 8
	for limit := firstLots * growth; ; limit *= growth {
		var short []string
		for name, reports := range touched {
			if slices.ContainsFunc(now.positions[name], func(p Position) bool { return p.needsMoreLots(reports) }) {
				short = append(short, name)
			}
		}
		if len(short) == 0 {
			return nil
		}
		positions, err := s.Store.Holdings(ctx, set, short, limit)()
		if err != nil {
			return err
		}
		more := byInstrument(positions)
		if maps.Copy(now.positions, more); !slices.ContainsFunc(positions, func(p Position) bool { return len(p.Lots) == limit }) {
			return nil
		}
	}
}

func (p *Position) needsMoreLots(reports []*Report) bool {
	var read, closing decimal.Decimal
	for _, lot := range p.Lots {
		read = read.Add(lot.Size)
	}
	for _, r := range reports {
		if r.Direction() != p.Side {
			closing = closing.Add(r.Quantity.Abs())
		}
	}
	return read.LessThan(p.Size) && read.LessThan(closing)
}
