package stats

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// MaxOverfitBlocks is the paper's choice, and makes 12,870 splits. Each two more would make four times as many.
const MaxOverfitBlocks = 16

// The reasons that trials have no probability of overfitting.
var (
	ErrTooFewTrials  = errors.New("the probability of overfitting needs at least two trials")
	ErrBlockCount    = errors.New("the number of blocks must be even, from 2 to 16")
	ErrUnequalTrials = errors.New("every trial must cover the same periods, with at least two in each block")
)

// Overfit says how well picking the best trial on half of the data holds up on the other half.
type Overfit struct {
	// Probability is the share of splits in which the pick is no better than the median trial.
	// It judges the selection and not the profit: among pure noise it is about 0.5.
	Probability float64
	// Loss is the share of splits in which the pick makes no money. Standing idle counts, or a pick that never trades would look safe.
	Loss float64
}

// Overfitting is the probability of backtest overfitting, by combinatorially symmetric
// cross-validation (Bailey, Borwein, López de Prado and Zhu). Each trial is the
// [TallyBlocks] of its returns over the same periods, so the returns need not be kept.
// Pass every trial that was scored, the discarded ones too.
func Overfitting(trials [][]Tally) (Overfit, error) {
	if err := checkTrials(trials); err != nil {
		return Overfit{}, err
	}
	blocks := len(trials[0])
	halves := combin.Combinations(blocks, blocks/2)
	first, second := make([]float64, len(trials)), make([]float64, len(trials))
	var overfitted, lost int
	judge := func(picking, testing []float64) {
		score := testing[indexOfBest(picking)]
		if !aboveMedian(score, testing) {
			overfitted++
		}
		if score <= 0 {
			lost++
		}
	}
	// In lexicographic order, a half's complement is as far from the end as the half is from the start.
	for i, half := range halves[:len(halves)/2] {
		for j, trial := range trials {
			first[j] = joined(trial, half).score()
			second[j] = joined(trial, halves[len(halves)-1-i]).score()
		}
		judge(first, second)
		judge(second, first)
	}
	splits := float64(len(halves))
	return Overfit{Probability: float64(overfitted) / splits, Loss: float64(lost) / splits}, nil
}

func checkTrials(trials [][]Tally) error {
	if len(trials) < 2 {
		return ErrTooFewTrials
	}
	blocks := len(trials[0])
	if blocks < 2 || blocks > MaxOverfitBlocks || blocks%2 != 0 {
		return ErrBlockCount
	}
	for _, trial := range trials {
		if len(trial) != blocks {
			return ErrUnequalTrials
		}
		for i, block := range trial {
			if block.N < 2 || block.N != trials[0][i].N {
				return ErrUnequalTrials
			}
			if math.IsNaN(block.Squares) || math.IsInf(block.Squares, 0) {
				return ErrNotFinite
			}
		}
	}
	return nil
}

// score ranks a trial by its Sharpe ratio. An idle one scores 0, and a riskless gain or loss is beyond any other.
func (t Tally) score() float64 {
	if ratio, exists := t.Sharpe(); exists || t.Sum == 0 {
		return ratio
	}
	return math.Copysign(math.Inf(1), t.Sum)
}

func indexOfBest(scores []float64) int {
	best := 0
	for i, score := range scores {
		if score > scores[best] {
			best = i
		}
	}
	return best
}

// aboveMedian reports whether the score's rank, with ties averaged, has a positive logit.
func aboveMedian(score float64, scores []float64) bool {
	lead := 0
	for _, other := range scores {
		if other < score {
			lead++
		} else if other > score {
			lead--
		}
	}
	return lead > 0
}
