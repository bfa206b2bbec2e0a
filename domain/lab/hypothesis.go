package lab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// The categories of a pattern's lesson. A finalist's tells of held-out bars, so the model is never shown it.
const (
	trainingCategory = "selection"
	holdOutCategory  = "holdout"
)

// HypothesisRef names one of a run's patterns.
type HypothesisRef struct {
	RunRef
	Hypothesis string `json:"hypothesis" doc:"Its hypothesis_id within the run, such as HYP-3FA2C1."`
}

// HypothesisView is a pattern with the run that tried it.
type HypothesisView struct {
	evolve.Hypothesis
	Run RunView `json:"run"`
}

// GetHypothesis reads one of a run's patterns.
var GetHypothesis = op.Define[HypothesisRef, HypothesisView](op.Definition{
	Name: "get_hypothesis", Title: "Read a hypothesis",
	Description: "One pattern that a run tried, and what became of it.",
	Scope:       op.ScopeLab, Method: http.MethodGet, Path: "/lab/runs/{run_id}/hypotheses/{hypothesis}",
})

func (s *Service) getHypothesis(ctx context.Context, _ *op.Call, in HypothesisRef) (HypothesisView, error) {
	run, err := s.Store.RunByID(ctx, in.RunID)
	if err != nil {
		return HypothesisView{}, err
	}
	buried, err := s.Store.Graveyard(ctx, GraveyardFilter{RunID: run.ID, HypothesisID: in.Hypothesis, Limit: 1})
	if err != nil {
		return HypothesisView{}, err
	}
	for _, h := range slices.Concat(buried, run.Outcome.Graduated, run.Outcome.Survivors) {
		if h.ID == in.Hypothesis {
			return HypothesisView{Hypothesis: h, Run: run.brief()}, nil
		}
	}
	return HypothesisView{}, op.Errorf(op.NotFound, "the run has no hypothesis %q", in.Hypothesis)
}

// LearnInput turns an eliminated pattern into a lesson.
type LearnInput struct {
	HypothesisRef
	Description string                `json:"description,omitempty" maxLength:"4000" doc:"What was learnt. Defaults to the pattern's rules and why it was eliminated."`
	Severity    constitution.Severity `json:"severity,omitempty" default:"low" enum:"critical,high,medium,low" doc:"It can never be changed."`
}

// Learnt names the lesson.
type Learnt struct {
	LessonID  string `json:"lesson_id"`
	Duplicate bool   `json:"duplicate" doc:"The team had this lesson already, so it was not stored again."`
}

// Learn adds a lesson from the graveyard.
var Learn = op.Define[LearnInput, Learnt](op.Definition{
	Name: "add_lesson_from_hypothesis", Title: "Learn from an eliminated pattern",
	Description: "Add a lesson to the constitution, with an eliminated pattern's figures and bars as its evidence. It needs the scope lab too.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Idempotent: true,
	Method: http.MethodPost, Path: "/lab/runs/{run_id}/hypotheses/{hypothesis}/lesson", Status: http.StatusCreated,
})

func (s *Service) learn(ctx context.Context, call *op.Call, in LearnInput) (Learnt, error) {
	if err := GetHypothesis.Permits(call.Actor); err != nil {
		return Learnt{}, err
	}
	h, err := s.getHypothesis(ctx, call, in.HypothesisRef)
	if err != nil {
		return Learnt{}, err
	}
	if h.Status != evolve.Eliminated {
		return Learnt{}, op.Errorf(op.Conflict, "%s was not eliminated: write its lesson with add_lesson", h.ID)
	}
	draft := constitution.Draft{
		Strategy: h.PatternName, Category: trainingCategory, Description: cmp.Or(in.Description, h.Lesson()), Evidence: h.evidence(),
		Severity: in.Severity, Origin: constitution.Origin{Source: constitution.FromPattern, ID: h.Run.RunID + "/" + h.ID},
	}
	if h.HoldOut != nil {
		draft.Category = holdOutCategory
	}
	learnt, err := s.Constitution.Learn(ctx, call, draft)
	return Learnt{LessonID: learnt.ID, Duplicate: learnt.Duplicate}, err
}

// Lesson is what an eliminated pattern teaches, unless someone words it better.
func (h HypothesisView) Lesson() string {
	return fmt.Sprintf("On %s, this pattern was eliminated: %s. %s", h.market(), h.Pattern.Rules(), h.Reason)
}

func (h HypothesisView) market() string {
	name := fmt.Sprintf("%s %s bars", h.Run.Symbol, h.Run.Timeframe)
	if h.Run.Source == market.Synthetic {
		return "synthetic " + name
	}
	return name
}

func (h HypothesisView) evidence() string {
	figures := fmt.Sprintf("Training: Sharpe %.2f, return %.1f%%, %d trades.", h.Training.SharpeRatio, h.Training.TotalReturnPct, h.Training.TradeCount)
	if m := h.HoldOut; m != nil {
		figures += fmt.Sprintf(" Held out: Sharpe %.2f, return %.1f%%, %d trades.", m.SharpeRatio, m.TotalReturnPct, m.TradeCount)
	}
	return fmt.Sprintf("%s After fees of %g%% a side, on %s from %s to %s with the hash %s.",
		figures, h.Run.FeePct, h.market(), h.Run.StartDate.Format(time.DateOnly), h.Run.EndDate.Format(time.DateOnly), h.Run.BarsHash)
}
