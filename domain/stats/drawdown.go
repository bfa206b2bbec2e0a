package stats

import "slices"

// Compound is the equity after each return, from a start of 1.
func Compound(returns []float64) []float64 {
	equity, level := make([]float64, len(returns)), 1.0
	for i, r := range returns {
		level *= 1 + r
		equity[i] = level
	}
	return equity
}

// Accumulate is the running total of amounts, from a start of 0.
func Accumulate(amounts []float64) []float64 {
	totals, total := make([]float64, len(amounts)), 0.0
	for i, amount := range amounts {
		total += amount
		totals[i] = total
	}
	return totals
}

// Drawdowns is how far compounded equity stands below its peak after each return,
// as a positive fraction. The starting equity is the first peak.
func Drawdowns(returns []float64) []float64 {
	// Equity is kept as a share of its peak, which cannot overflow however long the series.
	depths, share := make([]float64, len(returns)), 1.0
	for i, r := range returns {
		share = min(share*(1+r), 1)
		depths[i] = 1 - share
	}
	return depths
}

// AmountDrawdowns is [Drawdowns] for profits and losses in money, and is in money.
func AmountDrawdowns(amounts []float64) []float64 {
	depths, depth := make([]float64, len(amounts)), 0.0
	for i, amount := range amounts {
		depth = max(depth-amount, 0)
		depths[i] = depth
	}
	return depths
}

// MaxDrawdown is the deepest of [Drawdowns], or 0 if there are no returns.
func MaxDrawdown(returns []float64) float64 {
	if len(returns) == 0 {
		return 0
	}
	return slices.Max(Drawdowns(returns))
}
