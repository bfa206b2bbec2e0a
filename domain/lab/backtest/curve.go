package backtest

import (
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/stats"
)

// Curve is the account at the close of each tested bar.
type Curve struct {
	// Returns are over the previous close's equity.
	Returns []float64
	// Equity and BuyAndHold are multiples of the starting equity.
	Equity, BuyAndHold []float64
	// Drawdown is the fall from the peak, as a positive fraction.
	Drawdown []float64

	series *bars.Series
}

func newCurve(series *bars.Series, returns, heldReturns []float64) Curve {
	return Curve{
		Returns: returns, Equity: compound(returns), BuyAndHold: compound(heldReturns),
		Drawdown: stats.Drawdowns(returns), series: series,
	}
}

func compound(returns []float64) []float64 {
	curve, equity := make([]float64, len(returns)), 1.0
	for i, r := range returns {
		equity = smaller(equity*(1+r), mostEquity)
		curve[i] = equity
	}
	return curve
}

// Point is one moment of a curve, in percent.
type Point struct {
	Time          time.Time `json:"time"`
	ReturnPct     float64   `json:"return_pct"`
	BuyAndHoldPct float64   `json:"buy_and_hold_pct"`
	DrawdownPct   float64   `json:"drawdown_pct"`
}

// Points thins the curve for a chart, to no more than limit points, which must be 4 or more. It keeps the
// start, the end, and each stretch's highest equity and deepest drawdown, so the chart agrees with the metrics.
func (c Curve) Points(limit int) []Point {
	n := len(c.Equity)
	stretches := n
	if n >= limit {
		stretches = max(limit/2-1, 1)
	}
	var kept []int
	for _, span := range stats.Cut(n, stretches) {
		highest, deepest := indexOfMax(c.Equity, span), indexOfMax(c.Drawdown, span)
		kept = append(kept, min(highest, deepest), max(highest, deepest))
	}
	points := []Point{{Time: c.series.OpenTime(0)}}
	for _, i := range slices.Compact(append(kept, n-1)) {
		points = append(points, Point{
			Time: c.series.CloseTime(i), ReturnPct: 100 * (c.Equity[i] - 1),
			BuyAndHoldPct: 100 * (c.BuyAndHold[i] - 1), DrawdownPct: 100 * c.Drawdown[i],
		})
	}
	return points
}

func indexOfMax(values []float64, span stats.Span) int {
	part := values[span.Start:span.End]
	return span.Start + slices.Index(part, slices.Max(part))
}
