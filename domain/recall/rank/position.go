package rank

import (
	"iter"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// outcome is the result of a trade or a position. Its r is NaN when unknown.
type outcome struct{ pnl, r float64 }

// whole is a complete position, combined from the rows that the search can see.
type whole struct {
	outcome
	// first is the row with the position's context, worst the one that shows it as a warning, and last the one that closed it.
	first, worst, last int32
	// relevance is that of the most relevant piece, since the context is often on one and the reflection on another.
	relevance float64
	// worded is that piece.
	worded int32
}

// join notes which position a row is of.
func (x *Index) join(position ledger.PositionKey, slot int32) {
	key, first, known := x.byPosition.find(uint64(position), func(other int32) bool { return x.details(other).position == position })
	if !known {
		x.byPosition[key] = slot
		return
	}
	at, parted := x.partedAt[first]
	if !parted {
		at = len(x.parted)
		x.partedAt[first], x.parted = at, append(x.parted, []int32{first})
		x.part(first)
	}
	i, _ := slices.BinarySearchFunc(x.parted[at], slot, x.compareClosing)
	x.parted[at] = slices.Insert(x.parted[at], i, slot)
	x.part(slot)
}

// part marks a row as one of several pieces of a position, and stops counting it as a position by itself.
func (x *Index) part(slot int32) {
	if t := x.tag(slot); t.cell != 0 {
		c := x.cells.all[t.cell]
		x.tallies[c.group].alone.weigh(x.figures(slot).outcome, -1)
		c.parted = true
		t.cell = x.cells.number(c)
	}
}

// alone is a row that is a position by itself.
func (s *scan) alone(slot int32, relevance float64) whole {
	return whole{s.figures(slot).outcome, slot, slot, slot, relevance, slot}
}

// wholes gives the positions with several rows that are evidence for the search.
func (s *scan) wholes() iter.Seq[whole] {
	return func(yield func(whole) bool) {
		for _, slots := range s.parted {
			var sum ledger.Position
			var w whole
			for _, slot := range slots {
				if !s.viewOf(slot).group.evidence {
					continue
				}
				f, d := s.figures(slot), s.details(slot)
				if sum.Pieces == 0 {
					w.first, w.worst = slot, slot
				} else if f.pnl < s.figures(w.worst).pnl {
					w.worst = slot
				}
				sum, w.last = sum.With(ledger.Piece{PnL: f.pnl, R: f.r, Size: d.size, Risk: d.risk, Stop: d.stop}), slot
				if own := s.bearing(slot); own > w.relevance {
					w.relevance, w.worded = own, slot
				}
			}
			if w.outcome = (outcome{sum.Net(), sum.R()}); sum.Pieces > 0 && !yield(w) {
				return
			}
		}
	}
}
