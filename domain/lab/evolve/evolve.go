// Package evolve breeds patterns on the first part of a history, and judges a few finalists, once, on the rest.
//
// A run is a function of its bars, its [Config] and its generator's proposals. With [Search], the same seed
// and bars give the same run on any number of cores, so a run that was interrupted can simply be repeated.
package evolve

import (
	"context"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// MinBars is the shortest history whose two parts could hold the trades that are asked of them.
	MinBars = 200
	// TrainingPercent of the bars, the first, are for generating and selecting. The rest are held out.
	TrainingPercent = 70
)

// Generator proposes patterns. They are checked, so it need not be trusted.
type Generator interface {
	// Propose is called once for each generation, in order. An error ends the run, though the proposal's
	// tokens are still counted. To lose one generation and go on, return the cause in Errors instead.
	Propose(ctx context.Context, brief Brief) (Proposal, error)
}

// Brief is all that a generator is told. Nothing in it depends on the held-out bars.
type Brief struct {
	// Generation counts from 1.
	Generation int
	// Count is how many patterns to propose. Any more are dropped.
	Count   int
	Summary Summary
	// Survivors are the best patterns so far, best first.
	Survivors []Hypothesis
	// Graveyard is every other pattern that was tried, oldest first, each with its reason.
	Graveyard []Hypothesis
}

// Proposal is a generator's answer.
type Proposal struct {
	Patterns []pattern.Pattern
	Tokens   int64
	// Errors say why there are fewer patterns than were asked for.
	Errors []string
}

// Config sizes a run.
type Config struct {
	Generations, Population int
	Costs                   backtest.Costs
	// WarmUp is how many of the first bars only feed the indicators. The rest are split.
	WarmUp int
	// Workers is the most cores to use, or 0 for all.
	Workers int
	// Progress, if set, is given the run so far after each generation. An error from it ends the run.
	Progress func(ctx context.Context, sofar Result) error
}

// Check fails as a run would at its start, so that a job can be refused before it is queued.
func (c Config) Check(series *bars.Series) error {
	switch n := series.Len() - c.WarmUp; {
	case c.Generations < 1:
		return op.Invalid("generations", "must be at least 1; got %d", c.Generations)
	case c.Population < 1:
		return op.Invalid("population_size", "must be at least 1; got %d", c.Population)
	case c.WarmUp < 0 || n < MinBars:
		return op.Errorf(op.InvalidArgument, "a search for patterns needs at least %d bars, and the period has %d: ask for more days or a shorter timeframe",
			MinBars, max(n, 0))
	}
	if err := series.Check(); err != nil {
		return op.Errorf(op.InvalidArgument, "%v", err)
	}
	return c.Costs.Check()
}

// split is the index of the first held-out bar.
func (c Config) split(series *bars.Series) int {
	return c.WarmUp + (series.Len()-c.WarmUp)*TrainingPercent/100
}

// Run evolves patterns and judges the finalists. If it fails or ctx ends, it returns the run so far
// with the error; the held-out bars have then not been looked at.
func Run(ctx context.Context, series *bars.Series, generator Generator, config Config) (Result, error) {
	t, err := newTraining(series, config)
	if err != nil {
		return Result{}, err
	}
	if err := t.breed(ctx, generator); err != nil {
		return t.result(), err
	}
	return t.conclude(series)
}

// Discovery is the best of a run's patterns on the training bars. They are leads, and have passed no test.
type Discovery struct {
	// Best has the survivors first, then the rest by their Sharpe ratios.
	Best     []Hypothesis
	Trials   int
	Tokens   int64
	Errors   []string
	Training Period
}

// Discover is [Run] without its last step, so the held-out bars stay unseen. It returns up to count patterns.
// If it fails or ctx ends, it returns what it has with the error.
func Discover(ctx context.Context, series *bars.Series, generator Generator, config Config, count int) (Discovery, error) {
	t, err := newTraining(series, config)
	if err != nil {
		return Discovery{}, err
	}
	err = t.breed(ctx, generator)
	ranked := t.ranked()
	best := hypotheses(ranked[:min(max(count, 0), len(ranked))])
	return Discovery{Best: best, Trials: len(t.trials), Tokens: t.tokens, Errors: t.errors, Training: t.period}, err
}
