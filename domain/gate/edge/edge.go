// Package edge estimates what the next trade of a strategy is worth, and how sure that is.
//
// A [Record] observes trades in closing order and answers at any point, in
// constant time for both. It reads no clock and no store. docs/reference/checks.md gives the method.
package edge

import (
	"math"
	"time"

	"github.com/ballast-desk/ballast/domain/stats"
)

// Cell is where a trade was made. In a question, a blank symbol or regime means the strategy's usual mix of them.
type Cell struct{ Strategy, Symbol, Regime string }

// Side is the direction that a question is about.
type Side int

// The sides.
const (
	// Either is the cell's usual mix of long and short.
	Either Side = iota
	Long
	Short
)

// Trade is one observation: a position, in however many parts it was closed.
type Trade struct {
	Cell
	Short    bool
	ClosedAt time.Time
	PnL      float64
	// R is nil when the amount risked is unknown.
	R *float64
}

// Estimate is a normal distribution over the mean result of a trade, in R. It
// is the zero value for a strategy with no trades.
type Estimate struct {
	Mean, StandardError float64
	// Spread is the root mean square of one trade's result.
	Spread float64
	// Trades counts the strategy's trades, and Weight is how many they are worth after fading.
	Trades int
	Weight float64
	// ByUsualLoss means that some of them had no R, and nothing but the strategy's usual loss to stand for 1R.
	ByUsualLoss bool
	// Profit and Loss are what the strategy's trades made and lost in money, after fading. Neither is negative.
	Profit, Loss float64
}

// Positive is the probability that the edge is above zero.
func (e Estimate) Positive() float64 {
	if e.StandardError == 0 {
		return 0.5
	}
	return math.Erfc(-e.Mean/e.StandardError/math.Sqrt2) / 2
}

// Interval holds the edge with a probability of 90%.
func (e Estimate) Interval() (low, high float64) {
	const z = 1.6448536
	return e.Mean - z*e.StandardError, e.Mean + z*e.StandardError
}

// Kelly is the share of equity to risk per R that grows it fastest, to second order. It takes the spread to be at
// least 1R, since a record of only small results has not yet shown a full loss at its stop.
func (e Estimate) Kelly() float64 {
	return stats.KellyFromMoments(e.Mean, max(1, e.Spread*e.Spread))
}

// Count counts trades, with no fading.
type Count struct{ Trades, Wins, Shorts int }

// On is the trades on one side.
func (c Count) On(side Side) int {
	return [...]int{Either: c.Trades, Long: c.Trades - c.Shorts, Short: c.Shorts}[side]
}

func (c Count) plus(t Trade) Count {
	c.Trades++
	if t.PnL > 0 {
		c.Wins++
	}
	if t.Short {
		c.Shorts++
	}
	return c
}

// Experience counts a strategy's trades: all, and those that share a cell's symbol, its regime, and both.
type Experience struct {
	Strategy, Symbol, Regime, Cell Count
	// Symbols is how many the strategy has traded.
	Symbols int
}
