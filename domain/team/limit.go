package team

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Limiter counts attempts across replicas.
type Limiter interface {
	// Allow counts one attempt, and returns 0 or how long to wait before the next.
	Allow(ctx context.Context, key string, rate, burst int, per time.Duration) (retryAfter time.Duration, err error)
}

// The password throttles scale with the rate limit but never fall below these, so that people can still sign in.
const (
	leastGuessesFromOneAddress = 5
	leastGuessesInAll          = 20
)

// RateOfTeam is the calls a second allowed to all of a team's agents together. It is twice a token's rate, so
// that one runaway agent leaves half for the others.
func RateOfTeam(tokenRate int) int { return 2 * tokenRate }

// limitCalls counts a call against its token, before Postgres is asked about it.
func (s *Service) limitCalls(ctx context.Context, claimed claims) error {
	return s.limitRate(ctx, claimed.TeamID+":"+claimed.ID, s.config.RateLimit, "this token")
}

// limitTeam counts only authenticated calls, so that neither a stranger nor a revoked token can use up a
// team's rate. Its people have a rate of their own, so that its agents cannot keep them out.
func (s *Service) limitTeam(ctx context.Context, actor op.Actor) error {
	if actor.TeamID == "" {
		return nil
	}
	who := "this team's agents together"
	if actor.Kind == op.Person {
		who = "this team's people together"
	}
	return s.limitRate(ctx, actor.TeamID+":"+string(actor.Kind), RateOfTeam(s.config.RateLimit), who)
}

// limitRate lets the call through when the limiter is down: it guards capacity, not data.
func (s *Service) limitRate(ctx context.Context, key string, rate int, who string) error {
	if rate == 0 || op.RequestFrom(ctx).Urgent {
		return nil
	}
	wait, err := s.Limiter.Allow(ctx, "calls:"+key, rate, 2*rate, time.Second)
	if err == nil && wait > 0 {
		return op.Throttle(ctx, wait, fmt.Sprintf("%s may make %d calls a second", who, rate))
	}
	return nil
}

// limitGuesses throttles password attempts, and refuses them all when the
// limiter is down. The tightest limit is on one address trying one account, so
// that a stranger cannot cheaply lock its owner out.
func (s *Service) limitGuesses(ctx context.Context, email string) error {
	if s.config.RateLimit == 0 {
		return nil
	}
	address := op.RequestFrom(ctx).Address
	account := fmt.Sprintf("%x", sha256.Sum256([]byte(email)))
	inAll := max(leastGuessesInAll, s.config.RateLimit)
	for _, limit := range []struct {
		key      string
		inMinute int
	}{
		{"guesses:" + account + ":" + address, max(leastGuessesFromOneAddress, s.config.RateLimit/10)},
		{"guesses:" + address, inAll},
		{"guesses:" + account, inAll},
	} {
		wait, err := s.Limiter.Allow(ctx, limit.key, limit.inMinute, limit.inMinute, time.Minute)
		if err != nil {
			return &op.Error{Code: op.Unavailable, Message: "signing in is paused for a moment: retry", RetryAfter: time.Second, Cause: err}
		}
		if wait > 0 {
			return op.Throttle(ctx, wait, "there have been too many attempts to sign in")
		}
	}
	return nil
}
