package console

import (
	"slices"
	"time"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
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
	// mostTokens is the longest page that list_tokens gives.
	mostTokens = 500
)

func deskRoutes() []route {
	return []route{
		get("/overview", showOverview),
		get("/overview/checklist", showChecklist),
		get("/decisions", showDecisions),
		get("/decisions/view", showTimeline),
		get("/search", showSearch),
		get("/search/suggestions", showSuggestions),
	}
}

// attention is what needs a person now.
type attention struct {
	books     []desk.Standing
	waiting   pause.IntentList
	elsewhere []ui.Link
	triggered plan.Listing
	chain     trail.Status
}

func (a attention) braked() []desk.Standing {
	return slices.DeleteFunc(slices.Clone(a.books), func(b desk.Standing) bool { return b.State.RecommendedAction == memory.Normal })
}

// unanchored is false where anchoring is off, since nobody can then do anything about it.
func (a attention) unanchored() bool { return a.chain.Anchoring && a.chain.UnanchoredDays > 0 }

func (a attention) isEmpty() bool {
	return len(a.braked())+len(a.waiting.Intents)+len(a.elsewhere)+len(a.triggered.Plans) == 0 && a.chain.OverdueDay == "" && !a.unanchored()
}

func (a attention) stateOf(book string) (state memory.StateOutput) {
	if i := slices.IndexFunc(a.books, func(b desk.Standing) bool { return b.Book == book }); i >= 0 {
		state = a.books[i].State
	}
	return state
}

func (v *visit) attention() (a attention, err error) {
	comparison, err := call(v, desk.CompareBooks, op.None{})
	if err != nil {
		return a, err
	}
	a.books = comparison.Books
	few := op.Paging{Limit: overviewRows}
	if a.waiting, err = call(v, pause.ListIntents, pause.ListIntentsInput{InBook: v.inBook(), Status: pause.StatusWaiting, Paging: few}); err != nil {
		return a, err
	}
	if a.elsewhere, err = v.otherBooksWaiting(); err != nil {
		return a, err
	}
	since := v.Clock.Now().Add(-triggeredLately).Format(time.RFC3339)
	if a.triggered, err = call(v, plan.List, plan.ListInput{InBook: v.inBook(), TriggeredAfter: since, Paging: few}); err != nil {
		return a, err
	}
	a.chain, err = call(v, trail.GetAuditStatus, op.None{})
	return a, err
}

// agent is a working token, with its last step if that is among the chain's latest.
type agent struct {
	team.TokenView
	last *trail.EventView
}

// agents lists the team's, the last to call first.
func (v *visit) agents() (agents []agent, err error) {
	tokens, err := call(v, team.ListTokens, op.Paging{Limit: mostTokens})
	if err != nil {
		return nil, err
	}
	latest, err := call(v, trail.ListAuditEvents, trail.EventsInput{Paging: op.Paging{Limit: activityEvents}})
	if err != nil {
		return nil, err
	}
	for _, token := range tokens.Tokens {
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
	decisions []memory.RecordedDecision
}

func showOverview(v *visit) (err error) {
	var o overview
	if o.attention, err = v.attention(); err != nil {
		return err
	}
	if o.equity, err = v.mostRealEquity(); err != nil {
		return err
	}
	if o.agents, err = v.agents(); err != nil {
		return err
	}
	recent, err := call(v, memory.ListDecisions, memory.ListDecisionsInput{InBook: v.inBook(), Paging: op.Paging{Limit: overviewRows}})
	if err != nil {
		return err
	}
	o.decisions = recent.Decisions
	return v.render("Overview", overviewPage(v, o))
}

// mostRealEquity is of live trades, unless the book has only others.
func (v *visit) mostRealEquity() (report.EquityReport, error) {
	live, err := call(v, report.GetEquityCurve, report.BookInput{InBook: v.inBook()})
	if err != nil || live.TradeCount > 0 || len(live.Holdings) == 0 {
		return live, err
	}
	return call(v, report.GetEquityCurve, report.BookInput{InBook: v.inBook(), Provenance: live.Holdings[0].Provenance})
}

// showChecklist answers the page's own polling.
func showChecklist(v *visit) error {
	agents, err := v.agents()
	if err != nil {
		return err
	}
	trades, err := call(v, memory.ListTrades, memory.ListTradesInput{InBook: v.inBook(), Paging: op.Paging{Limit: 1}})
	if err != nil {
		return err
	}
	return v.renderPart(checklist(v, agents, trades.Trades))
}

// firstAgent is the book's that called last, or else its newest, or nil.
func (v *visit) firstAgent(agents []agent) *agent {
	if i := slices.IndexFunc(agents, func(a agent) bool { return a.Book == v.book.Name }); i >= 0 {
		return &agents[i]
	}
	return nil
}
