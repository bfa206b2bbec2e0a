package report

import (
	"math"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// gravestLoss caps the share of equity that one loss may take in the test, because the slope is infinite at ruin.
	gravestLoss = 0.5
	// skewAllowance makes the test stricter. A record that happens to lack its rare
	// large wins looks both worse and more certain than it is.
	skewAllowance = 10
)

// equityBefore returns the book's equity just before any moment, from all of its live trades and its cash movements.
func (j journal) equityBefore(book op.Book) func(moment int64) float64 {
	live := selection{journal: j, trades: make([]*trade, 0, len(j.trades)), coverage: Coverage{Provenance: ledger.Live}}
	for i := range j.trades {
		if t := &j.trades[i]; live.setupOf(t).Provenance == ledger.Live {
			live.trades = append(live.trades, t)
		}
	}
	entries := len(live.trades) + len(j.adjustments)
	times, equities := make([]int64, 0, entries+1), make([]float64, 0, entries+1)
	live.walk(book, live.asTraded, func(b *balance) { times, equities = append(times, b.at), append(equities, b.equity.float()) })
	passed := 0
	return func(moment int64) float64 {
		// Skip times[0], which belongs to the opening balance and not to an entry.
		passed = countBefore(times[1:], moment, passed)
		return equities[passed]
	}
}

// stake is a strategy's trades in a symbol that state an R.
type stake struct {
	// amounts sums the absolute results. wholes sums what they would have been if each trade had risked all of the equity.
	amounts, wholes float64
	netR, worstR    float64
	slope           sample
}

// share is the usual share of equity at risk. It is a ratio of sums, so one
// trade opened with almost no equity cannot dominate it.
func (s *stake) share() float64 { return s.amounts / s.wholes }

// sizeAgainstKelly looks for a strategy that usually risks more than the Kelly fraction.
// It tests whether the mean of [stats.GrowthSlope] is below zero at that risk.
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
			// Capping the share is safe: if the smaller share is above the Kelly fraction, so is the real one.
			share := min(cell.share(), gravestLoss/-cell.worstR)
			cell.slope.add(t.localClose.day, stats.GrowthSlope(share, t.r))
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
