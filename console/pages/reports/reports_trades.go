package reports

import (
	"fmt"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
)

// showFigureTrades lists the trades behind a figure. It is routed under each report's path, so that the sidebar stays on the report.
func showFigureTrades(v *web.Visit) error {
	in, err := web.Bind[report.TradesInput](v)
	if err != nil {
		return err
	}
	list, err := web.Call(v, report.ListTrades, in)
	if err != nil {
		return err
	}
	title := describeGroups(in, list)
	return v.Render(title, figureTradesPage(reportOf(v, report.Coverage{Provenance: list.NetPnLProvenance}), title, list))
}

// figureURL opens the report's trades that are in a group, given as arguments of [report.ListTrades].
func (r reportView) figureURL(group ...string) string {
	return r.reportURL(r.Tab.Path()+"/trades", group...)
}

// backURL leads from a figure's trades to its report. A replay is always of the whole book.
func (r reportView) backURL() string {
	if r.Tab.Path() == "/replay" {
		r.strategy, r.symbol = "", ""
	}
	return r.reportURL(r.Tab.Path())
}

func describeGroups(in report.TradesInput, list report.TradeList) string {
	var groups []string
	if in.Regime != "" {
		groups = append(groups, "in the regime "+in.Regime+", stated or derived from bars")
	}
	if in.Hour != nil {
		groups = append(groups, fmt.Sprintf("%s from %02d:00 to %02[2]d:59", list.Basis, *in.Hour))
	}
	if in.Weekday != "" {
		groups = append(groups, string(list.Basis)+" on a "+format.Words(in.Weekday))
	}
	if in.LossesBefore != nil {
		groups = append(groups, "opened after "+strings.ToLower(streakLabel(*in.LossesBefore)))
	}
	if in.Confidence != nil {
		from, to := report.BandAround(*in.Confidence)
		groups = append(groups, "with a confidence of "+format.Percent(from)+" to "+format.Percent(to))
	}
	if in.Held != "" {
		groups = append(groups, map[ledger.Outcome]string{ledger.Win: "that won", ledger.Loss: "that lost"}[in.Held]+" and state their hold")
	}
	if in.RFrom != nil || in.RTo != nil {
		groups = append(groups, describeRange(in.RFrom, in.RTo, "R"))
	}
	if in.PnLFrom != nil || in.PnLTo != nil {
		groups = append(groups, describeRange(in.PnLFrom, in.PnLTo, " "+list.Currency))
	}
	if in.Cut != "" {
		groups = append(groups, map[ledger.Outcome]string{ledger.Win: "whose profit the gate would have missed", ledger.Loss: "whose loss the gate would have avoided"}[in.Cut])
	}
	if in.Reason != "" {
		groups = append(groups, "that the gate sizes for “"+strings.ToLower(format.Words(in.Reason))+"”")
	}
	return strings.TrimSpace("Trades " + strings.Join(groups, ", "))
}

func describeRange(from, to *op.Decimal, unit string) string {
	switch {
	case from == nil:
		return "below " + format.Price(*to) + unit
	case to == nil:
		return "of " + format.Price(*from) + unit + " or more"
	default:
		return "from " + format.Price(*from) + unit + " up to " + format.Price(*to) + unit
	}
}

// chosenTrades says which of the book's trades the report is of.
func (r reportView) chosenTrades() string {
	among := "Among the book's " + string(r.Provenance) + " trades"
	if r.strategy != "" {
		among += " of " + r.strategy
	}
	if r.symbol != "" {
		among += " in " + ledger.NormalSymbol(r.symbol)
	}
	return among + "."
}
