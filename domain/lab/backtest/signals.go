package backtest

import (
	"math"
	"math/bits"

	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

const wordBits = 64

// mask has a bit for each bar.
type mask []uint64

func newMask(bars int) mask { return make(mask, (bars+wordBits-1)/wordBits) }

// next is the first bar from this one on whose bit is set, or one beyond every bar.
func (m mask) next(bar int) int {
	w := bar / wordBits
	if rest := m[w] >> (uint(bar) % wordBits); rest != 0 {
		return bar + bits.TrailingZeros64(rest)
	}
	for w++; w < len(m); w++ {
		if m[w] != 0 {
			return w*wordBits + bits.TrailingZeros64(m[w])
		}
	}
	return math.MaxInt
}

// keep clears the bars at which values, less minus if it is given, lie in none of the ranges.
func (m mask) keep(values, minus []float64, ranges []pattern.Range) {
	var differences [wordBits]float64
	for w, word := range m {
		if word == 0 {
			continue
		}
		start := w * wordBits
		chunk := values[start:min(start+wordBits, len(values))]
		if minus != nil {
			for i, value := range chunk {
				differences[i] = value - minus[start+i]
			}
			chunk = differences[:len(chunk)]
		}
		var inside uint64
		for _, r := range ranges {
			inside |= within(chunk, r)
		}
		m[w] = word & inside
	}
}

// within has a bit for each of up to 64 values that lies in the range. NaN lies in none.
// It compiles without branches, which prices would make unpredictable.
func within(values []float64, r pattern.Range) uint64 {
	var word uint64
	for i := len(values) - 1; i >= 0; i-- {
		word = word<<1 | bit(values[i] >= r.Low)&bit(values[i] <= r.High)
	}
	return word
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// tradableBars are those with an ATR above zero. Without one there is nothing to measure
// a stop by, and the RSI of 0 that flat prices have would look oversold.
func (e *Engine) tradableBars() mask {
	m := newMask(e.tested.Len())
	for w := range m {
		m[w] = math.MaxUint64
	}
	m.keep(e.Column(feature.ATR), nil, []pattern.Range{{Low: math.SmallestNonzeroFloat64, High: math.MaxFloat64}})
	return m
}

// signal sets in m the bars at whose close the rule would enter.
func (e *Engine) signal(m mask, rule pattern.Rule) {
	copy(m, e.tradable)
	if rule.Idle {
		clear(m)
	}
	for _, clause := range rule.Clauses {
		switch {
		case clause.Field.Unit == feature.Name:
			if !clause.AllowsSymbol(e.tested.Symbol) {
				clear(m)
			}
		case clause.Minus != nil:
			m.keep(e.Column(clause.Field.Name), e.Column(clause.Minus.Name), clause.Ranges)
		default:
			m.keep(e.Column(clause.Field.Name), nil, clause.Ranges)
		}
	}
}
