package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

// A task's job stays marked as running if its replica dies, or cannot reach Postgres to say how it ended, and River
// would wait out taskTimeout. So each replica keeps vouching for the jobs in its hands, and requeues those that nobody does.
const (
	vouchInterval = 10 * time.Second
	// abandonedAfter outlasts several missed turns. A job that is requeued too soon is only repeated.
	abandonedAfter = 45 * time.Second
)

// inHand is the jobs that this replica is working on, each with the number of its workers that are.
type inHand struct {
	mu   sync.Mutex
	jobs map[int64]int
}

func (h *inHand) take(id int64) (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.jobs[id]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.jobs[id]--; h.jobs[id] == 0 {
			delete(h.jobs, id)
		}
	}
}

func (h *inHand) ids() []int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.jobs))
}

func (h *inHand) keepRescuing(ctx context.Context, pool *sql.DB, logger *slog.Logger) {
	for {
		if err := h.rescue(ctx, pool); err != nil && ctx.Err() == nil {
			logger.WarnContext(ctx, "abandoned jobs were not looked for", "cause", err.Error())
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(vouchInterval):
		}
	}
}

func (h *inHand) rescue(ctx context.Context, pool *sql.DB) error {
	ctx, cancel := context.WithTimeout(ctx, vouchInterval)
	defer cancel()
	if _, err := pool.ExecContext(ctx, `UPDATE river_job SET attempted_at = now() WHERE id = ANY($1) AND state = 'running'`, h.ids()); err != nil {
		return fmt.Errorf("vouch for the jobs in hand: %w", err)
	}
	_, err := pool.ExecContext(ctx, `
		UPDATE river_job SET state = 'available', scheduled_at = now()
		WHERE kind = $1 AND state = 'running' AND attempt < max_attempts AND attempted_at < now() - make_interval(secs => $2)`,
		taskArgs{}.Kind(), abandonedAfter.Seconds())
	if err != nil {
		return fmt.Errorf("requeue abandoned jobs: %w", err)
	}
	return nil
}
