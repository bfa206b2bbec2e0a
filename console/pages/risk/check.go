package risk

import (
	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// checksPerPage keeps the list from burying the form above it.
const checksPerPage = 20

// showCheck only fills the form from the address, since a check joins the audit chain.
func showCheck(v *web.Visit) error {
	paging := v.Paging()
	paging.Limit = checksPerPage
	recent, err := web.Call(v, ledger.ListDecisions, ledger.ListDecisionsInput{InBook: v.InBook(), Kind: "check", Paging: paging})
	if err != nil {
		return err
	}
	return renderCheck(v, recentChecks(v, recent))
}

// check answers with the brief itself. A reload sends the same form, which gets the first answer and records nothing.
func check(v *web.Visit) error {
	brief, err := web.Submit(v, gate.PreTradeBrief)
	if err != nil {
		return v.Refuse(err, showCheck)
	}
	return renderCheck(v, briefResult(v, brief))
}

func renderCheck(v *web.Visit, below templ.Component) error {
	strategies, err := parts.LiveStrategies(v)
	if err != nil {
		return err
	}
	return v.Render("Check", checkPage(v.FormOf(v.URL("/check"), v.Request().URL.Query()), strategies, below))
}

func showRecordedCheck(v *web.Visit) error {
	decision, err := web.Submit(v, ledger.GetDecision)
	if err != nil {
		return err
	}
	if decision.Check == nil {
		return web.PageNotFound(v)
	}
	return v.Render("A recorded check", recordedCheckPage(v, decision, *decision.Check))
}

// checkAgainURL fills the form with a recorded question.
func checkAgainURL(v *web.Visit, symbol string, c ledger.CheckView) string {
	return v.URL("/check", "strategy_name", c.StrategyName, "symbol", symbol, "direction", string(c.Direction),
		"context_regime", c.ContextRegime, "proposed_lot_size", parts.OrBlank(c.ProposedLotSize, op.Decimal.String),
		"entry_price", parts.OrBlank(c.EntryPrice, op.Decimal.String), "stop_loss", parts.OrBlank(c.StopLoss, op.Decimal.String))
}
