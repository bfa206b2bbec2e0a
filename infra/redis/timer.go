package redis

import (
	"context"
	"fmt"
	"time"
)

// StartTimer starts a timer that ends after length. One that is running under the key is left alone.
func (c *Client) StartTimer(ctx context.Context, key string, length time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// With no length at all, the key would never expire.
	if err := c.pool.SetNX(ctx, c.timerKey(key), 1, max(length, time.Millisecond)).Err(); err != nil {
		return fmt.Errorf("start a timer in Redis: %w", err)
	}
	return nil
}

// TimerLeft is 0 if the timer has ended, was never started or was lost.
func (c *Client) TimerLeft(ctx context.Context, key string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	left, err := c.pool.PTTL(ctx, c.timerKey(key)).Result()
	if err != nil {
		return 0, fmt.Errorf("read a timer in Redis: %w", err)
	}
	return max(left, 0), nil
}

func (c *Client) timerKey(key string) string { return c.keyPrefix + "timer:" + key }
