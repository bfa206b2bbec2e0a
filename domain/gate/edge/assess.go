package edge

import (
	"math"
	"time"
)

// mixWeight is how many trades the strategy's mix of long and short counts for, beside a cell's own.
const mixWeight = 2

// Assess estimates the edge of the next trade in a cell.
func (r *Record) Assess(cell Cell, side Side, now time.Time) Estimate {
	s, known := r.strategies[cell.Strategy]
	if !known {
		return Estimate{}
	}
	cell = r.Narrow(cell)
	v := r.view(cell, max(now.UnixMicro(), r.at.micros), 0)
	u := v.scale.ruler()
	bySymbol, byRegime := cell.Symbol != "", cell.Regime != ""
	f := v.forecast(u, bySymbol, byRegime)
	b := f.blend(odds{v.courses, r.groupings})
	if side != Either {
		b = v.onSide(b, u, v.own(bySymbol, byRegime), side)
	}
	return Estimate{
		Mean: b.mean * u.spread, StandardError: math.Sqrt(b.variance) * u.spread, Spread: u.spread,
		Trades: s.all.count.Trades, Weight: v.all.sums[long].weight, ByUsualLoss: u.perMoney > 0, Profit: s.scale.profit, Loss: s.scale.loss,
	}
}

// Narrow fills in a blank symbol if the strategy has traded only one.
func (r *Record) Narrow(cell Cell) Cell {
	if s := r.strategies[cell.Strategy]; cell.Symbol == "" && s.symbols == 1 {
		cell.Symbol = s.lastSymbol
	}
	return cell
}

// Experience counts the trades that bear on a cell.
func (r *Record) Experience(cell Cell) Experience {
	s := r.strategies[cell.Strategy]
	v := view{strategy: s, symbol: r.nodes[cell.at(symbolLevel)], regime: r.nodes[cell.at(regimeLevel)], cell: r.nodes[cell.at(cellLevel)]}
	bySymbol, byRegime := cell.Symbol != "", cell.Regime != ""
	return Experience{
		Strategy: s.all.count, Symbol: v.own(bySymbol, false).count, Regime: v.own(false, byRegime).count,
		Cell: v.own(bySymbol, byRegime).count, Symbols: s.symbols,
	}
}

// view has the sums at each level from the whole book down to one cell, all decayed to the same moment.
type view struct {
	strategy
	book                 sums
	symbol, regime, cell node
}

// view returns the cell's sums as they will have decayed by the given time, and after the given number of further trades.
func (r *Record) view(cell Cell, micros int64, later int) view {
	s, known := r.strategies[cell.Strategy]
	if !known {
		s.courses = firstOdds().courses
	}
	own, book := moment{s.all.at.trades + later, micros}, moment{r.at.trades + later, micros}
	s.all = s.all.fadedTo(own)
	s.inBook, s.inBookAt = s.inBook.faded(kept(s.inBookAt, book, long)), book
	return view{
		strategy: s,
		book:     r.book.faded(kept(r.at, book, long)),
		symbol:   r.nodes[cell.at(symbolLevel)].fadedTo(own),
		regime:   r.nodes[cell.at(regimeLevel)].fadedTo(own),
		cell:     r.nodes[cell.at(cellLevel)].fadedTo(own),
	}
}

// own is the trades that match a question, which may leave the symbol or the regime open.
func (v *view) own(bySymbol, byRegime bool) *node {
	switch {
	case bySymbol && byRegime:
		return &v.cell
	case bySymbol:
		return &v.symbol
	case byRegime:
		return &v.regime
	default:
		return &v.all
	}
}

func (v *view) forecast(u ruler, bySymbol, byRegime bool) forecasts {
	others := v.book.without(v.inBook)
	var lineages [memories]lineage
	for m := range lineages {
		all, own := v.all.sums[m], v.own(bySymbol, byRegime).sums[m]
		l := lineage{otherStrategies: newPool(others, others.r), unrelated: u.pool(all.without(own)), own: u.pool(own), symbolShare: 1, regimeShare: 1}
		switch {
		case bySymbol && byRegime:
			otherSymbols, sameRegime := all.without(v.symbol.sums[m]), v.regime.sums[m].without(own)
			l.sameSymbol, l.sameRegime = u.pool(v.symbol.sums[m].without(own)), u.pool(sameRegime)
			l.unrelated = u.pool(otherSymbols.without(sameRegime))
			l.unrelated.concentration = u.pool(otherSymbols).concentration
		case bySymbol:
			l.regimeShare = l.own.concentration
		case byRegime:
			l.symbolShare, l.unrelated.concentration = l.own.concentration, u.pool(all).concentration
		default:
			l.symbolShare, l.regimeShare = l.own.concentration, regimeConcentration
		}
		lineages[m] = l
	}
	return forecast(&lineages)
}

// onSide turns a belief about a mix of longs and shorts into one about a single side. It moves the
// mean by the gap between the sides, times the other side's share of the mix.
func (v *view) onSide(b belief, u ruler, own *node, side Side) belief {
	gap := sideGap(
		u.gap(v.all.sums[long].without(v.symbol.sums[long]), v.all.shorts.without(v.symbol.shorts)),
		u.gap(v.symbol.sums[long], v.symbol.shorts))
	usual := float64(v.all.count.Shorts) / float64(v.all.count.Trades)
	shift := -(own.shorts.weight + mixWeight*usual) / (own.sums[long].weight + mixWeight)
	if side == Short {
		shift++
	}
	return belief{b.mean + shift*gap.mean, b.variance + shift*shift*gap.variance}
}
