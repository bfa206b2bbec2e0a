package report

import (
	"math"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// gravestLoss is the most of equity that one loss may take in the test. Ruin has no finite slope to test.
	gravestLoss = 0.5
	// skewAllowance makes the test stricter, since a record that has missed its rare large wins looks both worse and surer than it is.
	skewAllowance = 10
)

// equity is the book's at present, or 0 for a report of trades that were not risked out of it.
func (s selection) equity(book op.Book) float64 {
	if s.coverage.Provenance != memory.Live {
		return 0
	}
	cash := memory.State{Equity: book.StartingEquity, Peak: book.StartingEquity}
	for _, adjustment := range s.journal.adjustments {
		cash.Apply(adjustment.Entry())
	}
	equity := amountOf(cash.Equity)
	for i := range s.journal.trades {
		if t := &s.journal.trades[i]; s.setupOf(t).Provenance == memory.Live {
			equity = equity.plus(t.pnl)
		}
	}
	return equity.float()
}

// stake is a strategy's trades in a symbol that state an R. Its amounts and multiples are sums without sign.
type stake struct {
	amounts, multiples, netR, worstR float64
	slope                            sample
}

// share is the usual amount risked over equity, as get_behavioral_analysis has it.
func (s *stake) share(equity float64) float64 { return s.amounts / s.multiples / equity }

// sizeAgainstKelly looks for a share f beyond Kelly's. That is where growth, the mean of
// ln(1 + f R), has begun to fall, so its slope, the mean of R / (1 + f R), is below zero.
func (s selection) sizeAgainstKelly(found *findings, equity float64) {
	if equity <= 0 {
		return
	}
	stakeOf, keys := groupSetups(s.journal.setups, setup.strategySymbol)
	stakes := make([]stake, len(keys))
	for _, t := range s.trades {
		if cell := &stakes[stakeOf[t.setup]]; stated(t.r) {
			cell.amounts, cell.multiples = cell.amounts+math.Abs(t.result), cell.multiples+math.Abs(t.r)
			cell.netR, cell.worstR = cell.netR+t.r, min(cell.worstR, t.r)
		}
	}
	for _, t := range s.trades {
		if cell := &stakes[stakeOf[t.setup]]; stated(t.r) && cell.worstR < 0 {
			// The slope only falls as f rises, so a smaller share that is beyond Kelly's shows that the real one is.
			share := min(cell.share(equity), gravestLoss/-cell.worstR)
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
		if chance := chanceOf(slope.mean(), slope.squaredError(), slope.days); slope.mean() < 0 && chance < least {
			clearest, least = i, chance
		}
	}
	if least < 1 && beyondChance(least, skewAllowance*comparisons) {
		cell, key := &stakes[clearest], keys[clearest]
		found.add(SizeAgainstKelly, cell.slope.count(), "%s in %s usually risks %s%% of equity, more than Kelly allows for a record that averages %+.2fR (%d trades).",
			key.strategy, key.symbol, found.figure(100*cell.share(equity)), cell.netR/cell.slope.n, cell.slope.count())
	}
}
