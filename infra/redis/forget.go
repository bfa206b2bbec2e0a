package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// scanBatch is small enough for each command of a scan to finish well within its timeout.
const scanBatch = 1000

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// ForgetTeam removes every key that carries the team's id, as each key about a team does.
func (c *Client) ForgetTeam(ctx context.Context, teamID string) error {
	if teamID == "" {
		return errors.New("forget a team in Redis: its id is empty")
	}
	pattern := escapeGlob.Replace(c.keyPrefix) + "*" + escapeGlob.Replace(teamID) + "*"
	var cursor uint64
	for {
		var err error
		if cursor, err = c.forgetBatch(ctx, pattern, cursor); err != nil {
			return fmt.Errorf("forget a team in Redis: %w", err)
		}
		if cursor == 0 {
			return nil
		}
	}
}

func (c *Client) forgetBatch(ctx context.Context, pattern string, cursor uint64) (next uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	keys, next, err := c.pool.Scan(ctx, cursor, pattern, scanBatch).Result()
	if err != nil || len(keys) == 0 {
		return next, err
	}
	return next, c.pool.Unlink(ctx, keys...).Err()
}
