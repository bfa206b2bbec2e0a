package research

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// shownTrades keeps a backtest's page light. The operation lists more.
const shownTrades = 500

// barsHashParam has, in a result's address, the hash of the bars that gave it.
const barsHashParam = "_bars"

// periodNames are in a result's address twice: as the exact period and, after an underscore, as they were typed.
var periodNames = []string{"start", "end", "days"}

// periodWarnings are the warnings about the period as it was typed. A result's URL has the exact period, which does not raise them again,
// so the URL has a parameter for each one that applied. It does not carry their text, which anyone could forge in a link.
var periodWarnings = []struct{ param, begins, says string }{
	{"_short", "The history is shorter than asked", "The history is shorter than asked. These figures are for the bars that it had."},
	{"_cached", "Cached bars were used", "Cached bars were used, since the exchange gave no newer ones when this backtest was first run."},
	{"_ended", "Binance has no bars after", "Binance had no newer bars, so the days count back from its last."},
}

// showPatternEditor starts from the hypothesis that the address names, on its run's bars and costs, or else from an example.
func showPatternEditor(v *web.Visit) error {
	first, err := firstWindow(v)
	if err != nil {
		return err
	}
	p, err := pattern.Parse([]byte(pattern.Example))
	if err != nil {
		return err
	}
	if v.Query("run_id") != "" {
		h, err := web.Call(v, lab.GetHypothesis, hypothesisRef(v))
		if err != nil {
			return err
		}
		p = h.Pattern
		maps.Copy(first, web.Values(append(windowOf(h.Run.Summary), "fee_pct", format.Exact(h.Run.FeePct), "slippage_pct", format.Exact(h.Run.SlippagePct))...))
	}
	fillEditor(first, p)
	return v.Render("Backtest", backtestPage(v, v.FormOf(v.URL("/lab/backtest"), first), nil))
}

// runBacktest records a backtest, and goes to its address.
func runBacktest(v *web.Visit) error {
	form := v.Request().PostForm
	form.Set(patternArgument, patternOf(form))
	result, err := web.Submit(v, lab.Backtest)
	if err != nil {
		return v.Refuse(atEditorField(err, form), showPatternEditor)
	}
	p, err := pattern.Parse([]byte(form.Get(patternArgument)))
	if err != nil {
		return err
	}
	// Descriptions change no result, and could make the address too long for a proxy.
	p.Description, p.Entry.Description = "", ""
	document, err := json.Marshal(p)
	if err != nil {
		return err
	}
	query := append(windowOf(result.Summary), patternArgument, string(document), barsHashParam, result.BarsHash,
		"fee_pct", format.Exact(result.FeePct), "slippage_pct", format.Exact(result.SlippagePct))
	for _, name := range periodNames {
		query = append(query, "_"+name, form.Get(name))
	}
	for _, w := range periodWarnings {
		if slices.ContainsFunc(result.Warnings, func(text string) bool { return strings.HasPrefix(text, w.begins) }) {
			query = append(query, w.param, "1")
		}
	}
	return v.Redirect(v.URL("/lab/backtest/view", query...))
}

// showBacktest works a result out again from its address, which has the pattern, the costs and the exact bars.
func showBacktest(v *web.Visit) error {
	in, err := web.Bind[lab.BacktestInput](v)
	if err != nil {
		return err
	}
	p, err := pattern.Parse(in.Pattern)
	if err != nil {
		return err
	}
	first := v.Request().URL.Query()
	fillEditor(first, p)
	for _, name := range periodNames {
		first.Set(name, first.Get("_"+name))
	}
	editor := v.FormOf(v.URL("/lab/backtest"), first)

	in.Again, in.IncludeTrades, in.IncludeCurve = true, true, true
	result, err := web.Call(v, lab.Backtest, in)
	if err != nil {
		v.NoteProblem(err)
		return v.Render("Backtest", backtestPage(v, editor, nil))
	}
	for _, w := range periodWarnings {
		if v.Query(w.param) != "" {
			result.Warnings = slices.Insert(result.Warnings, 0, w.says)
		}
	}
	if result.BarsHash != v.Query(barsHashParam) {
		result.Warnings = slices.Insert(result.Warnings, 0, "The bars have changed since this backtest was first run. These figures are for the bars as they are now.")
	}
	return v.Render("Backtest", backtestPage(v, editor, &result))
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
