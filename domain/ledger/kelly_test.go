package ledger

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKellyMatchesItsCheckValues(t *testing.T) {
	for want, multiples := range map[float64][]float64{
		0.1:       {2, 2, 2, 2, -1, -1, -1, -1, -1, -1},
		0.875:     append(slices.Repeat([]float64{2}, 11), slices.Repeat([]float64{-0.5}, 9)...),
		0.0732987: {3, 2, 1, 0.5, 0.5, -0.5, -1, -1, -1, -2},
	} {
		var h Histogram
		for _, r := range multiples {
			h.add(millionths(r), 1)
		}
		f, _ := h.kelly()
		assert.InDelta(t, want, f, 1e-7)
		assert.Nil(t, h.suggestedFraction(), "too few trades")
	}
}

// exactKelly bisects on the slope of the mean of ln(1 + f R), over every R.
func exactKelly(multiples []float64) float64 {
	low, high := 0.0, -1/slices.Min(multiples)
	for range 60 {
		f, slope := (low+high)/2, 0.0
		for _, r := range multiples {
			slope += r / (1 + f*r)
		}
		if slope > 0 {
			low = f
		} else {
			high = f
		}
	}
	return low
}

func TestTheHistogramOverstatesExactKellyByLittle(t *testing.T) {
	stopped := func(winRate, target float64) func(*rand.Rand) float64 {
		return func(random *rand.Rand) float64 {
			if random.Float64() < winRate {
				return target * (0.5 + random.Float64())
			}
			return -1 - 0.1*random.ExpFloat64()
		}
	}
	for name, c := range map[string]struct {
		draw      func(*rand.Rand) float64
		tolerance float64
	}{
		"normal":       {func(random *rand.Rand) float64 { return 0.2 + random.NormFloat64() }, 0.002},
		"a long tail":  {func(random *rand.Rand) float64 { return math.Exp(random.NormFloat64()) - 1.2 }, 0.002},
		"2R or a stop": {stopped(0.45, 2), 0.002},
		"rare losses":  {stopped(0.95, 0.5), 0.015},
	} {
		worst := 0.0
		for seed := range uint64(200) {
			random := rand.New(rand.NewPCG(seed, 0))
			multiples := []float64{-1}
			var h Histogram
			h.add(millionths(-1), 1)
			for range 29 + random.IntN(470) {
				r := Round(c.draw(random))
				multiples = append(multiples, r)
				h.add(millionths(r), 1)
			}
			got, _ := h.kelly()
			want := exactKelly(multiples)
			assert.GreaterOrEqual(t, got, want-1e-9, name)
			if got > 0 {
				worst = max(worst, got/want-1)
			}
		}
		assert.Less(t, worst, c.tolerance, name)
	}
}
