package report

import (
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// gravestLoss is the most of equity that one loss may take in the test. Ruin has no finite slope to test.
	gravestLoss = 0.5
	// skewAllowance makes the test stricter, since a record that has missed its rare large wins looks both worse and surer than it is.
	skewAllowance = 10
)

// equityBefore returns the book's equity just before any moment, from all of its live trades and its cash movements.
func (j journal) equityBefore(book op.Book) func(moment int64) float64 {
	live := selection{journal: j, trades: make([]*trade, 0, len(j.trades)), coverage: Coverage{Provenance: memory.Live}}
	for i := range j.trades {
		if t := &j.trades[i]; live.setupOf(t).Provenance == memory.Live {
			live.trades = append(live.trades, t)
		}
	}
	entries := len(live.trades) + len(j.adjustments)
	times, equities := make([]int64, 0, entries+1), make([]float64, 0, entries+1)
	live.walk(book, live.asTraded, func(b *balance) { times, equities = append(times, b.at), append(equities, b.equity.float()) })
	return func(moment int64) float64 {
		// The first is the opening balance, which is no entry.
		earlier, _ := slices.BinarySearch(times[1:], moment)
		return equities[earlier]
	}
}

// stake is a strategy's trades in a symbol that state an R.
type stake struct {
	// amounts sums the results without sign, and wholes what they would have been had 1R been all the equity at each entry.
	amounts, wholes float64
	netR, worstR    float64
	slope           sample
}

// share is the usual part of equity risked. As a ratio of sums, it is not swamped by a trade that opened on almost none.
func (s *stake) share() float64 { return s.amounts / s.wholes }

// sizeAgainstKelly looks for a share f beyond Kelly's. That is where growth, the mean of
// ln(1 + f R), has begun to fall, so its slope, the mean of R / (1 + f R), is below zero.
func (s selection) sizeAgainstKelly(found *findings, equityBefore func(moment int64) float64) {
	stakeOf, keys := groupSetups(s.journal.setups, setup.strategySymbol)
	stakes := make([]stake, len(keys))
	for _, t := range s.trades {
		if !stated(t.r) {
			continue
		}
		cell := &stakes[stakeOf[t.setup]]
		cell.netR, cell.worstR = cell.netR+t.r, min(cell.worstR, t.r)
		if equity := equityBefore(t.opened); equity > 0 {
			cell.amounts, cell.wholes = cell.amounts+math.Abs(t.result), cell.wholes+math.Abs(t.r)*equity
		}
	}
	for _, t := range s.trades {
		if cell := &stakes[stakeOf[t.setup]]; stated(t.r) && cell.worstR < 0 && cell.wholes > 0 {
			// The slope only falls as f rises, so a smaller share that is beyond Kelly's shows that the real one is.
			share := min(cell.share(), gravestLoss/-cell.worstR)
			cell.slope.add(t.localClose.day, t.r/(1+share*t.r))
		}
	}

	clearest, least, comparisons := 0, 1.0, 0
	for i := range stakes {
		slope := &stakes[i].slope
		if !slope.enough() {
			continue
		}
		comparisons++
		found.tested(SizeAgainstKelly, true)
		if chance := chanceOf(slope.mean(), slope.squaredError(), slope.days); slope.mean() < 0 && chance < least {
			clearest, least = i, chance
		}
	}
	if least < 1 && beyondChance(least, skewAllowance*comparisons) {
		cell, key := &stakes[clearest], keys[clearest]
		found.add(SizeAgainstKelly, cell.slope.count(), "%s in %s usually risks %s%% of equity, more than Kelly allows for a record that averages %+.2fR (%d trades).",
			key.strategy, key.symbol, found.figure(100*cell.share()), cell.netR/cell.slope.n, cell.slope.count())
	}
}
