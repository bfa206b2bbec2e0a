package lab

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// answeredGraves is the whole graveyard of a run of the default size, and as much as an agent should have to read unasked.
	answeredGraves = 30
	// pollInterval is how often a waiting call looks at its run.
	pollInterval = 200 * time.Millisecond
	// A search within both of these takes less time than the queue would take to notice it.
	smallTrials, smallBarTests = 200, 2_000_000
)

// EvolveInput starts a run.
type EvolveInput struct {
	SearchInput
	Generations int  `json:"generations,omitempty" default:"3" minimum:"1" maximum:"20"`
	Population  int  `json:"population_size,omitempty" default:"10" minimum:"1" maximum:"1000" doc:"Patterns in each generation: about 200 suits search, and claude takes at most 30."`
	WaitSeconds *int `json:"wait_seconds,omitempty" default:"45" minimum:"0" maximum:"45" doc:"How long to wait for the result before answering that it is running."`
}

// Evolve breeds patterns and judges the best. It is not heavy: the call mostly waits, and the lab limits its runs itself.
var Evolve = op.Define[EvolveInput, RunView](op.Definition{
	Name: "evolution_evolve_strategy", Title: "Evolve a strategy",
	Description: "Breed patterns on the first 70% of the bars, then judge a few finalists once on the rest, after costs. Every trial is counted, and nothing surviving is a good answer. " +
		"If status is running, the run goes on: follow it with evolution_get_log, and do not start it again.",
	Scope: op.ScopeLab, Effect: op.Writes, Tool: true, OpenWorld: true, Staged: true,
	Method: http.MethodPost, Path: "/lab/runs",
})

func (s *Service) evolve(ctx context.Context, call *op.Call, in EvolveInput) (RunView, error) {
	// The wait counts from here, since fetching the bars uses up a client's patience too.
	deadline := time.Now().Add(time.Duration(*in.WaitSeconds) * time.Second)
	started, err := s.start(ctx, call, in)
	if err != nil {
		return RunView{}, err
	}
	waiting, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	defer context.AfterFunc(s.stopping, stop)()
	teamID := call.Actor.TeamID
	if started.Generator == Search && started.trials() <= smallTrials && started.barTests(started.BarsCount) <= smallBarTests {
		s.workInCall(waiting, teamID, started.RunID)
	}
	s.await(waiting, teamID, started.RunID)

	view, err := s.viewOf(ctx, teamID, GraveyardFilter{RunID: started.RunID, Limit: answeredGraves})
	if err != nil {
		// The run exists, and an error would invite the caller to start another.
		s.Logger.WarnContext(ctx, "a run could not be read after its wait", "run_id", started.RunID, "cause", err)
		return started, nil
	}
	return view, nil
}

// start records a run with its bars and its job, or none of them.
func (s *Service) start(ctx context.Context, call *op.Call, in EvolveInput) (RunView, error) {
	settings, err := s.settings(in.SearchInput)
	if err != nil {
		return RunView{}, err
	}
	settings.Generations, settings.Population = in.Generations, in.Population
	loaded, endTurn, err := s.loadInTurn(ctx, call.Actor.TeamID, in.Symbol, in.Window)
	if err != nil {
		return RunView{}, err
	}
	defer endTurn()
	if err := settings.check(loaded); err != nil {
		return RunView{}, err
	}
	return op.Answer(ctx, call, func(ctx context.Context) (RunView, error) {
		if err := s.admitRun(ctx, call.Now); err != nil {
			return RunView{}, err
		}
		run := Run{
			ID: op.NewID("run"), Starter: call.Actor, Bars: loaded.Summary, Settings: settings,
			StartedAt: call.Now, Status: Running, Warnings: loaded.Warnings,
		}
		if err := s.Store.AddRun(ctx, run, loaded.WithWarmUp); err != nil {
			return RunView{}, err
		}
		call.Record(startEvent(run))
		return run.view(nil), s.Queue.Enqueue(ctx, run.Generator.Task(), call.Actor.TeamID, run.ID)
	})
}

// await returns when the run or ctx has ended, and reports progress meanwhile. The run may be on any replica.
func (s *Service) await(ctx context.Context, teamID, runID string) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		var run Run
		err := s.read(ctx, teamID, func(ctx context.Context) (err error) {
			run, err = s.Store.RunByID(ctx, runID)
			return err
		})
		if err == nil {
			op.ReportProgress(ctx, run.progress())
			if run.Status != Running {
				return
			}
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

func (r Run) progress() op.Progress {
	done := len(r.Outcome.ByGeneration)
	return op.Progress{
		Done: done, Total: r.Generations,
		Message: fmt.Sprintf("%s: %d of %d generations, %d trials", r.ID, done, r.Generations, r.Outcome.Trials),
	}
}

// RunRef names a run.
type RunRef struct {
	RunID string `json:"run_id"`
}

// Cancel stops a run.
var Cancel = op.Define[RunRef, RunView](op.Definition{
	Name: "cancel_evolution_run", Title: "Cancel a run",
	Description: "Stop a run of evolution, on whichever replica it is. It keeps the generations that it finished, and has no graduates.",
	Scope:       op.ScopeLab, Effect: op.Writes, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/lab/runs/{run_id}/cancel",
})

// cancel does not signal the worker. The worker finds that it has lost its lease, and can store nothing more.
func (s *Service) cancel(ctx context.Context, call *op.Call, in RunRef) (RunView, error) {
	run, err := s.Store.LockRun(ctx, in.RunID)
	switch {
	case err != nil:
		return RunView{}, err
	case run.Status == Cancelled:
		return run.view(nil), nil
	case run.Status != Running:
		return RunView{}, op.Errorf(op.Conflict, "the run has already %s, so there is nothing to cancel", run.Status)
	}
	event, err := s.end(ctx, &run, Cancelled, call.Now)
	call.Record(event)
	return run.view(nil), err
}
