package research

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
	"github.com/ballast-desk/ballast/domain/validation"
)

var validationTones = map[validation.Verdict]ui.Tone{
	validation.Pass: ui.Good, validation.Caution: ui.Warn, validation.Fail: ui.Bad, validation.Insufficient: ui.Neutral,
}

var validationWords = map[validation.Verdict]string{
	validation.Pass: "Pass", validation.Caution: "Caution", validation.Fail: "Fail", validation.Insufficient: "Too little data",
}

// judged writes a result's figures and draws its charts.
type judged struct{ validation.Result }

func (j judged) inMoney() bool { return j.Stats.ReturnStats == nil }

func (j judged) annual(ratio *float64) float64 {
	if ratio == nil {
		return math.NaN()
	}
	return stats.Annualise(*ratio, j.Stats.PeriodsPerYear)
}

// sharpe is withheld from a record too short to judge, where it would only mislead.
func (j judged) sharpe() string {
	if j.Verdict == validation.Insufficient {
		return format.None
	}
	return format.Optional(j.Stats.SharpeAnnual, format.Ratio)
}

func (j judged) span() string {
	if j.Stats.FirstDate == nil {
		return format.Plural(j.Stats.Observations, "period", "periods")
	}
	times := j.Curve.Times
	first, last := times[0], times[len(times)-1]
	return format.Date(first, first.Location()) + " to " + format.Date(last, last.Location())
}

func (j judged) drawdown() string {
	if j.Stats.TradeStats == nil {
		return format.Percent(j.Stats.MaxDrawdown)
	}
	return format.Currency(j.Stats.Currency).Money(op.Dec(decimal.NewFromFloat(j.Stats.MaxDrawdown)))
}

func (j judged) drawdownNote() string {
	switch {
	case j.Stats.TradeStats == nil:
		return "From peak equity"
	case j.Stats.MaxDrawdownPct != nil:
		return format.Percent(*j.Stats.MaxDrawdownPct/100) + " at most, on closed trades"
	default:
		return j.Stats.Currency + ", on closed trades"
	}
}

// curve draws one value for each period. Dates are drawn as they were written, whatever their zone.
func (j judged) curve(title string, shape chart.Shape, tone ui.Tone, values []float64, sign float64) chart.Lines {
	lines := chart.Lines{Title: title, X: chart.Number("Period", 0), Y: chart.Percent("Of equity"), Short: shape == chart.Area}
	if j.inMoney() {
		lines.Y = chart.Money(j.Stats.Currency).Titled(cmp.Or(j.Stats.Currency, "P&L"))
	}
	points := make([]chart.Point, len(values))
	for i, value := range values {
		points[i] = chart.Point{X: float64(i + 1), Y: sign * value}
	}
	for i, t := range j.Curve.Times {
		_, offset := t.Zone()
		points[i].X = chart.At(t.Add(time.Duration(offset) * time.Second))
	}
	if len(j.Curve.Times) > 0 {
		lines.X = chart.Time(time.UTC)
		lines.X.Title = "Date"
	}
	lines.Series = []chart.Series{{Name: title, Shape: shape, Tone: tone, Points: points}}
	return lines
}

func (j judged) totalChart() chart.Lines {
	if j.inMoney() {
		return j.curve("Cumulative net P&L", chart.Step, ui.Info, j.Curve.Totals, 1)
	}
	return j.curve("Compounded return", chart.Line, ui.Info, j.Curve.Totals, 1)
}

func (j judged) drawdownChart() chart.Lines {
	return j.curve("Drawdown", chart.Area, ui.Bad, j.Curve.Drawdown, -1)
}

var annualSharpeAxis = chart.Number("Annual Sharpe", 2)

func (j judged) hurdleChart() chart.Bars {
	test := j.Tests.DSR
	bars := chart.Bars{Title: "The record against luck", X: "Ratio", Y: annualSharpeAxis, Short: true, Bars: []chart.Bar{
		{Label: "Best by luck", Value: *test.HurdleAnnual, Tone: ui.Neutral},
		{Label: "Needed to pass", Value: *test.NeededAnnual, Tone: ui.Neutral},
		{Label: "This record", Value: j.annual(test.SharpeRaw)},
	}}
	if test.NumTrials == 1 {
		bars.Bars = bars.Bars[1:]
	}
	return bars
}

func (j judged) windowsChart() chart.Bars {
	bars := chart.Bars{Title: "Each block after the first", X: "Block", Y: annualSharpeAxis, Signed: true, Short: true, Notes: "Covers"}
	for i, window := range j.Tests.WalkForward.Windows {
		bars.Bars = append(bars.Bars, chart.Bar{Label: strconv.Itoa(i+2) + " of 5", Value: j.annual(window.OOSSharpe), Note: window.Label})
	}
	return bars
}

func (j judged) regimesChart() chart.Bars {
	test := j.Tests.Regime
	bars := chart.Bars{Title: "Each regime", X: "Regime", Y: annualSharpeAxis, Signed: true, Short: true, Notes: "Sample"}
	scale, one, many := 1.0, "period", "periods"
	if test.Basis == validation.ByTags {
		bars.Y, scale, one, many = chart.Number("Sharpe per trade", 2), 1/stats.Annualise(1, j.Stats.PeriodsPerYear), "trade", "trades"
	}
	usual := []stats.Regime{stats.Bull, stats.Range, stats.Bear, stats.Crisis, stats.LowVolatility, stats.MidVolatility, stats.HighVolatility}
	names := slices.Sorted(maps.Keys(test.Regimes))
	slices.SortStableFunc(names, func(a, b string) int {
		return slices.Index(usual, stats.Regime(a)) - slices.Index(usual, stats.Regime(b))
	})
	for _, name := range names {
		regime := test.Regimes[name]
		bar := chart.Bar{Label: format.Words(name), Value: scale * j.annual(regime.Sharpe), Note: format.Plural(regime.Observations, one, many)}
		if regime.Strength == validation.TooFew {
			bar.Tone, bar.Note = ui.Neutral, bar.Note+", too few"
		}
		bars.Bars = append(bars.Bars, bar)
	}
	return bars
}

func (j judged) foldsChart() chart.Bars {
	bars := chart.Bars{Title: "Each pair of blocks, worst first", X: "Rank", Y: annualSharpeAxis, Signed: true, Short: true}
	for i, ratio := range slices.Sorted(slices.Values(j.Tests.CPCV.Sharpes)) {
		bars.Bars = append(bars.Bars, chart.Bar{Label: strconv.Itoa(i + 1), Value: j.annual(&ratio)})
	}
	return bars
}
