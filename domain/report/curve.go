package report

import (
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// A long curve is cut into equal stretches of time, a few pixels each, and keeps this many points of each at most.
const stretches, pointsPerStretch = 200, 4

// balance is a book after so many entries.
type balance struct {
	entries           int
	at                int64
	equity, peak, pnl amount
	drawdown          float64
}

func (b *balance) closeTrade(at int64, pnl amount) {
	b.equity, b.pnl = b.equity.plus(pnl), b.pnl.plus(pnl)
	if b.peak.less(b.equity) {
		b.peak = b.equity
	}
	b.advance(at)
}

// adjust leaves the rule for moving the peak to the book's state.
func (b *balance) adjust(a memory.Adjustment) {
	state := b.state()
	state.Apply(a.Entry())
	b.equity, b.peak = amountOf(state.Equity), amountOf(state.Peak)
	b.advance(a.At.UnixMicro())
}

func (b *balance) advance(at int64) {
	b.entries, b.at = b.entries+1, at
	switch {
	case b.equity.negative():
		b.drawdown = 1
	case b.equity == b.peak:
		b.drawdown = 0
	default:
		b.drawdown = b.peak.minus(b.equity).float() / b.peak.float()
	}
}

func (b *balance) state() memory.State {
	return memory.State{Equity: b.equity.decimal(), Peak: b.peak.decimal()}
}

// curve follows the book with each chosen trade's result taken from pnlOf.
func (s selection) curve(book op.Book, pnlOf func(index int) amount) Curve {
	adjustments, opening := s.adjustments(), amountOf(book.StartingEquity)
	start, end := s.span()
	b := balance{at: start, equity: opening, peak: opening}
	var line sketch
	if entries := len(s.trades) + len(adjustments); entries > 0 {
		line = sketch{kept: []balance{b}, start: start}
		if entries > stretches*pointsPerStretch {
			line.width = (end-start)/stretches + 1
		}
	}
	adjust := func() {
		b.adjust(adjustments[0])
		line.add(&b)
		adjustments = adjustments[1:]
	}
	for i, t := range s.trades {
		for len(adjustments) > 0 && t.follows(adjustments[0]) {
			adjust()
		}
		b.closeTrade(t.closed, pnlOf(i))
		line.add(&b)
	}
	for len(adjustments) > 0 {
		adjust()
	}
	line.endStretch()

	curve := Curve{
		StartingEquity: opening.view(), NetPnL: b.pnl.view(), NetDeposits: b.equity.minus(opening).minus(b.pnl).view(),
		CurrentEquity: b.equity.view(), PeakEquity: b.peak.view(), DrawdownPct: round(b.drawdown),
	}
	for _, p := range line.kept {
		curve.Points = append(curve.Points, CurvePoint{At: instant(p.at), Equity: p.equity.view(), NetPnL: p.pnl.view(), DrawdownPct: round(p.drawdown)})
		curve.MaxDrawdownPct = max(curve.MaxDrawdownPct, round(p.drawdown))
	}
	return curve
}

// span is the times of the first and the last entry.
func (s selection) span() (start, end int64) {
	start, end = math.MaxInt64, math.MinInt64
	if n := len(s.trades); n > 0 {
		start, end = s.trades[0].closed, s.trades[n-1].closed
	}
	for _, a := range s.adjustments() {
		start, end = min(start, a.At.UnixMicro()), max(end, a.At.UnixMicro())
	}
	return start, end
}

// sketch keeps the lowest, highest, deepest and last balance of each stretch. With no width, it keeps them all.
type sketch struct {
	start, width int64
	kept         []balance

	// The rest is the stretch that is being read, if open.
	open                           bool
	stretch                        int64
	lowest, highest, deepest, last balance
}

func (s *sketch) add(b *balance) {
	if s.width == 0 {
		s.kept = append(s.kept, *b)
		return
	}
	if stretch := (b.at - s.start) / s.width; !s.open || stretch != s.stretch {
		s.endStretch()
		s.open, s.stretch, s.lowest, s.highest, s.deepest = true, stretch, *b, *b, *b
	}
	if b.equity.less(s.lowest.equity) {
		s.lowest = *b
	}
	if s.highest.equity.less(b.equity) {
		s.highest = *b
	}
	if b.drawdown > s.deepest.drawdown {
		s.deepest = *b
	}
	s.last = *b
}

func (s *sketch) endStretch() {
	if !s.open {
		return
	}
	points := []balance{s.lowest, s.highest, s.deepest, s.last}
	slices.SortFunc(points, func(a, b balance) int { return a.entries - b.entries })
	s.kept, s.open = append(s.kept, slices.Compact(points)...), false
}
