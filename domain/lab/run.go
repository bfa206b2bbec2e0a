package lab

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
)

// Status is where a run stands.
type Status string

// The statuses. A run that waits in the queue is Running.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// shownSurvivors are enough to see where a run is heading.
const shownSurvivors = 10

// Run is one run of evolution.
type Run struct {
	ID string
	// Starter has only the ids that an event needs.
	Starter op.Actor
	Bars    market.Summary
	Settings
	StartedAt time.Time

	Status   Status
	Revision int
	// Attempt counts the workers that have taken the run up. The latest holds it until LeasedUntil.
	Attempt     int
	LeasedUntil time.Time
	CompletedAt *time.Time
	Failure     string
	Warnings    []string
	Outcome     Outcome
}

// Outcome is what a run has found so far, without its graveyard. It is stored as this JSON, so keys are only ever added.
type Outcome struct {
	Verdict        string `json:"verdict" doc:"Blank until the finalists have been judged."`
	Trials         int    `json:"trials" doc:"Every pattern that was backtested on the training bars."`
	Finalists      int    `json:"finalists" doc:"Those that then met the held-out bars."`
	Backtests      int    `json:"total_backtests"`
	TotalGraduated int    `json:"total_graduated"`
	TotalGraveyard int    `json:"total_graveyard"`
	Tokens         int64  `json:"total_tokens"`
	Model          string `json:"model,omitempty"`

	DeflatedSharpe *float64 `json:"deflated_sharpe" doc:"Of the best trial on the training bars, deflated for all of them: a probability."`
	Overfitting    *float64 `json:"probability_of_overfitting" doc:"How often the best trial on half the training bars is no better than the median on the other half. Fees sink the median, so a low figure is no proof of an edge: read it with probability_of_loss."`
	OverfitLoss    *float64 `json:"probability_of_loss" doc:"How often that trial makes no money on the other half, as when it makes no trade there."`

	Training     *evolve.Period       `json:"training,omitempty"`
	HoldOut      *evolve.Period       `json:"holdout,omitempty"`
	ByGeneration []evolve.Generation  `json:"per_generation"`
	EliminatedBy map[evolve.Cause]int `json:"eliminated_by" doc:"The graveyard, counted by cause."`
	Errors       []string             `json:"errors" doc:"What the generator could not do, and why proposals were rejected."`
	Survivors    []evolve.Hypothesis  `json:"survivors" doc:"The ten best so far, in a run that has not completed. They have passed no test."`
	Graduated    []evolve.Hypothesis  `json:"graduated"`
}

func outcomeOf(r evolve.Result, model string) Outcome {
	outcome := Outcome{
		Verdict: r.Verdict, Trials: r.Trials, Finalists: r.Finalists, Backtests: r.Backtests,
		TotalGraduated: len(r.Graduated), TotalGraveyard: len(r.Graveyard), Tokens: r.Tokens, Model: model,
		DeflatedSharpe: r.DeflatedSharpe, Overfitting: r.Overfitting, OverfitLoss: r.OverfitLoss,
		HoldOut: r.HoldOut, ByGeneration: r.Generations, EliminatedBy: map[evolve.Cause]int{}, Errors: r.Errors,
		Survivors: r.Survivors[:min(len(r.Survivors), shownSurvivors)], Graduated: r.Graduated,
	}
	if r.Training.Bars > 0 {
		outcome.Training = &r.Training
	}
	for _, h := range r.Graveyard {
		outcome.EliminatedBy[h.Cause]++
	}
	return outcome
}

// RunView is a run as clients see it.
type RunView struct {
	RunID       string     `json:"run_id"`
	Status      Status     `json:"status" enum:"running,completed,failed,cancelled"`
	Failure     string     `json:"error,omitempty" doc:"Why it failed."`
	StartedAt   time.Time  `json:"started_at"`
	CompletedAt *time.Time `json:"completed_at" doc:"When it ended, in whatever way."`
	Warnings    []string   `json:"warnings"`
	market.Summary
	Settings
	Outcome
	Graveyard        []evolve.Hypothesis `json:"graveyard" doc:"The finalists first, then the rest by generation."`
	GraveyardOmitted int                 `json:"graveyard_omitted" doc:"How many are not listed here. evolution_get_log pages through them, given the run_id."`
}

func (r Run) view(graveyard []evolve.Hypothesis) RunView {
	return RunView{
		RunID: r.ID, Status: r.Status, Failure: r.Failure, StartedAt: r.StartedAt, CompletedAt: r.CompletedAt, Warnings: r.Warnings,
		Summary: r.Bars, Settings: r.Settings, Outcome: r.Outcome,
		Graveyard: graveyard, GraveyardOmitted: r.Outcome.TotalGraveyard - len(graveyard),
	}
}

// viewOf reads a run with a part of its graveyard, on one snapshot.
func (s *Service) viewOf(ctx context.Context, teamID string, filter GraveyardFilter) (view RunView, err error) {
	err = s.read(ctx, teamID, func(ctx context.Context) error {
		run, err := s.Store.RunByID(ctx, filter.RunID)
		if err != nil {
			return err
		}
		graveyard, err := s.Store.Graveyard(ctx, filter)
		view = run.view(graveyard)
		return err
	})
	return view, err
}

// end closes a run that the open transaction has locked, and returns the event that must go with it.
func (s *Service) end(ctx context.Context, run *Run, status Status, now time.Time) (op.Event, error) {
	run.Status, run.CompletedAt = status, &now
	if err := s.save(ctx, run); err != nil {
		return op.Event{}, err
	}
	if err := s.Store.DropWorkings(ctx, run.ID); err != nil {
		return op.Event{}, err
	}
	fallen, err := s.Store.Graveyard(ctx, GraveyardFilter{RunID: run.ID, Limit: run.Outcome.Finalists - run.Outcome.TotalGraduated})
	return endEvent(*run, fallen), err
}

func (s *Service) save(ctx context.Context, run *Run) error {
	run.Revision++
	return s.Store.SaveRun(ctx, *run)
}
