package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// generationPatience allows a model its longest answer, and the waits that a rate limit asks for.
	generationPatience = 5 * time.Minute
	// fewTrials of a random search try each of some forty fields only a few times.
	fewTrials = 200
)

// attempt is one worker's pass at a run, from its first generation.
type attempt struct {
	*Service
	run Run
	// proposals are the model's so far, those to earlier attempts included.
	proposals []Proposal
	model     string
	buried    map[string]bool
}

// finish evolves the run and ends it. After an error the run has not ended, and may be tried again.
func (a *attempt) finish(ctx context.Context) error {
	var series *bars.Series
	err := a.read(ctx, a.run.Starter.TeamID, func(ctx context.Context) (err error) {
		if series, err = a.Store.RunBars(ctx, a.run); err != nil {
			return err
		}
		a.proposals, err = a.Store.Proposals(ctx, a.run.ID)
		return err
	})
	if err != nil {
		return err
	}
	if series.Hash() != a.run.Bars.BarsHash {
		return a.conclude(ctx, evolve.Result{}, "the run's stored bars no longer have their hash")
	}

	var generator evolve.Generator = evolve.Search{Seed: uint64(a.run.Seed)}
	if a.run.Generator == Claude {
		generator = generatorFunc(a.propose)
	}
	config := a.run.config(a.run.Bars)
	config.Progress = func(ctx context.Context, sofar evolve.Result) error { return a.keep(ctx, sofar, a.save) }
	limited, cancel := context.WithTimeoutCause(ctx, maxRunTime, errOverdue)
	defer cancel()
	result, err := evolve.Run(limited, series, generator, config)

	_, unanswered := errors.AsType[modelFailure](err)
	switch {
	case err == nil && result.Trials == 0:
		return a.conclude(ctx, result, "the generator proposed no valid pattern: errors says why")
	case err == nil:
		return a.conclude(ctx, result, "")
	case errors.Is(context.Cause(limited), errOverdue):
		return a.conclude(ctx, result, errOverdue.Error())
	case unanswered:
		return a.conclude(ctx, result, op.AsError(err).Message)
	default:
		return err
	}
}

// propose asks the model once for each generation, however often the run is attempted.
func (a *attempt) propose(ctx context.Context, brief evolve.Brief) (evolve.Proposal, error) {
	if brief.Generation > len(a.proposals) {
		proposal, err := a.askModel(ctx, a.run.Starter.TeamID, brief, llm.Medium, a.Clock.Now().Add(generationPatience))
		if failure, unanswered := errors.AsType[modelFailure](err); unanswered && len(brief.Survivors)+len(brief.Graveyard) > 0 {
			// What earlier generations found is still worth judging.
			a.Logger.WarnContext(ctx, "a run lost a generation", "run_id", a.run.ID, "cause", err)
			proposal.Errors, err = append(proposal.Errors, op.AsError(failure).Message), nil
		}
		if err == nil {
			err = a.holding(ctx, func(ctx context.Context, run *Run) error {
				return a.Store.AddProposal(ctx, run.ID, brief.Generation, proposal)
			})
		}
		if err != nil {
			return proposal.Proposal, err
		}
		a.proposals = append(a.proposals, proposal)
	}
	proposal := a.proposals[brief.Generation-1]
	if proposal.Model != "" {
		a.model = proposal.Model
	}
	return proposal.Proposal, nil
}

// conclude ends the run: as failed, if there is a failure.
func (a *attempt) conclude(ctx context.Context, result evolve.Result, failure string) error {
	return a.keep(ctx, result, func(ctx context.Context, run *Run) error {
		if run.Failure = failure; failure != "" {
			return a.endAsStarter(ctx, run, Failed)
		}
		if run.Generator == Search && run.trials() < fewTrials && len(result.Graduated) == 0 {
			run.Warnings = append(run.Warnings, "A search this small can miss a real edge: try 5 generations with a population_size of 200.")
		}
		if err := a.warnOfEarlierLooks(ctx, run); err != nil {
			return err
		}
		return a.endAsStarter(ctx, run, Completed)
	})
}

// warnOfEarlierLooks warns if earlier runs were judged on the same held-out bars. Each run is a trial too, which
// no single run's statistics can account for.
func (a *attempt) warnOfEarlierLooks(ctx context.Context, run *Run) error {
	if run.Outcome.Finalists == 0 {
		return nil
	}
	earlier, err := a.Store.CountJudged(ctx, run.Bars.Symbol, *run.Outcome.HoldOut)
	if earlier > 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf("The team's runs have now been judged %d times on some of these held-out bars. "+
			"Each run's figures count only its own trials, so the best of many runs can still be luck.", earlier+1))
	}
	return err
}

// keep stores the result so far, in one transaction with the step that saves the run, and then logs the run.
func (a *attempt) keep(ctx context.Context, result evolve.Result, step func(context.Context, *Run) error) error {
	unburied := slices.DeleteFunc(slices.Clone(result.Graveyard), func(h evolve.Hypothesis) bool { return a.buried[h.ID] })
	err := a.holding(ctx, func(ctx context.Context, run *Run) error {
		if err := a.Store.Bury(ctx, run.ID, unburied); err != nil {
			return err
		}
		run.Outcome = outcomeOf(result, a.model)
		return step(ctx, run)
	})
	if err != nil {
		return err
	}
	for _, h := range unburied {
		a.buried[h.ID] = true
	}
	a.logRun(ctx, a.run)
	op.ReportProgress(ctx, a.run.progress())
	return nil
}

// holding runs a step only if the run is still this attempt's, so a worker that has lost it can store nothing.
func (a *attempt) holding(ctx context.Context, step func(context.Context, *Run) error) error {
	var run Run
	err := a.write(ctx, a.run.Starter.TeamID, func(ctx context.Context) (err error) {
		if run, err = a.Store.LockRun(ctx, a.run.ID); err != nil {
			return err
		}
		if run.Status != Running || run.Attempt != a.run.Attempt {
			return errLeaseLost
		}
		return step(ctx, &run)
	})
	if err == nil {
		a.run = run
	}
	return err
}
