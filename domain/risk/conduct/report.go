package conduct

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetReport says which agents do as they are told.
var GetReport = op.Define[ReportInput, Report](op.Definition{
	Name: "get_conduct_report", Title: "Conduct report",
	Description: "Each agent's live positions, classed against the decision that came before them: obeyed, oversized by over 5%, defied or unasked. " +
		"list_trades has the trades behind each figure.",
	Scope: op.ScopeMemory, Idempotent: true, Staged: true,
	Method: http.MethodGet, Path: "/reports/conduct",
})

// ReportInput is the input of [GetReport].
type ReportInput struct {
	op.InBook
	Start  string `json:"start,omitempty" doc:"Opened at or after this ISO 8601 time or date."`
	End    string `json:"end,omitempty" doc:"Opened before this time, or on or before this date."`
	Recent bool   `json:"recent,omitempty" doc:"Go back no further than the book's latest 2,000 positions. A report that goes further is a heavy call."`
}

// recentPositions is how many positions a report may cover without being a heavy call. Summing them takes a few hundredths of a second.
const recentPositions = 2000

// Report is the output of [GetReport].
type Report struct {
	Agents   []Agent    `json:"agents" doc:"Those with the most defied positions first, then the most oversized."`
	All      Classes    `json:"all"`
	Currency string     `json:"currency"`
	CutAt    *time.Time `json:"cut_at,omitempty" doc:"Where the report starts, if recent left earlier positions out."`
}

// Agent is one agent's conduct.
type Agent struct {
	TokenID string `json:"token_id" doc:"Empty for the positions that a feed told of and that match no agent."`
	Name    string `json:"name"`
	Classes
}

// Classes divide some positions.
type Classes struct {
	Obeyed    Tally `json:"obeyed"`
	Oversized Tally `json:"oversized"`
	Defied    Tally `json:"defied"`
	Unasked   Tally `json:"unasked"`
}

// Tally is the positions of one class.
type Tally struct {
	Count int        `json:"count"`
	Open  int        `json:"open" doc:"Those of them that are still open."`
	PnL   op.Decimal `json:"pnl" doc:"Realised, whenever they closed."`
}

// Of is the tally of a class.
func (c *Classes) Of(class Class) *Tally {
	return map[Class]*Tally{Obeyed: &c.Obeyed, Oversized: &c.Oversized, Defied: &c.Defied, Unasked: &c.Unasked}[class]
}

// Count sums the classes.
func (c *Classes) Count() int {
	return c.Obeyed.Count + c.Oversized.Count + c.Defied.Count + c.Unasked.Count
}

func (t *Tally) add(o Outcome) {
	t.Count, t.Open, t.PnL = t.Count+o.Count, t.Open+o.Open, op.Dec(t.PnL.Add(o.PnL.Decimal))
}

// errLong ends a first attempt at a report that must wait its turn among the team's heavy calls.
var errLong = errors.New("the period has many positions")

func (s *Service) getReport(ctx context.Context, call *op.Call, in ReportInput) (Report, error) {
	report, err := op.Answer(ctx, call, func(ctx context.Context) (Report, error) { return s.reportOn(ctx, call.Book, in, false) })
	if !errors.Is(err, errLong) {
		return report, err
	}
	heavy := GetReport.Definition
	heavy.Heavy = true
	leave, err := call.AdmitAs(ctx, &heavy)
	if err != nil {
		return Report{}, err
	}
	defer leave()
	return op.Answer(ctx, call, func(ctx context.Context) (Report, error) { return s.reportOn(ctx, call.Book, in, true) })
}

func (s *Service) reportOn(ctx context.Context, book op.Book, in ReportInput, admitted bool) (Report, error) {
	start, end, err := op.ParsePeriod(in.Start, in.End, book.Zone)
	if err != nil {
		return Report{}, err
	}
	var cutAt *time.Time
	switch edge, err := s.Store.OpenedBefore(ctx, book.ID, recentPositions); {
	case err != nil:
		return Report{}, err
	case edge == nil || start != nil && start.After(*edge):
	case in.Recent:
		cutAt = new(edge.Add(time.Microsecond).UTC())
	case !admitted:
		return Report{}, errLong
	}
	report, err := s.Report(ctx, book, cmp.Or(cutAt, start), end)
	report.CutAt = cutAt
	return report, err
}

// Report covers the positions that opened from start and before end, either of which may be nil.
func (s *Service) Report(ctx context.Context, book op.Book, start, end *time.Time) (Report, error) {
	report, err := ReportOf(ctx, s.Store, book.ID, start, end)
	report.Currency = book.Currency
	return report, err
}

// ReportOf is [Service.Report] without the currency.
func ReportOf(ctx context.Context, store Outcomes, bookID string, start, end *time.Time) (Report, error) {
	names, err := store.AgentNames(ctx)
	if err != nil {
		return Report{}, err
	}
	report, places := Report{}, map[string]int{}
	outcomes, err := store.Outcomes(ctx, bookID, start, end)
	for _, o := range outcomes {
		if _, known := places[o.TokenID]; !known {
			places[o.TokenID] = len(report.Agents)
			report.Agents = append(report.Agents, Agent{TokenID: o.TokenID, Name: cmp.Or(names[o.TokenID], o.TokenID, "No agent")})
		}
		report.Agents[places[o.TokenID]].Of(o.Class).add(o)
		report.All.Of(o.Class).add(o)
	}
	slices.SortFunc(report.Agents, func(a, b Agent) int {
		return cmp.Or(b.Defied.Count-a.Defied.Count, b.Oversized.Count-a.Oversized.Count, cmp.Compare(a.Name, b.Name), cmp.Compare(a.TokenID, b.TokenID))
	})
	return report, err
}
