package reports

import (
	"slices"

	"github.com/ballast-desk/ballast/console/chart"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/report"
)

// mostRegimes bounds the grid, since a regime is free text.
const mostRegimes = 8

// symbolsEachEnd keeps the best and the worst of a book of many symbols.
const symbolsEachEnd = 8

// standings is what the gate says today, by strategy and regime. A blank regime is the strategy's usual mix.
type standings map[[2]string]gate.Standing

func showStrategies(v *web.Visit) error {
	results, err := web.Submit(v, report.GetStrategies)
	if err != nil {
		return err
	}
	r, today := reportOf(v, results.Coverage), standings{}
	// Mock trades are never evidence, so no verdict is about them.
	if r.Provenance != ledger.Mock && r.TradeCount > 0 {
		listed, err := web.Call(v, gate.ListStandings, gate.StandingsInput{InBook: v.InBook(), StrategyName: r.strategy, Symbol: r.symbol})
		if err != nil {
			return err
		}
		for _, strategy := range listed.Strategies {
			today[[2]string{strategy.Strategy}] = strategy.Standing
			for _, regime := range strategy.Regimes {
				today[[2]string{strategy.Strategy, regime.Regime}] = regime.Standing
			}
		}
	}
	return r.renderReport("Strategies", strategiesPage(r, results, today))
}

func (s standings) of(strategy, regime string) (gate.Standing, bool) {
	standing, found := s[[2]string{strategy, regime}]
	return standing, found
}

// strategiesAnswer names the best and the worst strategy. Of only one, as a broker's statement gives, it names the worst symbol.
func strategiesAnswer(results report.Strategies) string {
	strategies, currency := results.Strategies, results.Currency
	best, worst := strategies[0], strategies[len(strategies)-1]
	result := func(t report.Totals) string {
		return format.Currency(currency).SignedMoney(t.NetPnL) + " " + currency + " over " + parts.TradeCount(t.TradeCount)
	}
	switch {
	case len(strategies) == 1:
		answer := "The strategy " + best.Name + " stands at " + result(best.Totals) + "."
		if n := len(results.Symbols); n > 1 {
			answer += " It did worst in " + results.Symbols[n-1].Symbol + ", with " + result(results.Symbols[n-1].Totals) + "."
		}
		return answer
	case best.NetPnL.Equal(worst.NetPnL.Decimal):
		return "Every strategy stands at " + format.Currency(currency).SignedMoney(best.NetPnL) + " " + currency + "."
	default:
		return best.Name + " did best, with " + result(best.Totals) + ". " + worst.Name + " did worst, with " + result(worst.Totals) + "."
	}
}

func pnlInterval(results report.Results, currency format.Currency) string {
	if results.AvgPnLLow == nil {
		return "No interval"
	}
	return currency.Average(*results.AvgPnLLow) + " to " + currency.Average(*results.AvgPnLHigh)
}

// positionsWon is empty unless a position was closed in parts, which flatters the win rate of trades.
func positionsWon(results report.Results) string {
	if results.PositionCount == results.TradeCount {
		return ""
	}
	return format.Rate(float64(results.PositionWins)/float64(results.PositionCount)) + " of " + format.Plural(results.PositionCount, "position", "positions")
}

// rInterval has the sample size where it is not that of the whole row.
func rInterval(results report.Results) string {
	interval := "No interval"
	if results.AvgRLow != nil {
		interval = format.R(*results.AvgRLow) + " to " + format.R(*results.AvgRHigh)
	}
	if results.TradesWithR < results.PositionCount {
		interval += ", of " + format.Plural(results.TradesWithR, "position", "positions")
	}
	return interval
}

func (r reportView) strategyColumns(withR bool) []ui.Column {
	columns := []ui.Column{ui.Col("Strategy"), ui.Num("Trades").Wide(), ui.Num("Won").Wide(), ui.Num("Profit factor").Wide(), ui.Num("Expectancy")}
	if withR {
		columns = append(columns, ui.Num("In R").Wide())
	}
	return append(columns, ui.Num(r.inCurrency("P&L")))
}

func bestAndWorst(symbols []report.SymbolResults) []report.SymbolResults {
	if len(symbols) <= 2*symbolsEachEnd {
		return symbols
	}
	return slices.Concat(symbols[:symbolsEachEnd], symbols[len(symbols)-symbolsEachEnd:])
}

// gridRegimes are the regimes with the most trades, by name.
func gridRegimes(results report.Strategies) []string {
	trades := map[string]int{}
	for _, strategy := range results.Strategies {
		for _, regime := range strategy.Regimes {
			trades[regime.Regime] += regime.TradeCount
		}
	}
	regimes := slices.Clone(results.Regimes)
	slices.SortStableFunc(regimes, func(a, b string) int { return trades[b] - trades[a] })
	return slices.Sorted(slices.Values(regimes[:min(len(regimes), mostRegimes)]))
}

func regimeColumns(regimes []string) []ui.Column {
	columns := []ui.Column{ui.Col("Strategy")}
	for _, regime := range regimes {
		columns = append(columns, ui.Num(format.Words(regime)))
	}
	return columns
}

func inRegime(strategy report.Strategy, regime string) (report.Results, bool) {
	i := slices.IndexFunc(strategy.Regimes, func(r report.RegimeResults) bool { return r.Regime == regime })
	if i < 0 {
		return report.Results{}, false
	}
	return strategy.Regimes[i].Results, true
}

// distributionChart labels each bin by where it starts, and has its whole range in the note. The measure is r or pnl.
func (r reportView) distributionChart(title, measure, unit string, bins []report.Bin) chart.Bars {
	bars := chart.Bars{Title: title, X: "Where each bar starts (" + unit + ")", Y: chart.Number("Trades", 0), Notes: "Up to"}
	for _, bin := range bins {
		bar := chart.Bar{Value: float64(bin.TradeCount), Tone: ui.Good, Label: "Less", Note: "any"}
		var from, to string
		if bin.From != nil {
			bar.Label, from = format.Price(*bin.From), bin.From.String()
		}
		if bin.To != nil {
			bar.Note, to = format.Price(*bin.To), bin.To.String()
		} else {
			bar.Label += "+"
		}
		if bin.From == nil || bin.From.IsNegative() {
			bar.Tone = ui.Bad
		}
		if bin.TradeCount > 0 {
			bar.URL = r.figureURL(measure+"_from", from, measure+"_to", to)
		}
		bars.Bars = append(bars.Bars, bar)
	}
	return bars
}
