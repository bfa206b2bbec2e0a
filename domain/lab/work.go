package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// A worker holds its run by a lease that it keeps renewing, and leaves a second job in the queue to stand by. If the worker
// dies, the lease runs out, and that job repeats the run from its stored bars, seed and model answers.
const (
	// leaseLength outlasts many missed renewals, and is how long a killed replica's run stands still.
	leaseLength = 10 * time.Second
	// renewInterval is also how soon a worker notices that its run was cancelled.
	renewInterval = time.Second
	// standbyInterval is how often the second job looks at the lease.
	standbyInterval = 2 * time.Second
	// maxAttempts stops a run that is itself what brings its replica down.
	maxAttempts = 5
	// maxRunTime is beyond any run that the limits allow, unless its model keeps hanging.
	maxRunTime = 45 * time.Minute
)

var (
	errLeaseLost = errors.New("the run was cancelled, or another worker has it")
	errOverdue   = fmt.Errorf("the run took more than %.0f minutes", maxRunTime.Minutes())
)

// Work is a run's job. It returns how long to wait before calling it again, or 0 if it has no more to do.
func (s *Service) Work(ctx context.Context, teamID, runID string) (again time.Duration, err error) {
	run, claimed, err := s.claim(ctx, teamID, runID, true)
	switch {
	case op.Is(err, op.NotFound): // its team was deleted
		return 0, nil
	case err != nil:
		return 0, err
	case claimed:
		return 0, s.work(ctx, run)
	case run.Status == Running:
		return standbyInterval, nil
	default:
		return 0, nil
	}
}

// workInCall does a small run in the call that started it. The run's job stands by, and makes up for any failure here.
func (s *Service) workInCall(ctx context.Context, teamID, runID string) {
	release, err := s.turns.forCore(ctx)
	if err != nil {
		return
	}
	defer release()
	run, claimed, err := s.claim(ctx, teamID, runID, false)
	if err == nil && claimed {
		err = s.work(ctx, run)
	}
	if err != nil && ctx.Err() == nil {
		s.Logger.WarnContext(ctx, "a small run was left to its job", "run_id", runID, "cause", err)
	}
}

// claim takes the lease of a run that nobody holds, and forgets what an earlier attempt had found.
func (s *Service) claim(ctx context.Context, teamID, runID string, addStandby bool) (run Run, claimed bool, err error) {
	err = s.write(ctx, teamID, func(ctx context.Context) (err error) {
		if run, err = s.Store.LockRun(ctx, runID); err != nil {
			return err
		}
		now := s.Clock.Now()
		if run.Status != Running || run.LeasedUntil.After(now) {
			return nil
		}
		if run.Attempt == maxAttempts {
			run.Failure = fmt.Sprintf("the run was interrupted %d times, and was given up: start it again, or a smaller one", maxAttempts)
			return s.endAsStarter(ctx, &run, Failed)
		}
		run.Attempt, run.LeasedUntil, run.Outcome, claimed = run.Attempt+1, now.Add(leaseLength), Outcome{}, true
		if err := s.Store.ClearGraveyard(ctx, runID); err != nil {
			return err
		}
		if err := s.save(ctx, &run); err != nil || !addStandby {
			return err
		}
		return s.Queue.Enqueue(ctx, run.Generator.Task(), teamID, runID)
	})
	return run, claimed && err == nil, err
}

// work makes one attempt at a claimed run. If that does not end the run, it gives the lease up for the job that stands by.
func (s *Service) work(ctx context.Context, run Run) error {
	held, lose := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { s.renew(held, run, lose) })
	defer func() {
		lose(nil)
		renewing.Wait()
		// If this fails, the lease runs out by itself.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseLength)
		defer cancel()
		_, _ = s.lease(ctx, run, time.Time{})
	}()

	err := (&attempt{Service: s, run: run, buried: map[string]bool{}}).finish(held)
	if errors.Is(err, errLeaseLost) || held.Err() != nil {
		return nil // The run is another's now, or will be.
	}
	return err
}

func (s *Service) renew(ctx context.Context, run Run, lose context.CancelCauseFunc) {
	ticker := time.NewTicker(renewInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// After an error the lease may still stand, and each write checks it anyway.
		if held, err := s.lease(ctx, run, s.Clock.Now().Add(leaseLength)); err == nil && !held {
			lose(errLeaseLost)
		}
	}
}

func (s *Service) lease(ctx context.Context, run Run, until time.Time) (held bool, err error) {
	err = s.write(ctx, run.Starter.TeamID, func(ctx context.Context) (err error) {
		held, err = s.Store.Lease(ctx, run.ID, run.Attempt, until)
		return err
	})
	return held, err
}

// endAsStarter ends a run outside any operation. Its event names whoever started it.
func (s *Service) endAsStarter(ctx context.Context, run *Run, status Status) error {
	now := s.Clock.Now()
	event, err := s.end(ctx, run, status, now)
	if err != nil {
		return err
	}
	_, err = s.Chain.Append(ctx, run.Starter, now, []op.Event{event})
	return err
}
