package report

import (
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// A long curve is cut into equal stretches of time, each a few pixels wide, and keeps only a few points of each.
const stretches, pointsPerStretch = 200, 4

// balance is a book's state after a number of entries.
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

// adjust applies a deposit, a withdrawal or a reset. It uses [ledger.State], so that the peak moves by the same rule.
func (b *balance) adjust(a ledger.Adjustment) {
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

func (b *balance) state() ledger.State {
	return ledger.State{Equity: b.equity.decimal(), Peak: b.peak.decimal()}
}

// sizing gives the result of the chosen trade at an index.
type sizing func(index int) amount

func (s selection) asTraded(index int) amount { return s.trades[index].pnl }

// walk visits the balance before the first entry, and after each.
func (s selection) walk(book op.Book, pnlOf sizing, visit func(*balance)) {
	adjustments, opening := s.adjustments(), amountOf(book.StartingEquity)
	start, _ := s.span()
	b := &balance{at: start, equity: opening, peak: opening}
	visit(b)
	for i, t := range s.trades {
		for ; len(adjustments) > 0 && t.follows(adjustments[0]); adjustments = adjustments[1:] {
			b.adjust(adjustments[0])
			visit(b)
		}
		b.closeTrade(t.closed, pnlOf(i))
		visit(b)
	}
	for _, a := range adjustments {
		b.adjust(a)
		visit(b)
	}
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

// curves returns one curve for each sizing. All have their points at the same entries, so any two can be compared.
func (s selection) curves(book op.Book, sizings ...sizing) []Curve {
	entries := len(s.trades) + len(s.adjustments())
	long := entries > stretches*pointsPerStretch
	kept := slices.Repeat([]bool{!long && entries > 0}, entries+1)
	if long {
		for _, pnlOf := range sizings {
			s.markExtremes(book, pnlOf, kept)
		}
	}
	curves := make([]Curve, len(sizings))
	for i, pnlOf := range sizings {
		curves[i] = s.curve(book, pnlOf, kept)
	}
	return curves
}

// markExtremes keeps the opening balance, and the lowest, highest, deepest and last of each stretch.
func (s selection) markExtremes(book op.Book, pnlOf sizing, kept []bool) {
	start, end := s.span()
	width := (end-start)/stretches + 1
	// These are the opening balance until the first stretch starts.
	var lowest, highest, deepest balance
	keepWith := func(last int) {
		kept[lowest.entries], kept[highest.entries], kept[deepest.entries], kept[last] = true, true, true, true
	}
	stretchEnd := start
	s.walk(book, pnlOf, func(b *balance) {
		switch {
		case b.entries == 0:
			return
		case b.at >= stretchEnd:
			keepWith(b.entries - 1)
			lowest, highest, deepest, stretchEnd = *b, *b, *b, b.at-(b.at-start)%width+width
		case b.equity.less(lowest.equity):
			lowest = *b
		case highest.equity.less(b.equity):
			highest = *b
		}
		if b.drawdown > deepest.drawdown {
			deepest = *b
		}
	})
	keepWith(len(kept) - 1)
}

func (s selection) curve(book op.Book, pnlOf sizing, kept []bool) Curve {
	curve := Curve{StartingEquity: op.Dec(book.StartingEquity)}
	var last *balance
	s.walk(book, pnlOf, func(b *balance) {
		if last = b; kept[b.entries] {
			curve.Points = append(curve.Points, CurvePoint{At: instant(b.at), Equity: b.equity.view(), NetPnL: b.pnl.view(), DrawdownPct: ledger.Round(b.drawdown)})
			curve.MaxDrawdownPct = max(curve.MaxDrawdownPct, ledger.Round(b.drawdown))
		}
	})
	curve.NetPnL, curve.NetDeposits = last.pnl.view(), last.equity.minus(amountOf(book.StartingEquity)).minus(last.pnl).view()
	curve.CurrentEquity, curve.PeakEquity, curve.DrawdownPct = last.equity.view(), last.peak.view(), ledger.Round(last.drawdown)
	return curve
}
