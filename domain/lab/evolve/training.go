package evolve

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// overfitBlocks make 252 splits: enough for two digits, and quick for thousands of trials.
	overfitBlocks = 10
	// maxErrors keeps a generator that gets everything wrong from filling the result.
	maxErrors = 50
	// idSpace is what six hex digits can count.
	idSpace = 1 << 24
)

// trial is a hypothesis with what the run keeps about it.
type trial struct {
	Hypothesis
	blocks []stats.Tally
}

func (t *trial) eliminate(cause Cause, format string, args ...any) {
	t.Status, t.Cause, t.Reason = Eliminated, cause, fmt.Sprintf(format, args...)
}

func hypotheses(trials []*trial) []Hypothesis {
	list := make([]Hypothesis, len(trials))
	for i, t := range trials {
		list[i] = t.Hypothesis
	}
	return list
}

// training is a run up to its last step. It is never given the held-out bars, so nothing here can depend on them.
type training struct {
	config Config
	engine *backtest.Engine
	period Period

	// trials are in the order proposed, and survivors best first.
	trials, survivors []*trial
	byFingerprint     map[string]*trial
	ids               map[uint64]bool
	generations       []Generation
	tokens            int64
	errors            []string
}

func newTraining(series *bars.Series, config Config) (*training, error) {
	if err := config.Check(series); err != nil {
		return nil, err
	}
	engine, err := backtest.New(series.Slice(0, config.split(series)), backtest.Settings{Costs: config.Costs, WarmUp: config.WarmUp})
	if err != nil {
		return nil, err
	}
	return &training{
		config: config, engine: engine, period: periodOf(engine),
		byFingerprint: map[string]*trial{}, ids: map[uint64]bool{}, errors: []string{},
	}, nil
}

func (t *training) breed(ctx context.Context, generator Generator) error {
	summary := summarise(t.engine, t.config.Costs)
	for number := 1; number <= t.config.Generations; number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		proposal, err := generator.Propose(ctx, Brief{
			Generation: number, Count: t.config.Population, Summary: summary,
			Survivors: hypotheses(t.survivors), Graveyard: t.withStatus(Eliminated),
		})
		t.tokens += proposal.Tokens
		if err != nil {
			return err
		}
		if err := t.try(ctx, number, proposal); err != nil {
			return err
		}
		if t.config.Progress != nil {
			if err := t.config.Progress(ctx, t.result()); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// try backtests a generation, and selects among it and the earlier survivors.
func (t *training) try(ctx context.Context, number int, proposal Proposal) error {
	for _, problem := range proposal.Errors {
		t.note("generation %d: %s", number, problem)
	}
	proposed := proposal.Patterns[:min(len(proposal.Patterns), t.config.Population)]
	var fresh []*trial
	var patterns []pattern.Pattern
	for i, p := range proposed {
		admitted, err := t.admit(number, p)
		if err != nil {
			t.note("generation %d, pattern %d: %v", number, i+1, err)
			continue
		}
		fresh, patterns = append(fresh, admitted), append(patterns, admitted.Pattern)
	}
	scores, err := t.engine.Score(ctx, patterns, backtest.Batch{Workers: t.config.Workers, Blocks: overfitBlocks})
	if err != nil {
		return err
	}
	for i, score := range scores {
		fresh[i].Training, fresh[i].blocks, fresh[i].Pattern.SampleCount = score.Metrics, score.Blocks, score.TradeCount
	}
	t.trials = append(t.trials, fresh...)
	t.survivors = selectSurvivors(slices.Concat(t.survivors, fresh), t.config.Population)

	generation := Generation{Number: number, Hypotheses: len(fresh), Rejected: len(proposed) - len(fresh), Survivors: len(t.survivors)}
	if len(t.survivors) > 0 {
		generation.BestSharpe = new(t.survivors[0].Training.SharpeRatio)
	}
	t.generations = append(t.generations, generation)
	return nil
}

// admit makes a trial of a pattern that is valid for these bars and has not been tried.
func (t *training) admit(generation int, proposed pattern.Pattern) (*trial, error) {
	p, err := pattern.Normalize(proposed)
	if err != nil {
		return nil, err
	}
	if _, err := pattern.Compile(p, t.engine.Bars().Timeframe); err != nil {
		return nil, err
	}
	fingerprint := p.Fingerprint()
	if earlier, tried := t.byFingerprint[fingerprint]; tried {
		return nil, fmt.Errorf("it has the same rules as %s", earlier.ID)
	}
	admitted := &trial{Hypothesis: Hypothesis{ID: t.newID(fingerprint), PatternName: p.Name, Generation: generation, Status: Surviving, Pattern: p}}
	t.byFingerprint[fingerprint] = admitted
	return admitted, nil
}

// newID is the start of the fingerprint, or the next number that is free.
func (t *training) newID(fingerprint string) string {
	id, _ := strconv.ParseUint(fingerprint[:6], 16, 64) // a fingerprint is hex
	for t.ids[id] {
		id = (id + 1) % idSpace
	}
	t.ids[id] = true
	return fmt.Sprintf("HYP-%06X", id)
}

func (t *training) note(format string, args ...any) {
	if len(t.errors) < maxErrors {
		t.errors = append(t.errors, fmt.Sprintf(format, args...))
	}
}

func (t *training) withStatus(status Status) []Hypothesis {
	list := []Hypothesis{}
	for _, tried := range t.trials {
		if tried.Status == status {
			list = append(list, tried.Hypothesis)
		}
	}
	return list
}

// result is a copy, which later generations leave alone.
func (t *training) result() Result {
	r := Result{
		Trials: len(t.trials), Backtests: len(t.trials), Tokens: t.tokens, Training: t.period, Errors: slices.Clone(t.errors),
		Generations: append([]Generation{}, t.generations...),
		Survivors:   hypotheses(t.survivors), Graduated: t.withStatus(Graduated), Graveyard: t.withStatus(Eliminated),
	}
	for _, h := range r.Graduated {
		r.Generations[h.Generation-1].Graduated++
	}
	for _, h := range r.Graveyard {
		r.Generations[h.Generation-1].Eliminated++
	}
	return r
}
