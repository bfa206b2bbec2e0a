package trades

import (
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

func showReconciliation(v *web.Visit) error {
	found, err := web.Call(v, intake.GetReconciliation, v.InBook())
	if err != nil {
		return err
	}
	return v.Render("Reconciliation", reconciliationPage(v, found))
}

func settleTrades(v *web.Visit) error {
	settled, err := web.Submit(v, intake.SettleTrades)
	if err != nil {
		return v.Refuse(err, showReconciliation)
	}
	trades := format.Plural(settled.Trades, "trade is", "trades are")
	if v.Query("fill_ids") != "" {
		trades = "The fill is"
	}
	return v.Done(v.URL("/reconciliation"), map[string]string{
		"accept": trades + " kept, and off the list.", "reject": trades + " rejected.",
		"same": "The two now count once, with the broker's figures.", "different": "The two stay apart.",
	}[v.Query("decision")])
}

func voidUnconfirmedFill(v *web.Visit) error {
	if _, err := web.Submit(v, position.VoidFill); err != nil {
		return v.Refuse(err, showReconciliation)
	}
	return v.Done(v.URL("/reconciliation"), "The fill is voided.")
}

// settleForm names its trades in the address, so that each row's forms are told apart.
func settleForm(v *web.Visit, decision string, trades ...intake.BriefTrade) *ui.Form {
	ids := url.Values{}
	for _, trade := range trades {
		ids.Add("trade_ids", trade.TradeID)
	}
	return v.Form(strings.TrimSuffix(v.URL("/reconciliation/settle", "decision", decision)+"&"+ids.Encode(), "&"))
}

// DescribeDisagreements says what waits on the Reconciliation page.
func DescribeDisagreements(r intake.Reconciliation) string {
	var parts []string
	if n := len(r.Unconfirmed); n > 0 {
		parts = append(parts, format.Plural(n, "claimed trade is", "claimed trades are")+" unconfirmed: the statement lacks "+pronoun(n)+".")
	}
	if n := len(r.UnconfirmedFills); n > 0 {
		parts = append(parts, format.Plural(n, "open fill is", "open fills are")+" unconfirmed.")
	}
	if n := len(r.Unmentioned); n > 0 {
		parts = append(parts, "The broker has "+format.Plural(n, "trade", "trades")+" that nobody recorded.")
	}
	if n := len(r.Doubtful); n > 0 {
		parts = append(parts, format.Plural(n, "trade", "trades")+" may be counted twice.")
	}
	return strings.Join(parts, " ")
}

func pronoun(n int) string {
	if n == 1 {
		return "it"
	}
	return "them"
}

func shown[T any](rows []T) []T { return rows[:min(len(rows), mostRowsShown)] }
