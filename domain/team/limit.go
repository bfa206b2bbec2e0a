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

// The least that a low rate limit leaves of the password throttles, so that people can still sign in.
const (
	leastGuessesFromOneAddress = 5
	leastGuessesInAll          = 20
)

// limitCalls lets the call through when the limiter is down: it guards capacity, not data.
func (s *Service) limitCalls(ctx context.Context, claimed claims) error {
	rate := s.config.RateLimit
	if rate == 0 {
		return nil
	}
	wait, err := s.Limiter.Allow(ctx, "calls:"+claimed.TeamID+":"+claimed.ID, rate, 2*rate, time.Second)
	if err == nil && wait > 0 {
		return rateLimited(wait, fmt.Sprintf("this token may make %d calls a second", rate))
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
			return rateLimited(wait, "there have been too many attempts to sign in")
		}
	}
	return nil
}

func rateLimited(wait time.Duration, reason string) error {
	failure := &op.Error{Code: op.RateLimited, RetryAfter: wait}
	failure.Message = fmt.Sprintf("%s: retry in %d s", reason, failure.RetrySeconds())
	return failure
}
