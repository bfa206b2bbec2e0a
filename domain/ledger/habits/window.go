package habits

import (
	"iter"
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// windowTrades is how many live trades the usual risk is measured over, so that the report does not slow as a book grows.
	windowTrades = 5000
	// leastR is the smallest sum of R that is used as a divisor. The sum is about zero if all the trades were flat.
	leastR = 1e-6
)

// window is the projection of a book's latest live trades, in closing order.
type window struct {
	book   op.Book
	loaded bool
	trades []result
	// cells numbers each strategy and symbol, so that a pass over the trades needs no map.
	cells map[ledger.Cell]int
}

// result is what is kept of a trade.
type result struct {
	ledger.Place
	ledger.Piece
	position ledger.PositionKey
	cell     int
}

func newWindow(book op.Book) *window { return &window{book: book, cells: map[ledger.Cell]int{}} }

// Apply returns false if a trade has changed after the first load, since a trade that was dropped from the window may then
// belong in it again.
func (w *window) Apply(trades iter.Seq[ledger.Trade]) bool {
	for t := range trades {
		if w.loaded && (t.Corrected || t.Revised || t.Voided) {
			return false
		}
		if t.Voided || t.Provenance != ledger.Live {
			continue
		}
		cell := t.Cell(w.book)
		if _, known := w.cells[cell]; !known {
			w.cells[cell] = len(w.cells)
		}
		kept := result{t.Place(), t.Piece(), t.PositionKey(w.book), w.cells[cell]}
		at, _ := slices.BinarySearchFunc(w.trades, kept.Place, func(r result, p ledger.Place) int { return r.Compare(p) })
		w.trades = slices.Insert(w.trades, at, kept)
		w.trades = w.trades[max(0, len(w.trades)-windowTrades):]
	}
	w.loaded = true
	return true
}

// Bytes estimates the memory held, with ids, names and slack.
func (w *window) Bytes() int64 {
	const tradeBytes, cellBytes = 200, 200
	return int64(tradeBytes*len(w.trades) + cellBytes*len(w.cells))
}

// usualRisks gives each cell's usual risk per position (1R), as a share of the equity just before its first piece closed. It works back from
// the present equity, through cash that is in order. It divides sums, so that a tiny trade with a rounded R cannot skew it.
func (w *window) usualRisks(equity float64, cash []ledger.Adjustment) map[ledger.Cell]float64 {
	before := make([]float64, len(w.trades))
	for i, t := range slices.Backward(w.trades) {
		for ; len(cash) > 0 && cash[len(cash)-1].Compare(t.Place) > 0; cash = cash[:len(cash)-1] {
			if later := &cash[len(cash)-1]; !later.Voided {
				equity -= later.Signed().InexactFloat64()
			}
		}
		equity -= t.PnL
		before[i] = equity
	}
	shares, multiples := make([]float64, len(w.cells)), make([]float64, len(w.cells))
	for _, pieces := range ledger.Group(w.trades, func(t result) ledger.PositionKey { return t.position }) {
		var position ledger.Position
		for _, i := range pieces {
			position = position.With(w.trades[i].Piece)
		}
		if r, equity, cell := position.R(), before[pieces[0]], w.trades[pieces[0]].cell; !math.IsNaN(r) && equity > 0 {
			shares[cell] += math.Abs(position.Net()) / equity
			multiples[cell] += math.Abs(r)
		}
	}
	risks := map[ledger.Cell]float64{}
	for cell, i := range w.cells {
		if multiples[i] > leastR {
			risks[cell] = shares[i] / multiples[i]
		}
	}
	return risks
}
