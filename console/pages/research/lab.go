package research

import (
	"net/url"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// labDays is the period that the lab's forms start with: long enough for a pattern to make the trades that are asked of it.
const labDays = "365"

func showSeriesList(v *web.Visit) error {
	listing, err := web.Call(v, market.List, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Series", seriesListPage(v, listing.Series))
}

func showSeries(v *web.Visit) error {
	in, err := web.Bind[market.CandlesInput](v)
	if err != nil {
		return err
	}
	candles, err := web.Call(v, market.GetCandles, in)
	if op.Is(err, op.InvalidArgument) || op.Is(err, op.NotFound) {
		return v.Refuse(err, func(v *web.Visit) error { return v.Render(in.Symbol, seriesPage(v, in.Symbol, nil)) })
	} else if err != nil {
		return err
	}
	return v.Render(barsName(candles.Summary), seriesPage(v, barsName(candles.Summary), &candles))
}

func showNewSeries(v *web.Visit) error { return v.Render("Add bars", newSeriesPage(v, nil)) }

func uploadBars(v *web.Visit) error {
	stored, err := storeBars(v)
	if err != nil {
		return v.Render("Add bars", newSeriesPage(v, v.RefuseFile(err)))
	}
	return v.Render("Bars stored", storedBarsPage(v, stored))
}

func storeBars(v *web.Visit) (market.Stored, error) {
	files, err := v.ReadFiles(&market.Upload.Definition)
	if err != nil {
		return market.Stored{}, err
	}
	if err := v.TieToFile(files, "symbol", "timeframe", "timezone", "time_is", "date_order", "decimal_mark", "encoding", "synthetic"); err != nil {
		return market.Stored{}, err
	}
	return web.SubmitFile(v, market.Upload, files, nil)
}

func fetchBars(v *web.Visit) error {
	fetched, err := web.Submit(v, market.Fetch)
	if err != nil {
		return v.Refuse(err, showNewSeries)
	}
	return v.Redirect(onBars(v, "/lab/bars", fetched.Summary))
}

func deleteSeries(v *web.Visit) error {
	if _, err := web.Submit(v, market.Delete); err != nil {
		return v.Refuse(err, showSeriesList)
	}
	return v.Done(v.URL("/lab"), "The series is deleted.")
}

// describeDeletion names all that deleting a series does.
func describeDeletion(s market.Summary) string {
	if s.Source == market.Binance {
		return "It leaves this list. Its bars can be fetched again."
	}
	return "Its " + format.Plural(s.BarsCount, "bar is", "bars are") + " removed for good, for the whole team. Past results keep the bars' hash, " +
		"but a backtest's address no longer gives its figures. The lab then looks for " + s.Symbol + " on Binance."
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

func onBars(v *web.Visit, path string, s market.Summary) string { return v.URL(path, windowOf(s)...) }

// firstWindow starts a form on the bars that the address names, else on the team's newest series.
func firstWindow(v *web.Visit) (url.Values, error) {
	first := web.Values("timeframe", string(bars.Hour), "days", labDays, "fee_pct", "0.1", "slippage_pct", "0")
	if v.Query("symbol") != "" {
		for _, name := range []string{"symbol", "timeframe", "start", "end"} {
			first.Set(name, v.Query(name))
		}
		if first.Get("start") != "" {
			first.Del("days")
		}
		return first, nil
	}
	listing, err := web.Call(v, market.List, op.None{})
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
