package gate

import (
	"maps"

	"github.com/ballast-desk/ballast/domain/gate/edge"
)

// record is the fold of a book's positions, in closing order.
type record struct {
	live *edge.Record
	// withSimulated has paper and backtest trades too, and hearsay. It is nil until there is one.
	withSimulated *edge.Record
	habits        habits
	// spellings has the first way in which each strategy was written.
	spellings map[string]string
}

func newRecord() *record {
	return &record{live: edge.NewRecord(), habits: habits{}, spellings: map[string]string{}}
}

func (r *record) observe(t result) {
	if _, known := r.spellings[t.Strategy]; !known {
		r.spellings[t.Strategy] = t.spelling
	}
	if !t.live && r.withSimulated == nil {
		r.withSimulated = r.live.Clone()
	}
	if r.withSimulated != nil {
		r.withSimulated.Observe(t.Trade)
	}
	if t.live {
		r.live.Observe(t.Trade)
		r.habits.observe(t)
	}
}

// widest holds every trade that is evidence.
func (r *record) widest() *edge.Record {
	if r.withSimulated != nil {
		return r.withSimulated
	}
	return r.live
}

func (r *record) clone() *record {
	clone := &record{live: r.live.Clone(), habits: maps.Clone(r.habits), spellings: maps.Clone(r.spellings)}
	if r.withSimulated != nil {
		clone.withSimulated = r.withSimulated.Clone()
	}
	return clone
}

// excerpt is a copy on which to try what further trades in one cell would do to the evidence.
func (r *record) excerpt(cell edge.Cell) *record {
	excerpt := &record{live: r.live.Excerpt(cell), habits: habits{}, spellings: map[string]string{}}
	if r.withSimulated != nil {
		excerpt.withSimulated = r.withSimulated.Excerpt(cell)
	}
	return excerpt
}

func (r *record) nodes() int {
	nodes := r.live.Nodes() + len(r.habits)
	if r.withSimulated != nil {
		nodes += r.withSimulated.Nodes()
	}
	return nodes
}
