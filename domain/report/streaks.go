package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

const (
	// LosingStreak is the shortest run of losses that lowers the gate's score.
	LosingStreak = 3
)

// habit is a decaying mean of the logarithm of size, so that a book's slow growth is not taken for a change of size.
type habit struct {
	lots         int
	weight, logs float64
}

type strategySymbol struct{ strategy, symbol string }

func (s setup) strategySymbol() strategySymbol { return strategySymbol{s.Strategy, s.Symbol} }

func (s selection) afterLosses(found *findings, runs []run) []AfterLosses {
	var results [LosingStreak + 1]group
	var sizes [LosingStreak + 1]sample
	habitOf, keys := groupSetups(s.journal.setups, setup.strategySymbol)
	habits := make([]habit, len(keys))
	// beyondUsual is what the trades after a streak made, less what they would have at the usual size.
	var beyondUsual float64
	for i, before := range runs {
		t, losses := s.trades[i], before.losses
		if results[losses].observe(t); !stated(t.lot) {
			continue
		}
		usual, size := &habits[habitOf[t.setup]], math.Log(t.lot)
		if usual.lots >= gate.LotsForHabit {
			growth := size - usual.logs/usual.weight
			if sizes[losses].add(t.localClose.day, growth); losses == LosingStreak {
				beyondUsual += t.result * (1 - math.Exp(-growth))
			}
		}
		if losses == 0 {
			*usual = habit{usual.lots + 1, gate.HabitKept*usual.weight + 1, gate.HabitKept*usual.logs + size}
		}
	}

	rows := make([]AfterLosses, len(results))
	for losses := range rows {
		rows[losses] = AfterLosses{LossesBefore: losses, Totals: results[losses].totals(), SizedTrades: sizes[losses].count()}
		if sizes[losses].n > 0 {
			rows[losses].SizeRatio = new(ledger.Round(math.Exp(sizes[losses].mean())))
		}
	}
	subject := found.Sprintf("Trades opened after %d or more losses in a row", LosingStreak)
	if shaken, rest := results[LosingStreak], allBut(results[:], LosingStreak); found.differ(ResultsAfterLosses, shaken.pnl, rest.pnl) {
		found.addGap(ResultsAfterLosses, subject, shaken, rest)
	}
	if shaken, calm := sizes[LosingStreak], sizes[0]; found.differ(SizeAfterLosses, shaken, calm) {
		if ratio := math.Exp(shaken.mean() - calm.mean()); max(ratio, 1/ratio) >= leastRatio {
			added := found.add(SizeAfterLosses, shaken.count()+calm.count(), "%s are %.2f times the size of those after a win (%d and %d trades).",
				subject, ratio, shaken.count(), calm.count())
			if ratio > 1 {
				added.Cost = new(op.Dec(decimal.NewFromFloat(-beyondUsual).Round(usualPlaces)))
			}
		}
	}
	return rows
}

// run is some losses in a row, up to LosingStreak, and when the last of them closed.
type run struct {
	losses   uint8
	lastLoss int64
}

// runsBefore has, for each trade, the run that had closed when it opened. As in the book's state, a flat trade neither
// lengthens a run nor ends it. With a pause to obey, neither does a trade that the pause would have stopped.
// A trade with only a date joins the run when its day ends, since until then it may still have been open.
func (s selection) runsBefore(obeyed *risk.LossPause) []run {
	order := make([]int, len(s.trades))
	for i := range order {
		order[i] = i
	}
	byClosedBy := func(a, b int) int { return cmp.Compare(s.trades[a].closedBy, s.trades[b].closedBy) }
	if !slices.IsSortedFunc(order, byClosedBy) {
		slices.SortStableFunc(order, byClosedBy)
	}
	closes, before := make([]int64, len(s.trades)), make([]run, len(s.trades))
	// runs[n] is the run once n trades have closed.
	runs := make([]run, len(s.trades)+1)
	for n, i := range order {
		t := s.trades[i]
		closes[n], before[i] = t.closedBy, runs[countBefore(closes[:n], t.opened, n)]
		switch was := runs[n]; {
		case obeyed != nil && before[i].pauses(t, *obeyed), t.result == 0:
			runs[n+1] = was
		case t.pnl.negative() && was.losses == 0:
			runs[n+1] = run{1, t.closed}
		case t.pnl.negative():
			runs[n+1] = run{min(LosingStreak, was.losses+1), max(was.lastLoss, t.closed)}
		}
	}
	return before
}

// countBefore counts the sorted times that are before a moment. It is quickest if the answer is near the guess.
func countBefore(times []int64, moment int64, guess int) int {
	const near = 8
	from, to := max(guess-near, 0), min(guess+near, len(times))
	if from > 0 && times[from-1] >= moment || to < len(times) && times[to] < moment {
		from, to = 0, len(times)
	}
	count, _ := slices.BinarySearch(times[from:to], moment)
	return from + count
}
