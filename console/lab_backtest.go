package console

import (
	"maps"
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// shownTrades keeps a backtest's page light. The operation lists more.
const shownTrades = 500

// showPatternEditor starts from the hypothesis that the address names, on its run's bars and costs, or else from an example.
func showPatternEditor(v *visit) error {
	first, err := v.firstWindow()
	if err != nil {
		return err
	}
	p, err := pattern.Parse([]byte(pattern.Example))
	if err != nil {
		return err
	}
	if v.query("run_id") != "" {
		h, err := call(v, lab.GetHypothesis, v.hypothesisRef())
		if err != nil {
			return err
		}
		p = h.Pattern
		maps.Copy(first, values(append(windowOf(h.Run.Summary), "fee_pct", format.Exact(h.Run.FeePct), "slippage_pct", format.Exact(h.Run.SlippagePct))...))
	}
	fillEditor(first, p)
	return v.render("Backtest", backtestPage(v, v.formOf(v.url("/lab/backtest"), first), nil))
}

func runBacktest(v *visit) error {
	form := v.request().PostForm
	form.Set(patternArgument, patternOf(form))
	in, err := bind[lab.BacktestInput](v)
	if err != nil {
		return v.refuse(err, showPatternEditor)
	}
	in.IncludeTrades, in.IncludeCurve = true, true
	result, err := call(v, lab.Backtest, in)
	if err != nil {
		return v.refuse(atEditorField(err, form), showPatternEditor)
	}
	return v.render("Backtest", backtestPage(v, v.form(v.url("/lab/backtest")), &result))
}

// pct shows a figure that is in percent already.
func pct(percent float64) string { return format.Percent(percent / 100) }

func signedPct(percent float64) string {
	if percent > 0 {
		return "+" + pct(percent)
	}
	return pct(percent)
}

func costsText(c backtest.Costs) string {
	return "Fees of " + format.Exact(c.FeePct) + "% a side, and slippage of " + format.Exact(c.SlippagePct) + "%"
}

func curveOf(points []backtest.Point, value func(backtest.Point) float64) []chart.Point {
	curve := make([]chart.Point, len(points))
	for i, p := range points {
		curve[i] = chart.Point{X: chart.At(p.Time), Y: value(p)}
	}
	return curve
}

func backtestEquity(points []backtest.Point) chart.Lines {
	return chart.Lines{Title: "Equity", X: chart.Time(time.UTC), Y: chart.Number("From 100, all of it in each trade", 2), Series: []chart.Series{
		{Name: "Pattern", Points: curveOf(points, func(p backtest.Point) float64 { return 100 + p.ReturnPct })},
		{Name: "Buy and hold", Tone: ui.Neutral, Points: curveOf(points, func(p backtest.Point) float64 { return 100 + p.BuyAndHoldPct })},
	}}
}

func backtestDrawdown(points []backtest.Point) chart.Lines {
	return chart.Lines{Title: "Drawdown", X: chart.Time(time.UTC), Y: chart.Percent("From the peak"), Short: true, Series: []chart.Series{
		{Name: "Drawdown", Shape: chart.Area, Tone: ui.Bad, Points: curveOf(points, func(p backtest.Point) float64 { return -p.DrawdownPct / 100 })},
	}}
}
