package lab

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
)

func TestOneTeamsCallsCannotFillTheLine(t *testing.T) {
	line := newTurns(1)
	var releases []func()
	take := func(release func(), err error) {
		require.NoError(t, err)
		releases = append(releases, release)
	}
	take(line.forTeam(t.Context(), "busy"))
	take(line.forTeam(t.Context(), "busy"))
	take(line.forTeam(t.Context(), "other"))
	take(line.forCore(t.Context()))

	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := line.forTeam(brief, "busy")
	assert.True(t, op.Is(err, op.Unavailable))
	assert.False(t, line.cores.TryAcquire(1))

	for _, release := range releases {
		release()
	}
	assert.Empty(t, line.teams)
	assert.True(t, line.cores.TryAcquire(1))
}

func TestLongHistoriesAllowFewerTrials(t *testing.T) {
	largest := Settings{Generator: Search, Generations: 5, Population: 1000}
	assert.NoError(t, largest.checkSize(400_000))
	assert.ErrorContains(t, largest.checkSize(500_000), "at most 4000 trials")
	assert.ErrorContains(t, Settings{Generations: 1, Population: 1}.checkSize(600_001), "at most 600000 bars")
}
