package ledger

import (
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// Prior is both parameters of a belief's Beta distribution before any trade.
	Prior = 1.0
	// maxEvidence keeps one outsized trade from making a belief.
	maxEvidence = 2.0
	// mostParted is the most positions in [Tally.Parted]. It allows for a long and a short position in each of two accounts.
	mostParted = 4
)

// Evidence is what a position with this R, if it has one, adds to one side of a belief.
func Evidence(r *float64) float64 {
	if r == nil {
		return 1
	}
	return min(maxEvidence, math.Abs(*r))
}

// Cell names the trades that one [Tally] sums. As a filter, a blank field matches all.
type Cell struct {
	Provenance       Provenance
	Strategy, Symbol string
}

// Cell is the cell of the trade's tally, in which every spelling of an instrument has one name.
func (f Facts) Cell(book op.Book) Cell {
	return Cell{f.Provenance, f.Strategy, book.Instrument(f.Symbol).Name}
}

// Proposition is what the cell's belief claims, given the net result of its positions. Only real money makes a strategy profitable.
func (c Cell) Proposition(net decimal.Decimal, positions int) string {
	sample := op.Plural(positions, string(c.Provenance)+" trade")
	switch {
	case net.IsZero():
		return fmt.Sprintf("%s has broken even in %s over %s", c.Strategy, c.Symbol, sample)
	case net.IsNegative():
		return fmt.Sprintf("%s has lost %s in %s over %s", c.Strategy, net.Neg(), c.Symbol, sample)
	case c.Provenance == Live:
		return fmt.Sprintf("%s is profitable in %s so far: it has made %s over %s", c.Strategy, c.Symbol, net, sample)
	default:
		return fmt.Sprintf("%s has made %s in %s over %s", c.Strategy, net, c.Symbol, sample)
	}
}

// Tally sums a cell's trades. Every sum is exact, so the order of adding never shows.
type Tally struct {
	Cell
	// Results counts trades. The fields after it count positions.
	Results
	Positions int
	Holds     Holds

	// For and Against are the evidence of the cell's belief, in millionths.
	For, Against int64

	Lots               int
	LotSum, LotSquares decimal.Decimal

	// Multiples holds the positions that have an R.
	Multiples Histogram

	// Parted caches the latest positions to gain a second or later trade, so that a position which is never flat need not be
	// read again for each new trade.
	Parted []Observation
}

// Results sums the P&L of some trades.
type Results struct {
	Trades, Wins, Losses int
	// GrossLoss is positive.
	GrossProfit, GrossLoss decimal.Decimal
	Best, Worst            Extreme
}

// Extreme is a best or worst trade. Of equals, it is the one whose id sorts first.
type Extreme struct {
	ID  string
	PnL decimal.Decimal
}

func (r *Results) merge(other Results) {
	if order := other.Best.PnL.Cmp(r.Best.PnL); r.Trades == 0 || order > 0 || order == 0 && other.Best.ID < r.Best.ID {
		r.Best = other.Best
	}
	if order := other.Worst.PnL.Cmp(r.Worst.PnL); r.Trades == 0 || order < 0 || order == 0 && other.Worst.ID < r.Worst.ID {
		r.Worst = other.Worst
	}
	r.Trades += other.Trades
	r.Wins += other.Wins
	r.Losses += other.Losses
	r.GrossProfit = r.GrossProfit.Add(other.GrossProfit)
	r.GrossLoss = r.GrossLoss.Add(other.GrossLoss)
}

func (r Results) net() decimal.Decimal { return r.GrossProfit.Sub(r.GrossLoss) }

func (t *Tally) add(trade Trade) {
	itself := Extreme{trade.ID, trade.PnL}
	one := Results{Trades: 1, Best: itself, Worst: itself}
	switch trade.Outcome() {
	case Win:
		one.Wins, one.GrossProfit = 1, trade.PnL
	case Loss:
		one.Losses, one.GrossLoss = 1, trade.PnL.Neg()
	case Flat:
	}
	t.merge(one)
}

// observe updates the sums when a position gains a trade. It replaces was, the position before the trade, with is.
func (t *Tally) observe(was, is Observation) {
	t.count(is, 1)
	if was.Pieces == 0 {
		return
	}
	t.count(was, -1)
	if i := t.indexOf(is.Key); i >= 0 {
		t.Parted = slices.Delete(t.Parted, i, i+1)
	}
	t.Parted = append(t.Parted[max(0, len(t.Parted)+1-mostParted):], is)
}

func (t *Tally) indexOf(key PositionKey) int {
	return slices.IndexFunc(t.Parted, func(o Observation) bool { return o.Key == key })
}

// count adds a position once, or takes it out if times is -1.
func (t *Tally) count(o Observation, times int) {
	t.Positions += times
	t.Holds.count(o, times)
	r := o.KnownR()
	if weight := int64(times) * millionths(Evidence(r)); o.Net() > 0 {
		t.For += weight
	} else {
		t.Against += weight
	}
	if r != nil {
		t.Multiples.add(millionths(*r), times)
	}
	// No position has a size of 0: clients send it for "unknown".
	if o.Size() > 0 {
		lot := o.exactSize()
		signed := lot.Mul(decimalOf(times))
		t.Lots, t.LotSum, t.LotSquares = t.Lots+times, t.LotSum.Add(signed), t.LotSquares.Add(signed.Mul(lot))
	}
}

// lotVariance is the sample variance. Exact sums make the short formula safe.
func (t Tally) lotVariance() *float64 {
	return quotient(t.LotSquares.Mul(decimalOf(t.Lots)).Sub(t.LotSum.Mul(t.LotSum)), decimalOf(t.Lots*(t.Lots-1)))
}

func millionths(x float64) int64 { return int64(math.Round(x * 1e6)) }

func fromMillionths(n int64) decimal.Decimal { return decimal.New(n, -6) }
