package jobs

import (
	"context"
	"database/sql"
)

// Rescue takes one of the turns that otherwise come at intervals.
func (q *Queue) Rescue(ctx context.Context, pool *sql.DB) error { return q.inHand.rescue(ctx, pool) }
