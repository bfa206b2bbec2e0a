package memory

import (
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
			h.add(millionths(r))
		}
		f, _ := h.kelly()
		assert.InDelta(t, want, f, 1e-7)
		assert.Nil(t, h.suggestedFraction(), "too few trades")
	}
}
