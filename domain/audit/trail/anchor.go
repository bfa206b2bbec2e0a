package trail

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// SweepInterval is how soon after midnight a day is sealed, and the first wait after a failed timestamp.
	SweepInterval = time.Minute
	// maxBackOff keeps a day from staying unanchored long after the authority is back.
	maxBackOff = time.Hour
	// maxFailures in a row end a sweep's requests, so that an authority that hangs does not hold up the next sealing.
	maxFailures = 3
)

// Sweep seals every team's finished days, and then asks for the timestamps that are due.
// One team's trouble does not stop the others. It is safe to run on several replicas at once.
func (s *Service) Sweep(ctx context.Context) error {
	now := s.Clock.Now()
	var teams []Due
	err := s.Transactor.Transact(ctx, op.Access{Directory: true, ReadOnly: true}, func(ctx context.Context) (err error) {
		teams, err = s.Store.TeamsDue(ctx, audit.DayOf(now).Start(), now)
		return err
	})
	for _, team := range teams {
		if !team.ToSeal {
			continue
		}
		if _, failure := s.sealFinishedDays(ctx, team.TeamID, now); failure != nil {
			err = errors.Join(err, fmt.Errorf("seal team %s: %w", team.TeamID, failure))
		}
	}
	if s.Authority == nil {
		return err
	}
	failures := 0
	for _, team := range teams {
		err = errors.Join(err, s.anchorDue(ctx, team.TeamID, &failures))
	}
	return err
}

func (s *Service) anchorDue(ctx context.Context, teamID string, failuresInARow *int) error {
	var last error
	for *failuresInARow < maxFailures {
		seal, err := s.claimDue(ctx, teamID)
		if err != nil || seal == nil {
			return errors.Join(last, err)
		}
		failure, err := s.anchor(ctx, teamID, *seal)
		switch {
		case err != nil:
			return err
		case failure == "":
			*failuresInARow = 0
		default:
			*failuresInARow++
			last = fmt.Errorf("timestamp %s of team %s: %s", seal.Day, teamID, failure)
		}
	}
	return last
}

// claimDue takes a seal that is due for a timestamp, and schedules its next attempt before making this one. So no lock
// is held during the request, and neither a restart nor a second replica repeats it at once.
func (s *Service) claimDue(ctx context.Context, teamID string) (seal *audit.Seal, err error) {
	now := s.Clock.Now()
	err = s.write(ctx, teamID, func(ctx context.Context) (err error) {
		for claimed := false; !claimed && err == nil; {
			if seal, err = s.Store.DueSeal(ctx, now); seal == nil {
				break
			}
			claimed, err = s.Store.ClaimAttempt(ctx, *seal, now.Add(backOff(seal.Attempts)))
		}
		return err
	})
	return seal, err
}

// backOff doubles with each earlier attempt.
func backOff(attempts int) time.Duration {
	wait := SweepInterval
	for ; attempts > 0 && wait < maxBackOff; attempts-- {
		wait *= 2
	}
	return min(wait, maxBackOff)
}

// anchorNow asks for a timestamp without waiting until it is due. If that fails, the sweep keeps trying.
func (s *Service) anchorNow(ctx context.Context, teamID string, seal audit.Seal, now time.Time) (failure string, err error) {
	err = s.write(ctx, teamID, func(ctx context.Context) error {
		if err := s.Store.RequestAnchor(ctx, seal, now); err != nil {
			return err
		}
		// The caller is waiting for a token, so ask the authority even if a sweep has just claimed this attempt.
		_, err := s.Store.ClaimAttempt(ctx, seal, now.Add(backOff(seal.Attempts)))
		return err
	})
	if err != nil {
		return "", err
	}
	return s.anchor(ctx, teamID, seal)
}

// anchor asks the authority, outside any transaction, and stores the outcome. failure is why the seal is still queued.
func (s *Service) anchor(ctx context.Context, teamID string, seal audit.Seal) (failure string, err error) {
	token, check := s.stamp(ctx, teamID, seal)
	if check.Status == audit.TokenInvalid || check.Status == audit.TokenUnknownRoot && s.RootsGiven {
		// The authority's message may contain bytes that Postgres does not accept as text.
		failure = strings.ToValidUTF8(strings.ReplaceAll(check.Reason, "\x00", ""), "")
	}
	return failure, s.write(ctx, teamID, func(ctx context.Context) error {
		if check.Status != audit.TokenInvalid {
			if err := s.Store.AddToken(ctx, seal, token, check.Status == audit.TokenVerified); err != nil {
				return err
			}
		}
		if failure != "" {
			return s.Store.NoteFailure(ctx, seal, failure)
		}
		return s.Store.CloseRequest(ctx, seal)
	})
}

// stamp asks the authority for a token and checks it. Getting no token counts as getting an invalid one.
func (s *Service) stamp(ctx context.Context, teamID string, seal audit.Seal) ([]byte, audit.TokenCheck) {
	checkpoint, err := readSeal(teamID, seal)
	if err != nil {
		return nil, audit.TokenCheck{Status: audit.TokenInvalid, Reason: "the checkpoint cannot be read: " + err.Error()}
	}
	root, _ := audit.HashBytes(checkpoint.Root) // readSeal has checked it
	token, err := s.Authority.Stamp(ctx, root)
	if err != nil {
		return nil, audit.TokenCheck{Status: audit.TokenInvalid, Reason: err.Error()}
	}
	return token, s.Checker.CheckToken(token, root)
}
