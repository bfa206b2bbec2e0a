package jobs

import "context"

// AddBackups does at once what the queue otherwise does at intervals.
func (q *Queue) AddBackups(ctx context.Context) error { return addBackups(ctx, q.client) }
