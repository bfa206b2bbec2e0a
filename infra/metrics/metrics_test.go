package metrics_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/metrics"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newMetrics(backlog metrics.ReadBacklog) *metrics.Metrics {
	return metrics.New(metrics.Sources{
		Version: "v1.2.3", Pool: pgtest.DB().Pool(), Backlog: backlog, Logger: slog.New(slog.DiscardHandler),
		Clock: func() time.Time { return time.Date(2026, 3, 10, 1, 0, 0, 0, time.UTC) },
	})
}

// scrape returns the value of each series.
func scrape(t *testing.T, m *metrics.Metrics) map[string]string {
	t.Helper()
	reply := httptest.NewRecorder()
	m.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, reply.Code)
	values := map[string]string{}
	for line := range strings.Lines(reply.Body.String()) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[series] = value
	}
	return values
}

func TestADayAgesFromItsEndUntilItIsSealedAndThenAnchored(t *testing.T) {
	t.Parallel()
	database := pgtest.NewDatabase(t)
	require.NoError(t, database.Migrate(t.Context()))
	database.Exec(t, `INSERT INTO teams (id, slug, demo, created_at) VALUES ('a', 'a', false, now()), ('b', 'b', false, now())`)
	m := newMetrics(database.Backlog)
	const event = `INSERT INTO events (type, book_id, subject_id, body, content_hash, prev_hash, data_hash, team_id, seq, chained_at) VALUES ('', '', '', '', '', '', '', `

	// It is 01:00 on 10 March.
	for _, step := range []struct{ name, statement, unsealed, unanchored string }{
		{"no event", `SELECT`, "0", "0"},
		{"an event of today", event + `'a', 1, '2026-03-10 00:30Z')`, "0", "0"},
		{"an event of the 8th", event + `'b', 1, '2026-03-08 23:59Z')`, "90000", "90000"},
		{"and of the 9th", event + `'b', 2, '2026-03-09 00:00Z')`, "90000", "90000"},
		{"an interim checkpoint", `INSERT INTO checkpoints VALUES ('b', '2026-03-08', 1, false, '', '')`, "90000", "90000"},
		{"with its timestamp", `INSERT INTO anchors VALUES ('b', '2026-03-08', 1, false, true, '')`, "90000", "90000"},
		{"the 8th sealed", `INSERT INTO checkpoints VALUES ('b', '2026-03-08', 1, true, '', '')`, "3600", "90000"},
		{"the 9th sealed", `INSERT INTO checkpoints VALUES ('b', '2026-03-09', 2, true, '', '')`, "0", "90000"},
		{"the 8th anchored", `INSERT INTO anchors VALUES ('b', '2026-03-08', 1, true, true, '')`, "0", "3600"},
		{"the 9th anchored", `INSERT INTO anchors VALUES ('b', '2026-03-09', 2, true, false, '')`, "0", "0"},
	} {
		database.Exec(t, step.statement)
		assert.Subset(t, scrape(t, m), map[string]string{
			"ballast_oldest_unsealed_day_age_seconds": step.unsealed, "ballast_oldest_unanchored_day_age_seconds": step.unanchored,
		}, step.name)
	}

	database.Exec(t, `INSERT INTO river_job (kind, args, max_attempts, state, scheduled_at, finalized_at) VALUES
		('task', '{}', 1, 'available', '2026-03-10 00:58Z', NULL), ('task', '{}', 1, 'scheduled', '2026-03-10 02:00Z', NULL),
		('task', '{}', 1, 'running', '2026-03-10 00:00Z', NULL), ('task', '{}', 1, 'completed', '2026-03-09 00:00Z', now())`)
	assert.Subset(t, scrape(t, m), map[string]string{
		`ballast_jobs{state="waiting"}`: "2", `ballast_jobs{state="running"}`: "1", "ballast_oldest_waiting_job_age_seconds": "120", "ballast_database_up": "1",
	})

	require.NoError(t, database.Close())
	down := scrape(t, m)
	assert.Subset(t, down, map[string]string{"ballast_database_up": "0", `ballast_build_info{version="v1.2.3"}`: "1"})
	assert.NotContains(t, down, "ballast_oldest_unanchored_day_age_seconds", "an age that is unknown is not given as 0")
}

func TestCallsAndJobsAreCountedByOutcome(t *testing.T) {
	t.Parallel()
	m := newMetrics(pgtest.DB().Backlog)
	m.ObserveCall("recall_memories", op.ChannelMCP, "ok", 4*time.Millisecond)
	m.ObserveCall("recall_memories", op.ChannelMCP, "ok", 2*time.Second)
	m.ObserveCall("recall_memories", op.ChannelREST, "forbidden", time.Millisecond)
	broken := errors.New("broken")
	sweeps := []jobs.Sweep{{Name: "tidy", Run: func(context.Context) error { return broken }}}
	tasks := []jobs.Task{{Name: "search", Run: func(context.Context, string, string) (time.Duration, error) { return time.Minute, nil }}}
	m.WatchJobs(sweeps, tasks)

	require.ErrorIs(t, sweeps[0].Run(t.Context()), broken)
	again, err := tasks[0].Run(t.Context(), "team", "subject")
	require.NoError(t, err)

	assert.Equal(t, time.Minute, again)
	assert.Subset(t, scrape(t, m), map[string]string{
		`ballast_calls_total{channel="mcp",operation="recall_memories",outcome="ok"}`:         "2",
		`ballast_calls_total{channel="rest",operation="recall_memories",outcome="forbidden"}`: "1",
		`ballast_call_duration_seconds_bucket{operation="recall_memories",le="0.005"}`:        "2",
		`ballast_call_duration_seconds_bucket{operation="recall_memories",le="5"}`:            "3",
		`ballast_job_runs_total{name="tidy",outcome="failed"}`:                                "1",
		`ballast_job_runs_total{name="search",outcome="ok"}`:                                  "1",
		`ballast_job_runs_total{name="search",outcome="failed"}`:                              "0",
	})
}
