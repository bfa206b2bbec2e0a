package report

import (
	"math"
	"slices"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	// LosingStreak is the first that the gate does not forgive.
	LosingStreak = 3
)

// habit is a faded mean of log lots, so that a book's growth is not taken for a change of size.
type habit struct {
	lots         int
	weight, logs float64
}

type strategySymbol struct{ strategy, symbol string }

func (s setup) strategySymbol() strategySymbol { return strategySymbol{s.Strategy, s.Symbol} }

func (s selection) afterLosses(found *findings) []AfterLosses {
	var results [LosingStreak + 1]group
	var sizes [LosingStreak + 1]sample
	habitOf, keys := groupSetups(s.journal.setups, setup.strategySymbol)
	habits := make([]habit, len(keys))
	for i, losses := range s.lossesBefore() {
		t := s.trades[i]
		if results[losses].observe(t); !stated(t.lot) {
			continue
		}
		usual, size := &habits[habitOf[t.setup]], math.Log(t.lot)
		if usual.lots >= gate.LotsForHabit {
			sizes[losses].add(t.localClose.day, size-usual.logs/usual.weight)
		}
		if losses == 0 {
			*usual = habit{usual.lots + 1, gate.HabitKept*usual.weight + 1, gate.HabitKept*usual.logs + size}
		}
	}

	rows := make([]AfterLosses, len(results))
	for losses := range rows {
		rows[losses] = AfterLosses{LossesBefore: losses, Totals: results[losses].totals(), SizedTrades: sizes[losses].count()}
		if sizes[losses].n > 0 {
			rows[losses].SizeRatio = new(memory.Round(math.Exp(sizes[losses].mean())))
		}
	}
	subject := found.Sprintf("Trades opened after %d or more losses in a row", LosingStreak)
	if shaken, rest := results[LosingStreak], allBut(results[:], LosingStreak); found.differ(ResultsAfterLosses, shaken.pnl, rest.pnl) {
		found.addGap(ResultsAfterLosses, subject, shaken, rest)
	}
	if shaken, calm := sizes[LosingStreak], sizes[0]; found.differ(SizeAfterLosses, shaken, calm) {
		if ratio := math.Exp(shaken.mean() - calm.mean()); max(ratio, 1/ratio) >= leastRatio {
			found.add(SizeAfterLosses, shaken.count()+calm.count(), "%s are %.2f times the size of those after a win (%d and %d trades).",
				subject, ratio, shaken.count(), calm.count())
		}
	}
	return rows
}

// lossesBefore has, for each trade, the losses in a row that had closed when it opened, up to LosingStreak.
// As in the book's state, a flat trade neither lengthens a streak nor ends it.
func (s selection) lossesBefore() []uint8 {
	closes, before := make([]int64, len(s.trades)), make([]uint8, len(s.trades))
	// streaks[n] is the streak once n trades have closed.
	streaks := make([]uint8, len(s.trades)+1)
	for i, t := range s.trades {
		known := i
		if i > 0 && closes[i-1] >= t.opened {
			known, _ = slices.BinarySearch(closes[:i], t.opened)
		}
		closes[i], before[i] = t.closed, streaks[known]
		switch {
		case t.pnl.negative():
			streaks[i+1] = min(LosingStreak, streaks[i]+1)
		case !t.pnl.positive():
			streaks[i+1] = streaks[i]
		}
	}
	return before
}
