package report

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/op"
)

func TestAmountsAreAsExactAsDecimals(t *testing.T) {
	texts := []string{"0", "0.1", "-0.2", "12.340000000000003", "-1e-40", "999999999999999.9999999999999999999999999999999999999999", "-999999999999999"}
	for _, first := range texts {
		for _, second := range texts {
			x, y := decimal.RequireFromString(first), decimal.RequireFromString(second)
			a, b := amountOf(x), amountOf(y)
			assert.Equal(t, x.Add(y).String(), a.plus(b).decimal().String())
			assert.Equal(t, x.Sub(y).Mul(decimal.New(5, -1)).String(), a.minus(b).half().decimal().String())
			assert.Equal(t, x.LessThan(y), a.less(b))
			assert.InDelta(t, x.InexactFloat64(), a.float(), x.Abs().InexactFloat64()*1e-15)
		}
	}
}

func TestALongCurveIsBoundedAndKeepsItsExtremes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var chosen selection
	equity, peak, lowest, deepest := 100_000, 100_000, 100_000, 0.0
	for i := range 20_000 {
		pnl := random.IntN(401) - 200
		equity += pnl
		peak, lowest = max(peak, equity), min(lowest, equity)
		deepest = max(deepest, float64(peak-equity)/float64(peak))
		chosen.trades = append(chosen.trades, &trade{closed: int64(i) * 1e6, pnl: amountOf(decimal.NewFromInt(int64(pnl)))})
	}
	curve := chosen.curves(op.Book{StartingEquity: decimal.NewFromInt(100_000)}, chosen.asTraded)[0]

	var levels []int
	for _, p := range curve.Points {
		levels = append(levels, int(p.Equity.IntPart()))
	}
	assert.LessOrEqual(t, len(levels), 801)
	assert.True(t, slices.IsSortedFunc(curve.Points, func(a, b CurvePoint) int { return a.At.Compare(b.At) }))
	assert.Equal(t, []int{100_000, lowest, peak, equity}, []int{levels[0], slices.Min(levels), slices.Max(levels), levels[len(levels)-1]})
	assert.InDelta(t, deepest, curve.MaxDrawdownPct, 1e-6)
}
