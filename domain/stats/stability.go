package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Span is the periods from Start up to, and not including, End.
type Span struct{ Start, End int }

// Len is the number of periods.
func (s Span) Len() int { return s.End - s.Start }

// Cut divides n periods into consecutive blocks, whose lengths differ by at most one.
func Cut(n, blocks int) []Span {
	spans := make([]Span, blocks)
	for i := range spans {
		spans[i] = Span{i * n / blocks, (i + 1) * n / blocks}
	}
	return spans
}

// Tally is all that the Sharpe ratio of some periods needs. Tallies add.
type Tally struct {
	N            int
	Sum, Squares float64
}

// TallyOf sums the returns.
func TallyOf(returns []float64) Tally {
	t := Tally{N: len(returns)}
	for _, r := range returns {
		t.Sum += r
		t.Squares += r * r
	}
	return t
}

// TallyBlocks is the tally of each block of [Cut].
func TallyBlocks(returns []float64, blocks int) []Tally {
	tallies := make([]Tally, blocks)
	for i, span := range Cut(len(returns), blocks) {
		tallies[i] = TallyOf(returns[span.Start:span.End])
	}
	return tallies
}

// cancellation is the rounding tolerance. Squared deviations up to this share of the sum of squares count as zero.
const cancellation = 1e-10

// Sharpe is the ratio per period. There is none if the returns never vary, as when a strategy is idle.
func (t Tally) Sharpe() (ratio float64, exists bool) {
	n := float64(t.N)
	deviations := t.Squares - t.Sum*t.Sum/n
	if t.N < 2 || deviations <= cancellation*t.Squares {
		return 0, false
	}
	return t.Sum / n / math.Sqrt(deviations/(n-1)), true
}

// joined adds the chosen blocks.
func joined(blocks []Tally, chosen []int) Tally {
	var t Tally
	for _, i := range chosen {
		t.N += blocks[i].N
		t.Sum += blocks[i].Sum
		t.Squares += blocks[i].Squares
	}
	return t
}

// Window is one step of a walk forward: a block, and all the history before it.
type Window struct {
	Span
	Before, Within Tally
}

// WalkForward cuts the series into blocks and makes a window of each but the first.
// Nothing is refitted, so it shows consistency and decay, and not skill out of sample.
func WalkForward(returns []float64, blocks int) []Window {
	var windows []Window
	for _, span := range Cut(len(returns), blocks)[1:] {
		windows = append(windows, Window{Span: span, Before: TallyOf(returns[:span.Start]), Within: TallyOf(returns[span.Start:span.End])})
	}
	return windows
}

// Folds are the test sets of combinatorial purged cross-validation: every choice of
// heldOut among the groups, in lexicographic order. On one fixed series nothing is
// trained, so there is nothing to purge, and the folds overlap: no p-value follows from them.
func Folds(returns []float64, groups, heldOut int) []Tally {
	blocks := TallyBlocks(returns, groups)
	var folds []Tally
	for _, chosen := range combin.Combinations(groups, heldOut) {
		folds = append(folds, joined(blocks, chosen))
	}
	return folds
}
