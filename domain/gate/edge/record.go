package edge

import (
	"cmp"
	"maps"
	"slices"
)

// surprise caps a result, in spreads, where it updates the odds or counts as evidence about other strategies.
const surprise = 3

// Record is the faded history of one book. Use [NewRecord]. It is not safe for concurrent use.
type Record struct {
	// book sums every strategy's results, each in its own spread, on the book's count of trades.
	book       sums
	at         moment
	groupings  [len(groupings)]float64
	strategies map[string]strategy
	nodes      map[place]node
}

// strategy is one strategy's record. It decays by its own count of trades, so that other strategies' trades never erase it.
type strategy struct {
	all     node
	scale   scale
	courses [len(courses)]float64

	symbols    int
	lastSymbol string

	// inBook is its part of the book's sums, as of inBookAt.
	inBook   sums
	inBookAt moment
}

// place names a node under a strategy. The level tells trades of no stated regime from those of any.
type place struct {
	Cell
	level level
}

type level uint8

const (
	symbolLevel level = iota
	regimeLevel
	cellLevel
)

func (c Cell) at(l level) place {
	switch l {
	case symbolLevel:
		c.Regime = ""
	case regimeLevel:
		c.Symbol = ""
	case cellLevel:
	}
	return place{c, l}
}

// NewRecord returns a record of no trades.
func NewRecord() *Record {
	return &Record{groupings: firstOdds().groupings, strategies: map[string]strategy{}, nodes: map[place]node{}}
}

// Observe adds a trade, which must not have closed before the last.
func (r *Record) Observe(t Trade) {
	v := r.view(t.Cell, t.ClosedAt.UnixMicro(), 1)
	v.scale.fade(kept(r.strategies[t.Strategy].all.at, v.all.at, long))
	x := v.scale.count(t)
	u := v.scale.ruler()
	measured := result{r: max(-surprise, min(surprise, u.measure(x)))}

	f := v.forecast(u, true, true)
	next := f.reweigh(odds{v.courses, r.groupings}, measured.r)
	v.courses, r.groupings = next.courses, next.groupings

	r.book, r.at = v.book.plus(measured, v.inBook.weight), v.inBookAt
	v.inBook = v.inBook.plus(measured, 0)
	v.all = v.all.plus(t, x, v.symbol)
	if v.symbol.count.Trades == 0 {
		v.symbols++
	}
	v.lastSymbol = t.Symbol
	r.strategies[t.Strategy] = v.strategy
	r.nodes[t.at(symbolLevel)] = v.symbol.plus(t, x, v.cell)
	r.nodes[t.at(regimeLevel)] = v.regime.plus(t, x, v.cell)
	r.nodes[t.at(cellLevel)] = v.cell.plus(t, x, v.cell)
}

// Clone returns a record that shares nothing with this one.
func (r *Record) Clone() *Record {
	clone := *r
	clone.strategies, clone.nodes = maps.Clone(r.strategies), maps.Clone(r.nodes)
	return &clone
}

// Excerpt copies, in constant time, just enough of the record to observe and assess one cell. The cell must name a symbol.
func (r *Record) Excerpt(cell Cell) *Record {
	excerpt := *r
	excerpt.strategies, excerpt.nodes = map[string]strategy{}, map[place]node{}
	if s, known := r.strategies[cell.Strategy]; known {
		excerpt.strategies[cell.Strategy] = s
	}
	for _, l := range [...]level{symbolLevel, regimeLevel, cellLevel} {
		excerpt.nodes[cell.at(l)] = r.nodes[cell.at(l)]
	}
	return &excerpt
}

// Outline lists each strategy, followed by its stated regimes, in order of name. Symbols are blank.
func (r *Record) Outline() []Cell {
	var cells []Cell
	for name := range r.strategies {
		cells = append(cells, Cell{Strategy: name})
	}
	for p := range r.nodes {
		if p.level == regimeLevel && p.Regime != "" {
			cells = append(cells, p.Cell)
		}
	}
	slices.SortFunc(cells, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(a.Strategy, b.Strategy), cmp.Compare(a.Regime, b.Regime))
	})
	return cells
}

// Nodes is how many sums the record keeps, for those who bound its memory.
func (r *Record) Nodes() int { return len(r.nodes) + 2*len(r.strategies) }
