package position

import (
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// splits keeps splits and moved stops in step during one pairing.
type splits struct {
	// bySymbol has the splits that are still to be paired, in order.
	bySymbol map[string][]*fill
	// waiting has the stops that were moved after one of them, and are therefore in its units.
	waiting map[string][]*Report
}

func splitsOf(fills []*fill) *splits {
	s := &splits{bySymbol: map[string][]*fill{}, waiting: map[string][]*Report{}}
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
