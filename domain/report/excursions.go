package report

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// mostExcursions bounds the rows, and so the comparisons.
const mostExcursions = 10

// adversity is a strategy's trades in a symbol that state an excursion. Its unit is
// the sender's, so those of different symbols or strategies are never pooled.
type adversity struct {
	strategySymbol
	trades []*trade
}

func (s selection) excursions(found *findings) (rows []Excursion) {
	cellOf, keys := groupSetups(s.journal.setups, setup.strategySymbol)
	cells := make([]adversity, len(keys))
	for _, t := range s.trades {
		if stated(t.excursion) && t.result != 0 {
			i := cellOf[t.setup]
			cells[i].strategySymbol, cells[i].trades = keys[i], append(cells[i].trades, t)
		}
	}
	// Drop the groups with only zeros, which is what a client sends when it does not know the excursion.
	cells = slices.DeleteFunc(cells, func(a adversity) bool {
		return !slices.ContainsFunc(a.trades, func(t *trade) bool { return t.excursion > 0 })
	})
	slices.SortFunc(cells, func(a, b adversity) int {
		return cmp.Or(len(b.trades)-len(a.trades), cmp.Compare(a.strategy, b.strategy), cmp.Compare(a.symbol, b.symbol))
	})

	var clearest Excursion
	least := 1.0
	for _, cell := range cells[:min(len(cells), mostExcursions)] {
		row, chance := cell.measure(found)
		if rows = append(rows, row); chance < least {
			clearest, least = row, chance
		}
	}
	if least < 1 && beyondChance(least, len(rows)) {
		found.add(AdverseExcursion, clearest.Winners+clearest.Losers,
			"Nine in ten winners of %s in %s went no more than %s against it, and %.0f%% of losers went further (%d winners and %d losers).",
			clearest.Strategy, clearest.Symbol, found.figure(*clearest.WinnersP90), 100**clearest.LosersBeyond, clearest.Winners, clearest.Losers)
	}
	return rows
}

// measure summarises the excursions. It also returns the p-value for how much more
// often losers than winners pass the winners' 90th percentile.
func (a adversity) measure(found *findings) (row Excursion, chance float64) {
	var winners, losers []float64
	for _, t := range a.trades {
		if t.pnl.negative() {
			losers = append(losers, t.excursion)
		} else {
			winners = append(winners, t.excursion)
		}
	}
	slices.Sort(winners)
	slices.Sort(losers)
	row = Excursion{
		Strategy: a.strategy, Symbol: a.symbol, Winners: len(winners), Losers: len(losers),
		WinnersMedian: quantile(winners, 0.5), WinnersP90: quantile(winners, 0.9), LosersMedian: quantile(losers, 0.5),
	}
	if row.Winners == 0 || row.Losers == 0 {
		return row, 1
	}
	var winnersBeyond, losersBeyond sample
	for _, t := range a.trades {
		side := &winnersBeyond
		if t.pnl.negative() {
			side = &losersBeyond
		}
		side.add(t.localClose.day, oneIf(t.excursion > *row.WinnersP90))
	}
	found.tested(AdverseExcursion, winnersBeyond.enough() && losersBeyond.enough())
	if row.LosersBeyond = new(ledger.Round(losersBeyond.mean())); losersBeyond.mean() <= winnersBeyond.mean() {
		return row, 1
	}
	return row, chanceOfGap(winnersBeyond, losersBeyond)
}

// quantile is the nearest-rank one, so it is a value that was sent.
func quantile(sorted []float64, share float64) *float64 {
	if len(sorted) == 0 {
		return nil
	}
	return new(stat.Quantile(share, stat.Empirical, sorted, nil))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
