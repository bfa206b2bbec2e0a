package gate

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// eraGrowth bounds an era's size, as a multiple of the number of positions after it. So a book has a dozen eras
// at most, and a change refolds at most four times the positions that follow it.
const eraGrowth = 3

// era is an immutable run of consecutive positions, with a checkpoint of the record at its end.
type era struct {
	// record is the fold of its positions and all earlier ones.
	record    *record
	positions int
	// first is when its earliest trade closed, and last is its last position's place in closing order.
	first time.Time
	last  ledger.Place
	// marks has the keys of its positions and the marks of its trades, sorted.
	marks []uint64
}

// markOf hashes a trade's id. The hash is even, so it never equals a position's key.
func markOf(tradeID string) uint64 { return xxhash.Sum64String(tradeID) &^ 1 }

// eras are a book's settled positions, the oldest first. A change undoes only the era that it falls in, and the later ones.
type eras []era

func (es eras) record() *record {
	if len(es) == 0 {
		return newRecord()
	}
	return es[len(es)-1].record
}

// with adds an era of the positions that come next. It leaves es as it was.
func (es eras) with(positions []*observation) eras {
	latest := positions[len(positions)-1].last()
	added := era{record: es.record().clone(), positions: len(positions), first: latest.At, last: latest, marks: make([]uint64, 0, 2*len(positions))}
	for _, p := range positions {
		added.record.observe(p.whole)
		if added.first = op.Earlier(added.first, p.pieces[0].At); p.key != 0 {
			added.marks = append(added.marks, uint64(p.key))
		}
		for _, each := range p.pieces {
			added.marks = append(added.marks, markOf(each.ID))
		}
	}
	slices.Sort(added.marks)

	es = append(slices.Clip(es), added)
	for i, later := len(es)-1, leastRecent; i > 0; i-- {
		if es[i-1].positions+es[i].positions <= eraGrowth*later {
			es = slices.Replace(es, i-1, i+1, es[i-1].join(es[i]))
		} else {
			later += es[i].positions
		}
	}
	return es
}

func (e era) join(next era) era {
	a, b, marks := e.marks, next.marks, make([]uint64, 0, len(e.marks)+len(next.marks))
	for len(a) > 0 && len(b) > 0 {
		if a[0] < b[0] {
			marks, a = append(marks, a[0]), a[1:]
		} else {
			marks, b = append(marks, b[0]), b[1:]
		}
	}
	return era{next.record, e.positions + next.positions, op.Earlier(e.first, next.first), next.last, append(append(marks, a...), b...)}
}

// before returns the index of the first era that holds the mark, or len(es) if none does.
func (es eras) before(mark uint64) int {
	for i := range es {
		if _, found := slices.BinarySearch(es[i].marks, mark); found {
			return i
		}
	}
	return len(es)
}

func (es eras) hold(key ledger.PositionKey) bool { return key != 0 && es.before(uint64(key)) < len(es) }

// endedBy counts the eras that end before a place.
func (es eras) endedBy(at ledger.Place) int {
	n := len(es)
	for n > 0 && es[n-1].last.Compare(at) >= 0 {
		n--
	}
	return n
}

func (es eras) reach(at ledger.Place) bool { return es.endedBy(at) < len(es) }
