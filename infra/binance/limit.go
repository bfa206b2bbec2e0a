package binance

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Binance allows an address 6,000 weight a minute, and a request of ours weighs at most 2.
const (
	// requestsPerMinute and burst together can use 5,000 of it.
	requestsPerMinute, burst = 2400, 100
	// nearlySpent leaves room for the requests in flight when other programs on the address use the rest.
	nearlySpent = 5700

	// patience is the longest that a request waits for its turn. Past it, the caller is told when to come back.
	patience = 15 * time.Second
	// shortestBan and longestBan are as Binance documents them.
	shortestBan, longestBan = 2 * time.Minute, 72 * time.Hour
)

// Shared is what the replicas have in common: Binance counts them as one.
type Shared interface {
	Allow(ctx context.Context, key string, rate, burst int, per time.Duration) (retryAfter time.Duration, err error)
	StartTimer(ctx context.Context, key string, length time.Duration) error
	TimerLeft(ctx context.Context, key string) (time.Duration, error)
}

// A hold is a reason to send nothing for a while. Each reason has its own timer, since a running timer cannot be extended.
type hold string

const (
	holdBan        hold = "ban"
	holdRetryAfter hold = "retry-after"
	holdWeight     hold = "weight"
)

// key names a hold's timer. It has no team in it, since Binance limits by IP address.
func (c *Client) key(reason hold) string { return "binance:" + string(reason) + ":" + c.url }

// awaitTurn returns once a request may be sent. Without Redis none may: a ban would cut every team off for days.
func (c *Client) awaitTurn(ctx context.Context) error {
	for waited := time.Duration(0); ; {
		wait, reason, err := c.nextTurn(ctx)
		switch {
		case err != nil:
			return uncounted(err)
		case wait == 0:
			return nil
		case reason == holdBan:
			return banned(wait)
		case waited+wait > patience:
			return limited(wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
		waited += wait
	}
}

func (c *Client) nextTurn(ctx context.Context) (time.Duration, hold, error) {
	for _, reason := range []hold{holdBan, holdRetryAfter, holdWeight} {
		if left, err := c.shared.TimerLeft(ctx, c.key(reason)); err != nil || left > 0 {
			return left, reason, err
		}
	}
	wait, err := c.shared.Allow(ctx, c.key(holdWeight), requestsPerMinute, burst, time.Minute)
	return wait, holdWeight, err
}

// heed holds every replica back for as long as a response asks, and returns how long that is.
func (c *Client) heed(ctx context.Context, response *http.Response) (time.Duration, error) {
	var reason hold
	var length time.Duration
	switch used, _ := strconv.Atoi(response.Header.Get("X-Mbx-Used-Weight-1m")); {
	case response.StatusCode == http.StatusTeapot:
		reason, length = holdBan, retryAfter(response, shortestBan)
	// The firewall's 403 may be a rate limit too, and asking on through one leads to a ban.
	case response.StatusCode == http.StatusTooManyRequests, response.StatusCode == http.StatusForbidden:
		reason, length = holdRetryAfter, retryAfter(response, time.Minute)
	case used >= nearlySpent:
		reason, length = holdWeight, restOfMinute(response)
	default:
		return 0, nil
	}
	// The hold must stand even if the caller has gone.
	if err := c.shared.StartTimer(context.WithoutCancel(ctx), c.key(reason), length); err != nil {
		return 0, uncounted(err)
	}
	return length, nil
}

func retryAfter(response *http.Response, fallback time.Duration) time.Duration {
	seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)
	if err != nil {
		return fallback
	}
	return min(time.Duration(seconds)*time.Second, longestBan)
}

// restOfMinute is how long it is, by Binance's clock, until its count starts again.
func restOfMinute(response *http.Response) time.Duration {
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		return time.Minute
	}
	return time.Minute - now.Sub(now.Truncate(time.Minute))
}

func limited(wait time.Duration) error { return comeBack("Binance's rate limit is used up", wait) }

func banned(wait time.Duration) error {
	return comeBack("Binance has banned this server's address for a time (HTTP 418)", wait)
}

func comeBack(why string, wait time.Duration) error {
	failure := &op.Error{Code: op.Unavailable, RetryAfter: wait}
	failure.Message = why + ": retry in " + strconv.Itoa(failure.RetrySeconds()) + " seconds"
	return failure
}

func uncounted(cause error) error {
	failure := unavailable("Binance was not asked, because Redis, which counts the requests to it, did not answer")
	failure.Cause = cause
	return failure
}
