package report

import (
	"math"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// byPosition is a selection in which each position's trades are merged into one, for statistics that must count a position once.
type byPosition struct {
	selection
	// pieces has, for each position, the indexes of its trades among those that were chosen.
	pieces [][]int
}

func (s selection) byPosition() byPosition {
	whole := byPosition{s, ledger.Group(s.trades, func(t *trade) ledger.PositionKey { return t.position })}
	if len(whole.pieces) == len(s.trades) {
		return whole
	}
	whole.trades = make([]*trade, len(whole.pieces))
	for i, pieces := range whole.pieces {
		whole.trades[i] = s.merge(pieces)
	}
	return whole
}

// merge makes one trade of a position's. It closes with the last, opens with the earliest,
// has the first regime and confidence that were stated, and the furthest excursion.
func (s selection) merge(pieces []int) *trade {
	last := s.trades[pieces[len(pieces)-1]]
	if len(pieces) == 1 {
		return last
	}
	whole, regime := *last, ""
	whole.pnl, whole.confidence = amount{}, math.NaN()
	var sum ledger.Position
	for _, i := range pieces {
		t := s.trades[i]
		sum, whole.pnl = sum.With(t.piece()), whole.pnl.plus(t.pnl)
		if t.opened < whole.opened {
			whole.opened, whole.localOpen = t.opened, t.localOpen
		}
		whole.hasEntry, whole.closedBy = whole.hasEntry || t.hasEntry, max(whole.closedBy, t.closedBy)
		if regime == "" {
			whole.setup, regime = t.setup, s.setupOf(t).regime
		}
		if !stated(whole.confidence) {
			whole.confidence = t.confidence
		}
		if !stated(whole.excursion) || t.excursion > whole.excursion {
			whole.excursion = t.excursion
		}
	}
	whole.result, whole.r, whole.lot = whole.pnl.float(), sum.R(), math.NaN()
	if sum.Size() > 0 {
		whole.lot = sum.Size()
	}
	return &whole
}

func (t *trade) piece() ledger.Piece {
	piece := ledger.Piece{PnL: t.result, R: t.r, Risk: t.risk, Stop: t.stop}
	if stated(t.lot) {
		piece.Size = t.lot
	}
	return piece
}

// spread turns one value for each position into one for each chosen trade. Every trade gets its position's value.
func spread[T any](whole byPosition, found []T) []T {
	each := make([]T, whole.coverage.TradeCount)
	for position, pieces := range whole.pieces {
		for _, i := range pieces {
			each[i] = found[position]
		}
	}
	return each
}
