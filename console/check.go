package console

import (
	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// checksPerPage keeps the list from burying the form above it.
const checksPerPage = 20

// showCheck only fills the form from the address, since a check joins the audit chain.
func showCheck(v *visit) error {
	paging := v.paging()
	paging.Limit = checksPerPage
	recent, err := call(v, memory.ListDecisions, memory.ListDecisionsInput{InBook: v.inBook(), Kind: "check", Paging: paging})
	if err != nil {
		return err
	}
	return renderCheck(v, recentChecks(v, recent))
}

// check answers with the brief itself. A reload sends the same form, which gets the first answer and records nothing.
func check(v *visit) error {
	brief, err := submit(v, gate.PreTradeBrief)
	if err != nil {
		return v.refuse(err, showCheck)
	}
	return renderCheck(v, briefResult(v, brief))
}

func renderCheck(v *visit, below templ.Component) error {
	strategies, err := v.liveStrategies()
	if err != nil {
		return err
	}
	return v.render("Check", checkPage(v.formOf(v.url("/check"), v.request().URL.Query()), strategies, below))
}

func showRecordedCheck(v *visit) error {
	decision, err := submit(v, memory.GetDecision)
	if err != nil {
		return err
	}
	if decision.Check == nil {
		return pageNotFound(v)
	}
	return v.render("A recorded check", recordedCheckPage(v, decision, *decision.Check))
}

// checkAgainURL fills the form with a recorded question.
func (v *visit) checkAgainURL(symbol string, c memory.CheckView) string {
	return v.url("/check", "strategy_name", c.StrategyName, "symbol", symbol, "direction", string(c.Direction),
		"context_regime", c.ContextRegime, "proposed_lot_size", orBlank(c.ProposedLotSize, op.Decimal.String))
}

func (v *visit) recordedCheckURL(decisionID string) string {
	return v.url("/check/view", "decision_id", decisionID)
}
