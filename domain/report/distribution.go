package report

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// binsEachSide is the number of bins on each side of zero, which reach to 4R. One more at each end holds everything beyond.
const binsEachSide = 8

var rBinWidth = decimal.New(5, -1)

// Bin counts the results from one value up to, but not including, another.
type Bin struct {
	From       *op.Decimal `json:"from" doc:"Null for no lower bound."`
	To         *op.Decimal `json:"to" doc:"Null for no upper bound."`
	TradeCount int         `json:"trade_count"`
}

type histogram struct {
	width   decimal.Decimal
	perUnit float64
	counts  [2*binsEachSide + 2]int
}

func newHistogram(width decimal.Decimal) *histogram {
	return &histogram{width: width, perUnit: 1 / width.InexactFloat64()}
}

func (h *histogram) add(x float64) {
	h.counts[int(max(-binsEachSide-1, min(binsEachSide, math.Floor(nudged(x)*h.perUnit))))+binsEachSide+1]++
}

// nudged keeps a value on an edge, such as 0.6 in bins of 0.2, from rounding into the bin below.
func nudged(x float64) float64 {
	const slack = 1e-12
	return x + slack*math.Abs(x)
}

// bins leaves out the empty ones at either end.
func (h *histogram) bins() (bins []Bin) {
	edge := func(i int) *op.Decimal {
		if i == 0 || i == len(h.counts) {
			return nil
		}
		return new(op.Dec(h.width.Mul(decimal.NewFromInt(int64(i - binsEachSide - 1)))))
	}
	filled := 0
	for i, count := range h.counts {
		if count > 0 || len(bins) > 0 {
			bins = append(bins, Bin{From: edge(i), To: edge(i + 1), TradeCount: count})
		}
		if count > 0 {
			filled = len(bins)
		}
	}
	return bins[:filled]
}

func (s selection) distributions(whole byPosition, all tally) (ofR, ofPnL []Bin) {
	multiples, amounts := newHistogram(rBinWidth), newHistogram(binWidth(all))
	for _, t := range s.trades {
		amounts.add(t.result)
	}
	for _, t := range whole.trades {
		if stated(t.r) {
			multiples.add(t.r)
		}
	}
	return multiples.bins(), amounts.bins()
}

// binWidth returns the smallest value of 1, 2 or 5 times a power of ten that is at least a third of the average win or loss.
func binWidth(all tally) decimal.Decimal {
	if all.wins+all.losses == 0 {
		return decimal.NewFromInt(1)
	}
	least := all.profit.plus(all.loss).float() / float64(all.wins+all.losses) / 3
	power := int32(math.Floor(math.Log10(least)))
	for _, multiple := range []int64{1, 2, 5} {
		if width := decimal.New(multiple, power); width.InexactFloat64() >= least {
			return width
		}
	}
	return decimal.New(1, power+1)
}

// between tests for a stated value that a [Bin] with these bounds would count.
func between(from, to *op.Decimal) func(x float64) bool {
	low, high := math.Inf(-1), math.Inf(1)
	if from != nil {
		low = from.InexactFloat64()
	}
	if to != nil {
		high = to.InexactFloat64()
	}
	return func(x float64) bool { return low <= nudged(x) && nudged(x) < high }
}
