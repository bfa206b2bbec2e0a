package memory

import (
	"fmt"
	"math"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory/rank"
)

// Cell names the trades that one [Tally] sums. As a filter, a blank field matches all.
type Cell struct {
	Provenance       Provenance
	Strategy, Symbol string
}

func (f Facts) cell() Cell { return Cell{f.Provenance, f.Strategy, f.Symbol} }

func (c Cell) proposition() string {
	return fmt.Sprintf("%s is profitable in %s", c.Strategy, c.Symbol)
}

// Tally sums a cell's trades. Every sum is exact, so the order of adding never shows.
type Tally struct {
	Cell
	Results
	Holds Holds

	// For and Against are the evidence of the cell's belief, in millionths.
	For, Against int64

	Lots               int
	LotSum, LotSquares decimal.Decimal

	// Multiples holds the trades that have an R, and PnLWithR the sum of their |pnl|.
	Multiples Histogram
	PnLWithR  decimal.Decimal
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
	t.Holds.add(trade.PnL, trade.Hold())

	r := trade.R()
	if weight := millionths(rank.Evidence(r)); trade.Outcome() == Win {
		t.For += weight
	} else {
		t.Against += weight
	}
	if r != nil {
		t.Multiples.add(millionths(*r))
		t.PnLWithR = t.PnLWithR.Add(trade.PnL.Abs())
	}
	// No position has a size of 0: clients send it for "unknown".
	if lot := trade.LotSize; lot != nil && lot.IsPositive() {
		t.Lots, t.LotSum, t.LotSquares = t.Lots+1, t.LotSum.Add(*lot), t.LotSquares.Add(lot.Mul(*lot))
	}
}

// lotVariance is the sample variance. Exact sums make the short formula safe.
func (t Tally) lotVariance() *float64 {
	return quotient(t.LotSquares.Mul(whole(t.Lots)).Sub(t.LotSum.Mul(t.LotSum)), whole(t.Lots*(t.Lots-1)))
}

// usualRisk is the amount that 1R stood for. As a ratio of sums, it is not thrown by a scratch trade whose R was rounded.
func (t Tally) usualRisk() *float64 { return quotient(t.PnLWithR, t.Multiples.absoluteSum()) }

func millionths(x float64) int64 { return int64(math.Round(x * 1e6)) }

func fromMillionths(n int64) decimal.Decimal { return decimal.New(n, -6) }
