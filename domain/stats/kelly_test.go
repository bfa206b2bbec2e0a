package stats_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/stats"
)

// Winning b R with probability p, and otherwise losing a R, has the closed form p/a - (1-p)/b.
func TestKellyMatchesTheClosedFormForTwoOutcomes(t *testing.T) {
	for want, outcomes := range map[float64][]stats.Outcome{
		0.1:   {{R: 2, Count: 4}, {R: -1, Count: 6}},
		0.875: {{R: -0.5, Count: 9}, {R: 2, Count: 11}},
		0:     {{R: 1, Count: 4}, {R: -1, Count: 6}},
	} {
		f, ok := stats.Kelly(outcomes)
		assert.True(t, ok)
		assert.InDelta(t, want, f, want*1e-12)
	}
	_, ok := stats.Kelly([]stats.Outcome{{R: 1, Count: 5}, {R: 0, Count: 1}})
	assert.False(t, ok, "with no loss there is no peak")
}
