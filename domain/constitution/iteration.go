package constitution

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Outcome is how an attempt ended.
type Outcome string

// The outcomes.
const (
	Success   Outcome = "success"
	Failed    Outcome = "failed"
	EarlyStop Outcome = "early_stop"
)

// CodeCheck is what the team's scans said of an attempt's code when it was recorded.
type CodeCheck string

// The checks. Their values are part of the audit format.
const (
	NoCode     CodeCheck = "not_given"
	NotScanned CodeCheck = "not_scanned"
	Violating  CodeCheck = "violations"
	Unreadable CodeCheck = "unreadable"
	// Outdated is a clean scan from before the bans last changed.
	Outdated CodeCheck = "outdated"
	Clean    CodeCheck = "clean"
)

// Iteration is one attempt at a strategy.
type Iteration struct {
	ID         string
	Name       string
	Blueprint  string
	Dimension  string
	Hypothesis string
	Status     Outcome
	// Drawdown is a fraction, or nil if it is not known.
	Drawdown   *decimal.Decimal
	CodeSHA256 string
	CodeCheck  CodeCheck
	// LessonID is empty for a success.
	LessonID  string
	CreatedAt time.Time
}

// BlueprintKey is the same for every spelling of the blueprint's name.
func (i Iteration) BlueprintKey() string { return fold(i.Blueprint) }

// HypothesisKey is the same for hypotheses that differ only in letter case, spacing or a closing mark.
func (i Iteration) HypothesisKey() string {
	return hashOf(strings.TrimRight(fold(i.Hypothesis), " .!?。！？"))
}

// Blueprint is a design that succeeded at least once.
type Blueprint struct {
	Name                string
	Successes, Attempts int
	// Latest is how its last attempt ended.
	Latest Outcome
}

// IterationView is an attempt as clients see it.
type IterationView struct {
	IterationID string      `json:"iteration_id"`
	Name        string      `json:"name"`
	Blueprint   string      `json:"blueprint"`
	Dimension   string      `json:"dimension"`
	Hypothesis  string      `json:"hypothesis"`
	Status      Outcome     `json:"status" enum:"success,failed,early_stop"`
	Drawdown    *op.Decimal `json:"drawdown" doc:"A fraction."`
	CodeSHA256  string      `json:"code_sha256,omitempty"`
	CodeCheck   CodeCheck   `json:"code_check" enum:"not_given,not_scanned,violations,unreadable,outdated,clean" doc:"What scans had said of the code by then."`
	LessonID    string      `json:"lesson_id,omitempty" doc:"The lesson of a failure or an early stop."`
	CreatedAt   time.Time   `json:"created_at"`
}

func (i Iteration) view() IterationView {
	return IterationView{
		IterationID: i.ID, Name: i.Name, Blueprint: i.Blueprint, Dimension: i.Dimension, Hypothesis: i.Hypothesis, Status: i.Status,
		Drawdown: op.OptionalDec(i.Drawdown), CodeSHA256: i.CodeSHA256, CodeCheck: i.CodeCheck, LessonID: i.LessonID, CreatedAt: i.CreatedAt,
	}
}

// ListIterationsInput chooses attempts.
type ListIterationsInput struct {
	Status    Outcome `json:"status,omitempty" enum:"success,failed,early_stop"`
	Blueprint string  `json:"blueprint,omitempty"`
	op.Paging
}

// IterationListing is a page of attempts.
type IterationListing struct {
	Iterations []IterationView `json:"iterations"`
	op.Page
}

// ListIterations reads the team's attempts.
var ListIterations = op.Define[ListIterationsInput, IterationListing](op.Definition{
	Name: "list_iterations", Title: "List iterations", Description: "The team's attempts at strategies, newest first.",
	Scope:  op.ScopeConstitution,
	Method: http.MethodGet, Path: "/iterations",
})

func (s *Service) listIterations(ctx context.Context, _ *op.Call, in ListIterationsInput) (IterationListing, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return IterationListing{}, err
	}
	filter := IterationFilter{BlueprintKey: fold(in.Blueprint), Before: before, Limit: in.Limit + 1}
	if in.Status != "" {
		filter.Statuses = []Outcome{in.Status}
	}
	iterations, err := s.store.Iterations(ctx, filter)
	var listing IterationListing
	iterations, listing.Page = op.CutPage(iterations, in.Limit, func(i Iteration) string { return i.ID })
	for _, iteration := range iterations {
		listing.Iterations = append(listing.Iterations, iteration.view())
	}
	return listing, err
}
