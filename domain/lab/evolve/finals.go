package evolve

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// MaxFinalists is small because each one raises the hurdle for all.
	MaxFinalists = 3
	// alike is the correlation of returns from which two patterns are one idea, and share one place in the final.
	alike = 0.7
)

// conclude chooses the finalists, and only then opens the held-out bars.
func (t *training) conclude(series *bars.Series) (Result, error) {
	deflated, err := t.deflateBest()
	if err != nil {
		return t.result(), err
	}
	finalists, err := t.chooseFinalists()
	if err != nil {
		return t.result(), err
	}
	// The training bars warm the indicators up, as they would have in real time.
	holdOut, err := backtest.New(series, backtest.Settings{Costs: t.config.Costs, WarmUp: t.config.split(series)})
	if err != nil {
		return t.result(), err
	}
	for _, finalist := range finalists {
		if err := finalist.judge(holdOut, len(finalists)); err != nil {
			return t.result(), err
		}
	}

	r := t.result()
	r.Finalists, r.Backtests = len(finalists), r.Trials+len(finalists)
	r.DeflatedSharpe, r.HoldOut = deflated, new(periodOf(holdOut))
	r.Overfitting, r.OverfitLoss = t.overfitting()
	slices.SortStableFunc(r.Graduated, func(a, b Hypothesis) int { return cmp.Compare(b.Training.SharpeRatio, a.Training.SharpeRatio) })
	r.Graveyard = finalistsFirst(r.Graveyard)
	r.Verdict = verdict(r)
	return r, nil
}

// chooseFinalists takes the best survivors that differ from each other, and eliminates the rest.
func (t *training) chooseFinalists() ([]*trial, error) {
	var finalists []*trial
	var returns [][]float64
	for _, s := range t.survivors {
		if len(finalists) == MaxFinalists {
			s.eliminate(Outranked, "Its Sharpe ratio of %.2f on the training bars did not make it one of the %d finalists.", s.Training.SharpeRatio, MaxFinalists)
			continue
		}
		run, err := t.engine.Run(s.Pattern)
		if err != nil {
			return nil, err
		}
		own := run.Curve.Returns
		if twin := slices.IndexFunc(returns, func(other []float64) bool { return stat.Correlation(own, other, nil) >= alike }); twin >= 0 {
			s.eliminate(Redundant, "It trades much like %s, which did better on the training bars.", finalists[twin].ID)
			continue
		}
		s.TrainingDSR = deflate(own, len(t.trials))
		finalists, returns = append(finalists, s), append(returns, own)
	}
	t.survivors = nil
	return finalists, nil
}

func (t *training) deflateBest() (*float64, error) {
	if len(t.trials) == 0 {
		return nil, nil
	}
	run, err := t.engine.Run(t.ranked()[0].Pattern)
	if err != nil {
		return nil, err
	}
	return deflate(run.Curve.Returns, len(t.trials)), nil
}

// deflate is the deflated Sharpe ratio of the best of some trials, or nil if the returns have no Sharpe ratio.
func deflate(returns []float64, trials int) *float64 {
	sharpe, err := stats.SharpeOf(returns)
	if err != nil {
		return nil
	}
	deflated, err := sharpe.Deflate(trials)
	if err != nil {
		return nil
	}
	return &deflated.Guarded
}

// overfitting has no figures for fewer than two trials.
func (t *training) overfitting() (probability, loss *float64) {
	blocks := make([][]stats.Tally, len(t.trials))
	for i, tried := range t.trials {
		blocks[i] = tried.blocks
	}
	overfit, err := stats.Overfitting(blocks)
	if err != nil {
		return nil, nil
	}
	return &overfit.Probability, &overfit.Loss
}

func finalistsFirst(graveyard []Hypothesis) []Hypothesis {
	ordered := make([]Hypothesis, 0, len(graveyard))
	for _, finalists := range []bool{true, false} {
		for _, h := range graveyard {
			if (h.HoldOut != nil) == finalists {
				ordered = append(ordered, h)
			}
		}
	}
	return ordered
}

func verdict(r Result) string {
	tried := op.Plural(r.Trials, "pattern")
	switch {
	case r.Trials == 0:
		return "Nothing was tested: the generator proposed no valid pattern."
	case r.Finalists == 0:
		return fmt.Sprintf("Nothing survived: of %s tried, none made a profit after costs over at least %d trades on the training bars.", tried, MinTrainingTrades)
	case len(r.Graduated) == 0:
		return fmt.Sprintf("Nothing survived: of %s tried, %d reached the held-out bars and none passed.", tried, r.Finalists)
	default:
		return fmt.Sprintf("Of %s tried, %d reached the held-out bars and %d passed. That is evidence about the past, and no promise.",
			tried, r.Finalists, len(r.Graduated))
	}
}
