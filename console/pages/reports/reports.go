package reports

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/report"
)

// reportView is a report's page, with the choice of trades that its links carry along.
type reportView struct {
	*web.Visit
	report.Coverage
	strategy, symbol string
}

func reportOf(v *web.Visit, coverage report.Coverage) reportView {
	return reportView{Visit: v, Coverage: coverage, strategy: strings.TrimSpace(v.Query("strategy_name")), symbol: strings.TrimSpace(v.Query("symbol"))}
}

// renderReport renders a report. If the URL names no provenance, it redirects as needed to the one closest to live that
// the book has, since a book may have no live trades, as with a demo account's statement.
func (r reportView) renderReport(title string, content templ.Component) error {
	if r.Query("provenance") == "" && len(r.Holdings) > 0 && r.Holdings[0].Provenance != r.Provenance {
		query := r.Request().URL.Query()
		query.Set("provenance", string(r.Holdings[0].Provenance))
		return r.Redirect(web.WithQuery(r.Request().URL.Path, query))
	}
	return r.Render(title, content)
}

func (r reportView) filtered() bool { return r.strategy != "" || r.symbol != "" }

// tradesURL opens the report's trades, narrowed by more of the Trades page's filters.
func (r reportView) tradesURL(filters ...string) string {
	return r.URL("/trades", append([]string{"provenance", string(r.Provenance), "strategy", r.strategy, "symbol", r.symbol}, filters...)...)
}

// reportURL is one of the reports on the same trades.
func (r reportView) reportURL(path string, query ...string) string {
	return r.URL(path, append([]string{"provenance", r.Query("provenance"), "strategy_name", r.strategy, "symbol", r.symbol}, query...)...)
}

// otherKinds reports whether the book has trades of a provenance that the report is not of.
func (r reportView) otherKinds() bool {
	return len(r.Holdings) > 1 || len(r.Holdings) == 1 && r.Holdings[0].Provenance != r.Provenance
}

func (r reportView) provenanceLinks() (links []ui.Link) {
	for _, held := range r.Holdings {
		links = append(links, ui.Link{
			Title: CountOf(held.TradeCount, string(held.Provenance)), Current: held.Provenance == r.Provenance,
			URL: r.URL(r.Tab.Path(), "provenance", string(held.Provenance)),
		})
	}
	return links
}

func (r reportView) strategyOptions() []ui.Option {
	options := []ui.Option{{Label: "All"}}
	for _, name := range r.StrategyNames {
		options = append(options, ui.Option{Value: name, Label: name})
	}
	return options
}

// inCurrency heads a column or a figure of money.
func (r reportView) inCurrency(title string) string { return title + " (" + r.Currency + ")" }

// CountOf counts trades of a kind, as in "2 paper trades".
func CountOf(n int, kind string) string { return format.Plural(n, kind+" trade", kind+" trades") }

func winRate(totals report.Totals) string {
	return format.Optional(totals.WinRate, func(percent float64) string { return format.Rate(percent / 100) })
}
