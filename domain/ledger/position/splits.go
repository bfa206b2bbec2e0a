package position

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// splits makes each split of one pairing act once on a position, and on its stops.
type splits struct {
	// bySymbol has the splits that are still to be paired, in order.
	bySymbol map[string][]*fill
	// waiting has the stops that were moved after one of them, and are therefore in its units.
	waiting map[string][]*Report
	// last has the latest split of each position.
	last map[*lots.Position]pairedSplit
}

// pairedSplit is a split that turned every from units of a position into to.
type pairedSplit struct {
	by       *fill
	from, to decimal.Decimal
}

func splitsOf(fills []*fill) *splits {
	s := &splits{bySymbol: map[string][]*fill{}, waiting: map[string][]*Report{}, last: map[*lots.Position]pairedSplit{}}
	for _, f := range fills {
		if f.isSplit() {
			s.bySymbol[f.Symbol] = append(s.bySymbol[f.Symbol], f)
		}
	}
	return s
}

func (f *fill) isSplit() bool {
	return f.base != nil && (f.Kind == lots.Split || f.Kind == lots.Rename && f.NewSymbol == f.Symbol)
}

// add pairs a fill, and applies a split only once. Sources may give the same split as a ratio or a quantity, and date it a day apart, so a
// duplicate is recognised by the position that both affect. The ratio wins, since a quantity may cover only part of the position.
func (s *splits) add(holdings *lots.Holdings, f *fill) {
	var p *lots.Position
	isRatio := f.From.IsPositive()
	if f.isSplit() && (isRatio && !f.From.Equal(f.To) || !isRatio && f.Kind == lots.Split) {
		p = holdings.Position(&f.Fill, f.Side)
	}
	if p == nil {
		holdings.Add(&f.Fill)
		return
	}
	was, ok := s.last[p]
	switch again := ok && f.At.Sub(was.by.At) <= reach && !f.sharesSource(was.by); {
	case again && isRatio:
		rest := f.Fill
		if rest.From, rest.To = f.From.Mul(was.to), f.To.Mul(was.from); !rest.From.Equal(rest.To) {
			holdings.Add(&rest)
		}
		s.last[p] = pairedSplit{f, f.From, f.To}
	case again && was.by.From.IsPositive():
		// The ratio has already done what this quantity would.
	case again:
		// Two quantities are those of two accounts that have no names.
		before := p.Size
		holdings.Add(&f.Fill)
		s.last[p] = pairedSplit{f, was.from.Mul(before), was.to.Mul(p.Size)}
	default:
		before := p.Size
		holdings.Add(&f.Fill)
		s.last[p] = pairedSplit{f, before, p.Size}
	}
}

// sharesSource reports whether one file or feed tells of both fills.
func (f *fill) sharesSource(other *fill) bool {
	return slices.ContainsFunc(f.reports, func(r *Report) bool {
		return r.isRow() && slices.ContainsFunc(other.reports, func(o *Report) bool { return o.ImportID == r.ImportID })
	})
}

// stopsAfter returns the stops to move now that a fill is paired. A stop is filed under the last fill that was known
// when it moved, so it must wait for any earlier split that was imported later.
func (s *splits) stopsAfter(holdings *lots.Holdings, f *fill) (due []*Report) {
	if f.isSplit() {
		s.bySymbol[f.Symbol] = s.bySymbol[f.Symbol][1:]
	}
	stops := s.waiting[f.Symbol]
	delete(s.waiting, f.Symbol)
	if len(stops) > 0 && holdings.IsFlat(f.Symbol, "") {
		// They must not pass to the next position, from which pairing may start again without them.
		stops = nil
	}
	for _, r := range f.reports {
		if r.isStop() && !r.Voided {
			stops = append(stops, r)
		}
	}
	for _, r := range stops {
		if next := s.bySymbol[r.Instrument]; len(next) > 0 && !next[0].At.After(r.At) && !holdings.IsFlat(r.Instrument, "") {
			s.waiting[r.Instrument] = append(s.waiting[r.Instrument], r)
		} else {
			due = append(due, r)
		}
	}
	return due
}
