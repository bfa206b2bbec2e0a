package redis

import (
	"time"

	goredis "github.com/redis/go-redis/v9"
)

func (c *Client) SetClock(now func() time.Time) { c.now = now }

func (c *Client) Pool() *goredis.Client { return c.pool }

func (c *Client) KeyPrefix() string { return c.keyPrefix }
