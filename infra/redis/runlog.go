package redis

import (
	"context"
	"fmt"
	"time"
)

// runLogLifetime is how long an entry outlives its last change. After it, the entry is read from Postgres again.
const runLogLifetime = 7 * 24 * time.Hour

// LogRun sets a run's entry in its team's log.
func (c *Client) LogRun(ctx context.Context, teamID, runID string, entry []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := c.pool.Set(ctx, c.runKey(teamID, runID), entry, runLogLifetime).Err(); err != nil {
		return fmt.Errorf("log a run in Redis: %w", err)
	}
	return nil
}

// LoggedRuns returns an entry for each of the runs, which is empty if the log lacks it.
func (c *Client) LoggedRuns(ctx context.Context, teamID string, runIDs []string) ([][]byte, error) {
	if len(runIDs) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	keys := make([]string, len(runIDs))
	for i, id := range runIDs {
		keys[i] = c.runKey(teamID, id)
	}
	values, err := c.pool.MGet(ctx, keys...).Result()
	if err != nil {
		return nil, fmt.Errorf("read the run log in Redis: %w", err)
	}
	entries := make([][]byte, len(values))
	for i, value := range values {
		if text, found := value.(string); found {
			entries[i] = []byte(text)
		}
	}
	return entries, nil
}

func (c *Client) runKey(teamID, runID string) string {
	return c.keyPrefix + "runlog:" + teamID + ":" + runID
}
