package postgres

import (
	"context"
	"database/sql"
	"time"
)

// Backlog is the work that waits, across all teams. A time is nil if nothing does.
type Backlog struct {
	// UnsealedSince is the end of the oldest day with events and no final checkpoint. It may be still to come.
	UnsealedSince *time.Time
	// UnanchoredSince is the same for a day with no timestamp, sealed or not.
	UnanchoredSince *time.Time

	JobsWaiting, JobsRunning int64
	JobDueSince              *time.Time
}

const backlogQuery = `
	WITH unsealed AS (
		SELECT (min(next.chained_at) AT TIME ZONE 'UTC')::date AS day FROM teams t, LATERAL (
			SELECT chained_at FROM events
			WHERE team_id = t.id AND seq > coalesce((SELECT last_seq FROM checkpoints WHERE team_id = t.id AND final ORDER BY day DESC LIMIT 1), 0)
			ORDER BY seq LIMIT 1) next
	), unanchored AS (
		SELECT min(day) AS day FROM checkpoints c
		WHERE final AND NOT EXISTS (SELECT FROM anchors a WHERE (a.team_id, a.day, a.last_seq, a.final) = (c.team_id, c.day, c.last_seq, c.final))
	), jobs AS (
		SELECT count(*) FILTER (WHERE state <> 'running') AS waiting, count(*) FILTER (WHERE state = 'running') AS running,
			min(scheduled_at) FILTER (WHERE state <> 'running') AS due
		FROM river_job WHERE state IN ('available', 'scheduled', 'retryable', 'running')
	)
	SELECT (unsealed.day + 1)::timestamp AT TIME ZONE 'UTC', (least(unsealed.day, unanchored.day) + 1)::timestamp AT TIME ZONE 'UTC', waiting, running, due
	FROM unsealed, unanchored, jobs`

// Backlog reads as the tables' owner, in one query however many teams there are. It returns nothing of any one team's.
func (db *DB) Backlog(ctx context.Context) (b Backlog, err error) {
	err = db.ReadAsOwner(ctx, func(open *sql.Tx) error {
		return open.QueryRowContext(ctx, backlogQuery).Scan(&b.UnsealedSince, &b.UnanchoredSince, &b.JobsWaiting, &b.JobsRunning, &b.JobDueSince)
	})
	return b, err
}
