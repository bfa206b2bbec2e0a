package lab

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// maxRunBars holds a year of minutes, whose fields take some hundreds of megabytes.
	maxRunBars = 600_000
	// maxTrials keeps a run's graveyard to a few megabytes.
	maxTrials = 5000
	// maxBarTests, trials times bars, is about a minute of one core: the longest that another team's run waits behind this one.
	maxBarTests = 2_000_000_000
	// maxModelPopulation is as many patterns as fit in one answer that comes in good time.
	maxModelPopulation = 30
	// callsPerTeam may hold bars at once on a replica, so that no team has more than these ahead of another in the line for a core.
	callsPerTeam = 2
	// callPatience ends a wait in that line before a client's usual timeout of a minute does.
	callPatience = 30 * time.Second

	day = 24 * time.Hour
)

// Limits keep the lab from starving the rest of the server, and one team from starving another.
type Limits struct {
	// RunsAtOnce and RunsADay are for each team, and 0 for no limit.
	RunsAtOnce, RunsADay int
	// TokensADay is what each team may spend on the model in a UTC day.
	TokensADay int64
	// CallCores is how many calls a replica computes at once. Runs in the queue have cores of their own.
	CallCores int
}

func (s Settings) trials() int { return s.Generations * s.Population }

func (s Settings) barTests(bars int) int64 { return int64(s.trials()) * int64(bars) }

// checkSize refuses a search that would be too large on so many bars.
func (s Settings) checkSize(bars int) error {
	switch {
	case s.Generator == Claude && s.Population > maxModelPopulation:
		return op.Invalid("population_size", "may be at most %d with the generator claude; got %d. The generator search takes more", maxModelPopulation, s.Population)
	case s.trials() > maxTrials:
		return op.Invalid("population_size", "times generations may be at most %d; got %d", maxTrials, s.trials())
	case bars > maxRunBars:
		return op.Errorf(op.TooLarge, "a search may cover at most %d bars, and the period has %d: ask for fewer days or a longer timeframe", maxRunBars, bars)
	case s.barTests(bars) > maxBarTests:
		return op.Errorf(op.TooLarge, "%d bars allow at most %d trials, and the generations times the population is %d: lower them, or ask for fewer days",
			bars, maxBarTests/bars, s.trials())
	}
	return nil
}

// admitRun fails if the team may not start a run now. Its answer holds until the commit.
func (s *Service) admitRun(ctx context.Context, now time.Time) error {
	if err := s.Store.LockRuns(ctx); err != nil {
		return err
	}
	counts, err := s.Store.CountRuns(ctx, now.Add(-day))
	switch {
	case err != nil:
		return err
	case s.limits.RunsAtOnce > 0 && counts.Running >= s.limits.RunsAtOnce:
		return op.Errorf(op.RateLimited, "the team has as many runs going as it may (%d): wait until one has ended, or cancel one", counts.Running)
	case s.limits.RunsADay > 0 && counts.Recent >= s.limits.RunsADay:
		return op.Errorf(op.RateLimited, "the team has started as many runs in 24 hours as it may (%d): try again later", counts.Recent)
	}
	return nil
}

// turns shares a replica's cores among calls, first come first served.
type turns struct {
	cores *semaphore.Weighted

	mu    sync.Mutex
	teams map[string]*teamTurns
}

type teamTurns struct {
	*semaphore.Weighted
	// users hold a turn or wait for one.
	users int
}

func newTurns(cores int) *turns {
	return &turns{cores: semaphore.NewWeighted(int64(max(cores, 1))), teams: map[string]*teamTurns{}}
}

// forTeam waits for one of the team's turns to hold bars.
func (t *turns) forTeam(ctx context.Context, teamID string) (release func(), err error) {
	t.mu.Lock()
	team := t.teams[teamID]
	if team == nil {
		team = &teamTurns{Weighted: semaphore.NewWeighted(callsPerTeam)}
		t.teams[teamID] = team
	}
	team.users++
	t.mu.Unlock()

	leave := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if team.users--; team.users == 0 {
			delete(t.teams, teamID)
		}
	}
	if err := acquire(ctx, team.Weighted); err != nil {
		leave()
		return nil, err
	}
	return func() {
		team.Release(1)
		leave()
	}, nil
}

// forCore waits for a core. Releasing it twice is harmless.
func (t *turns) forCore(ctx context.Context) (release func(), err error) {
	if err := acquire(ctx, t.cores); err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() { t.cores.Release(1) }), nil
}

func acquire(ctx context.Context, from *semaphore.Weighted) error {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	if from.Acquire(ctx, 1) != nil {
		return &op.Error{Code: op.Unavailable, Message: "the lab is busy: try again, with fewer calls at once", RetryAfter: time.Second}
	}
	return nil
}
