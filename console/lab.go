package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// labDays is the period that the lab's forms start with: long enough for a pattern to make the trades that are asked of it.
const labDays = "365"

func labRoutes() []route {
	return []route{
		get("/lab", showSeriesList),
		get("/lab/bars", showSeries),
		get("/lab/bars/new", onlyIf(market.Upload, showNewSeries)),
		post("/lab/bars/upload", uploadBars),
		post("/lab/bars/fetch", fetchBars),
		post("/lab/bars/delete", deleteSeries),

		get("/lab/backtest", showPatternEditor),
		post("/lab/backtest", runBacktest),

		get("/lab/runs", showRuns),
		get("/lab/runs/new", onlyIf(lab.Evolve, showNewRun)),
		post("/lab/runs/new", startRun),
		get("/lab/runs/view", showRun),
		post("/lab/runs/cancel", cancelRun),
		get("/lab/runs/pattern", showHypothesis),
		post("/lab/runs/lesson", learnFromHypothesis),
	}
}

func (v *visit) labTabs(current string) []ui.Link {
	tabs := []ui.Link{{Title: "Series", URL: v.url("/lab")}, {Title: "Backtest", URL: v.url("/lab/backtest")}, {Title: "Runs", URL: v.url("/lab/runs")}}
	for i := range tabs {
		tabs[i].Current = tabs[i].Title == current
	}
	return tabs
}

func showSeriesList(v *visit) error {
	listing, err := call(v, market.List, op.None{})
	if err != nil {
		return err
	}
	return v.render("Lab", seriesListPage(v, listing.Series))
}

func showSeries(v *visit) error {
	in, err := bind[market.CandlesInput](v)
	if err != nil {
		return err
	}
	candles, err := call(v, market.GetCandles, in)
	if op.Is(err, op.InvalidArgument) || op.Is(err, op.NotFound) {
		return v.refuse(err, func(v *visit) error { return v.render(in.Symbol, seriesPage(v, in.Symbol, nil)) })
	} else if err != nil {
		return err
	}
	return v.render(barsName(candles.Summary), seriesPage(v, barsName(candles.Summary), &candles))
}

func showNewSeries(v *visit) error { return v.render("Add bars", newSeriesPage(v)) }

func uploadBars(v *visit) error {
	files, err := v.readFiles(&market.Upload.Definition)
	if err != nil {
		return v.refuse(err, showNewSeries)
	}
	stored, err := submitFile(v, market.Upload, files, nil)
	if err != nil {
		return v.refuse(err, showNewSeries)
	}
	return v.render("Bars stored", storedBarsPage(v, stored))
}

func fetchBars(v *visit) error {
	fetched, err := submit(v, market.Fetch)
	if err != nil {
		return v.refuse(err, showNewSeries)
	}
	return v.redirect(v.onBars("/lab/bars", fetched.Summary))
}

func deleteSeries(v *visit) error {
	if _, err := submit(v, market.Delete); err != nil {
		return v.refuse(err, showSeriesList)
	}
	return v.done(v.url("/lab"), "The series is deleted.")
}

func barsName(s market.Summary) string { return s.Symbol + " " + string(s.Timeframe) }

func barsPeriod(s market.Summary) string {
	return format.Date(s.StartDate, time.UTC) + " to " + format.Date(s.EndDate, time.UTC)
}

// windowOf asks for exactly these bars, as names and values in turn.
func windowOf(s market.Summary) []string {
	const day = 24 * time.Hour
	start, end, layout := s.StartDate, s.EndDate.Add(s.Timeframe.Duration()), time.RFC3339Nano
	if start.Truncate(day).Equal(start) && end.Truncate(day).Equal(end) {
		// A bare date as the end includes its day.
		end, layout = end.Add(-day), time.DateOnly
	}
	return []string{"symbol", s.Symbol, "timeframe", string(s.Timeframe), "start", start.Format(layout), "end", end.Format(layout)}
}

// dayOrText is the type of a window's field. A date picker would drop a bound that lies within a day, and so change the bars.
func dayOrText(bound string) string {
	if _, err := time.Parse(time.DateOnly, bound); bound != "" && err != nil {
		return "text"
	}
	return "date"
}

func (v *visit) onBars(path string, s market.Summary) string { return v.url(path, windowOf(s)...) }

// firstWindow starts a form on the bars that the address names, else on the team's newest series.
func (v *visit) firstWindow() (url.Values, error) {
	first := values("timeframe", string(bars.Hour), "days", labDays, "fee_pct", "0.1", "slippage_pct", "0")
	if v.query("symbol") != "" {
		for _, name := range []string{"symbol", "timeframe", "start", "end"} {
			first.Set(name, v.query(name))
		}
		return first, nil
	}
	listing, err := call(v, market.List, op.None{})
	if len(listing.Series) > 0 {
		newest := slices.MaxFunc(listing.Series, func(a, b market.Series) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
		first.Set("symbol", newest.Symbol)
		first.Set("timeframe", string(newest.Timeframe))
	}
	return first, err
}

// verbatim are choices whose labels keep their exact spelling.
func verbatim[S ~string](values []S) []ui.Option {
	options := make([]ui.Option, len(values))
	for i, value := range values {
		options[i] = ui.Option{Value: string(value), Label: string(value)}
	}
	return options
}

func priceChart(candles market.Candles) chart.Candles {
	drawn := chart.Candles{Title: candles.Symbol, Zone: time.UTC}
	for _, c := range candles.Candles {
		drawn.Candles = append(drawn.Candles, chart.Candle{Time: c.Time, Open: c.Open, High: c.High, Low: c.Low, Close: c.Close})
	}
	return drawn
}
