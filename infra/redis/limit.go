package redis

import (
	"context"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// paidUntil is the one member of a limit's sorted set. Its score is the
	// time, in Unix microseconds, at which the allowance is whole again.
	paidUntil = "paid_until"
	// expirySlack keeps a limit's key a little longer than it can matter, to
	// cover the in-process clock's tick and differences between replicas' clocks.
	expirySlack = time.Second
)

// Allow counts one call against key, which may make burst calls at once and
// then rate calls every per. It returns 0 when the call is allowed, else how
// long to wait. A refused call costs nothing.
//
// This is the generic cell rate algorithm, with ZADD GT supplying its max().
// The usual Lua script would cost a new interpreter a call in process. Time is
// the caller's, so replicas need synchronised clocks.
func (c *Client) Allow(ctx context.Context, key string, rate, burst int, per time.Duration) (retryAfter time.Duration, err error) {
	if rate < 1 || burst < 1 || per <= 0 {
		return 0, fmt.Errorf("rate limit of %d every %s with burst %d: all three must be positive", rate, per, burst)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	key = c.keyPrefix + "limit:" + key
	interval := max(per/time.Duration(rate), time.Microsecond).Truncate(time.Microsecond)
	allowance := time.Duration(burst) * interval
	now, cost := c.now().UnixMicro(), float64(interval.Microseconds())

	// Calls may interleave between these commands without harm, so no MULTI.
	pipe := c.pool.Pipeline()
	pipe.ZAddGT(ctx, key, goredis.Z{Member: paidUntil, Score: float64(now)})
	paid := pipe.ZIncrBy(ctx, key, cost, paidUntil)
	pipe.PExpire(ctx, key, allowance+expirySlack)
	if _, err := pipe.Exec(ctx); err != nil {
		return 0, fmt.Errorf("count a call in Redis: %w", err)
	}
	overdrawn := time.Duration(int64(paid.Val())-now)*time.Microsecond - allowance
	if overdrawn <= 0 {
		return 0, nil
	}
	c.refund(ctx, key, cost)
	// The wait is capped at one interval. Any excess comes from other refused calls that have not been refunded yet.
	return min(overdrawn, interval), nil
}

// refund takes a refused call back, even when its caller has gone. A failure
// is not reported: the refusal stands, and the allowance returns one call late.
func (c *Client) refund(ctx context.Context, key string, cost float64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	c.pool.ZAddArgsIncr(ctx, key, goredis.ZAddArgs{XX: true, Members: []goredis.Z{{Member: paidUntil, Score: -cost}}})
}
