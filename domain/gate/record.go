package gate

import (
	"maps"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/memory"
)

// result is what the checks keep of a trade.
type result struct {
	edge.Trade
	id   string
	live bool
	// lot is 0 when unknown.
	lot float64
}

// resultOf reports false for a trade that is no evidence.
func resultOf(t memory.Trade) (result, bool) {
	if t.Voided || t.Provenance == memory.Mock {
		return result{}, false
	}
	r := result{id: t.ID, live: t.Provenance == memory.Live, Trade: edge.Trade{
		Cell:  edge.Cell{Strategy: t.Strategy, Symbol: t.Symbol, Regime: t.Regime},
		Short: t.Direction == memory.Short, ClosedAt: t.ClosedAt(), PnL: t.PnL.InexactFloat64(), R: t.R(),
	}}
	if t.LotSize != nil {
		r.lot = t.LotSize.InexactFloat64()
	}
	return r, true
}

func (r result) position() memory.Position { return memory.Position{At: r.ClosedAt, ID: r.id} }

// record is the fold of a book's results, in closing order.
type record struct {
	live *edge.Record
	// withSimulated has paper and backtest trades too. It is nil until there is one.
	withSimulated *edge.Record
	habits        habits
}

func newRecord() *record { return &record{live: edge.NewRecord(), habits: habits{}} }

func (r *record) observe(t result) {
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
	clone := &record{live: r.live.Clone(), habits: maps.Clone(r.habits)}
	if r.withSimulated != nil {
		clone.withSimulated = r.withSimulated.Clone()
	}
	return clone
}

// excerpt is a copy on which to try what further trades in one cell would do to the evidence.
func (r *record) excerpt(cell edge.Cell) *record {
	excerpt := &record{live: r.live.Excerpt(cell), habits: habits{}}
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
