package overview

import (
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/pages/risk"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
)

const (
	// overviewRows keeps each list short enough to take in at a glance.
	overviewRows = 6
	// triggeredLately covers the night, and the day before.
	triggeredLately = 24 * time.Hour
	// activityEvents is how far back in the chain an agent's last step is looked for.
	activityEvents = 100
)

// attention is what needs a person now.
type attention struct {
	books     []desk.Standing
	brakes    risk.Brakes
	waiting   pause.IntentList
	elsewhere []ui.Link
	triggered plan.Listing
	chain     trail.Status
	// failing are the alert channels that cannot deliver.
	failing  []alert.View
	disputes []dispute
}

// dispute is where a book's statements and claims disagree.
type dispute struct {
	book string
	intake.Reconciliation
}

func loadDisputes(v *web.Visit) (disputes []dispute, err error) {
	for _, book := range v.Books {
		found, err := web.Call(v, intake.GetReconciliation, op.InBook{Book: book.Name})
		if err != nil {
			return nil, err
		}
		if found.Count() > 0 {
			disputes = append(disputes, dispute{book.Name, found})
		}
	}
	return disputes, nil
}

// braked lists the books whose recommended action is not normal. It leaves out halted books, which have a line of their own.
func (a attention) braked() []desk.Standing {
	return slices.DeleteFunc(slices.Clone(a.books), func(b desk.Standing) bool {
		return b.State.RecommendedAction == ledger.Normal || b.State.IsHalted
	})
}

// unanchored is false where anchoring is off, since nobody can then do anything about it.
func (a attention) unanchored() bool { return a.chain.Anchoring && a.chain.UnanchoredDays > 0 }

func (a attention) isEmpty() bool {
	return a.brakes.IsEmpty() && len(a.braked())+len(a.waiting.Intents)+len(a.elsewhere)+len(a.triggered.Plans)+len(a.disputes) == 0 &&
		len(a.failing) == 0 && a.chain.OverdueDay == "" && !a.unanchored()
}

// stateOf is the state of a book or, with a token, of one of its agents.
func (a attention) stateOf(book, tokenID string) (state ledger.StateOutput) {
	if i := slices.IndexFunc(a.books, func(b desk.Standing) bool { return b.Book == book }); i >= 0 {
		state = a.books[i].State
	}
	if a.brakes.Halts(book, tokenID) {
		state.RecommendedAction, state.Reason = ledger.StopTrading, "It is halted."
	}
	return state
}

func loadAttention(v *web.Visit) (a attention, err error) {
	comparison, err := web.Call(v, desk.CompareBooks, op.None{})
	if err != nil {
		return a, err
	}
	a.books = comparison.Books
	if a.brakes, err = risk.LoadBrakes(v, overviewRows); err != nil {
		return a, err
	}
	few := op.Paging{Limit: overviewRows}
	if a.waiting, err = web.Call(v, pause.ListIntents, pause.ListIntentsInput{InBook: v.InBook(), Status: pause.StatusWaiting, Paging: few}); err != nil {
		return a, err
	}
	if a.elsewhere, err = risk.OtherBooksWaiting(v); err != nil {
		return a, err
	}
	since := v.Clock.Now().Add(-triggeredLately).Format(time.RFC3339)
	if a.triggered, err = web.Call(v, plan.List, plan.ListInput{InBook: v.InBook(), TriggeredAfter: since, Paging: few}); err != nil {
		return a, err
	}
	if a.disputes, err = loadDisputes(v); err != nil {
		return a, err
	}
	alerts, err := web.Call(v, alert.ListChannels, op.None{})
	if err != nil {
		return a, err
	}
	a.failing = slices.DeleteFunc(alerts.Channels, func(c alert.View) bool { return !c.Failing })
	a.chain, err = web.Call(v, trail.GetAuditStatus, op.None{})
	return a, err
}

// agent is a working token, with its last step if that is among the chain's latest.
type agent struct {
	team.TokenView
	last *trail.EventView
}

// loadAgents lists the team's active agents, the most recent caller first.
func loadAgents(v *web.Visit) (agents []agent, err error) {
	tokens, err := parts.LoadAgents(v)
	if err != nil {
		return nil, err
	}
	latest, err := web.Call(v, trail.ListAuditEvents, trail.EventsInput{Paging: op.Paging{Limit: activityEvents}})
	if err != nil {
		return nil, err
	}
	for _, token := range tokens {
		if token.Status != team.TokenActive {
			continue
		}
		a := agent{TokenView: token}
		if i := slices.IndexFunc(latest.Events, func(e trail.EventView) bool { return e.TokenID == token.ID }); i >= 0 {
			a.last = &latest.Events[i]
		}
		agents = append(agents, a)
	}
	slices.SortStableFunc(agents, func(a, b agent) int { return b.lastCall().Compare(a.lastCall()) })
	return agents, nil
}

func (a agent) lastCall() (at time.Time) {
	if a.LastUsedAt != nil {
		at = *a.LastUsedAt
	}
	return at
}

type overview struct {
	attention attention
	equity    report.EquityReport
	agents    []agent
	decisions []ledger.RecordedDecision
	// limits is the first step of the checklist, which only a book with no trades shows.
	limits templ.Component
}

func showOverview(v *web.Visit) (err error) {
	var o overview
	if o.attention, err = loadAttention(v); err != nil {
		return err
	}
	if o.equity, err = mostRealEquity(v); err != nil {
		return err
	}
	if o.agents, err = loadAgents(v); err != nil {
		return err
	}
	recent, err := web.Call(v, ledger.ListDecisions, ledger.ListDecisionsInput{InBook: v.InBook(), Paging: op.Paging{Limit: overviewRows}})
	if err != nil {
		return err
	}
	o.decisions = recent.Decisions
	if o.equity.TradeCount == 0 {
		if o.limits, err = risk.LimitsTask(v); err != nil {
			return err
		}
	}
	return v.Render("Overview", overviewPage(v, o))
}

// mostRealEquity returns the equity curve of the live trades or, if the book has none, of another provenance that it does have.
func mostRealEquity(v *web.Visit) (report.EquityReport, error) {
	live, err := web.Call(v, report.GetEquityCurve, report.BookInput{InBook: v.InBook()})
	if err != nil || live.TradeCount > 0 || len(live.Holdings) == 0 {
		return live, err
	}
	return web.Call(v, report.GetEquityCurve, report.BookInput{InBook: v.InBook(), Provenance: live.Holdings[0].Provenance})
}

// showChecklist answers the page's own polling.
func showChecklist(v *web.Visit) error {
	agents, err := loadAgents(v)
	if err != nil {
		return err
	}
	trades, err := web.Call(v, ledger.ListTrades, ledger.ListTradesInput{InBook: v.InBook(), Paging: op.Paging{Limit: 1}})
	if err != nil {
		return err
	}
	limits, err := risk.LimitsTask(v)
	if err != nil {
		return err
	}
	return v.RenderPart(checklist(v, limits, agents, trades.Trades))
}

// firstAgent returns the book's agent that called last, or else its newest, or nil.
func firstAgent(v *web.Visit, agents []agent) *agent {
	if i := slices.IndexFunc(agents, func(a agent) bool { return a.Book == v.Book.Name }); i >= 0 {
		return &agents[i]
	}
	return nil
}
