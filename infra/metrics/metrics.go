// Package metrics serves Prometheus metrics. Every label's values are fixed by the build, and none is a team's data.
package metrics

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/jobs"
)

// The buckets are few, since each is a series for every operation.
var (
	callBuckets = []float64{.0025, .005, .01, .025, .05, .1, .25, 1, 5, 30}
	jobBuckets  = []float64{.1, 1, 10, 60, 600}
)

// Metrics are one replica's.
type Metrics struct {
	registry *prometheus.Registry
	logger   *slog.Logger

	calls, requests, jobRuns *prometheus.CounterVec
	callTime, jobTime        *prometheus.HistogramVec
}

// Sources are what is read at each scrape.
type Sources struct {
	Version string
	Pool    *sql.DB
	Backlog ReadBacklog
	Clock   op.Clock
	Logger  *slog.Logger
}

// New starts every count at zero.
func New(from Sources) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewDBStatsCollector(from.Pool, "ballast"), backlogCollector{from})
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "ballast_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": from.Version},
	}).Set(1)

	return &Metrics{
		registry: registry, logger: from.Logger,
		calls: add.NewCounterVec(prometheus.CounterOpts{
			Name: "ballast_calls_total", Help: "Calls of operations, by outcome: ok or an error's code.",
		}, []string{"operation", "channel", "outcome"}),
		callTime: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ballast_call_duration_seconds", Help: "How long calls took.", Buckets: callBuckets,
		}, []string{"operation"}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "ballast_http_requests_total", Help: "HTTP requests, with those that were refused before they became calls.",
		}, []string{"code"}),
		jobRuns: add.NewCounterVec(prometheus.CounterOpts{
			Name: "ballast_job_runs_total", Help: "Runs of background work on this replica, by outcome: ok or failed.",
		}, []string{"name", "outcome"}),
		jobTime: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ballast_job_duration_seconds", Help: "How long runs of background work took.", Buckets: jobBuckets,
		}, []string{"name"}),
	}
}

// Handler serves GET /metrics and nothing else.
func (m *Metrics) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(m.logger.Handler(), slog.LevelError), ErrorHandling: promhttp.ContinueOnError,
	}))
	return routes
}

// ObserveCall is for [op.Ports].
func (m *Metrics) ObserveCall(operation string, channel op.Channel, outcome string, took time.Duration) {
	m.calls.WithLabelValues(operation, string(channel), outcome).Inc()
	m.callTime.WithLabelValues(operation).Observe(took.Seconds())
}

// ObserveRequest counts an answered HTTP request.
func (m *Metrics) ObserveRequest(status int) { m.requests.WithLabelValues(strconv.Itoa(status)).Inc() }

// WatchJobs makes each sweep and task count and time its runs.
func (m *Metrics) WatchJobs(sweeps []jobs.Sweep, tasks []jobs.Task) {
	for i, sweep := range sweeps {
		ended := m.jobObserver(sweep.Name)
		sweeps[i].Run = func(ctx context.Context) error {
			started := time.Now()
			err := sweep.Run(ctx)
			ended(started, err)
			return err
		}
	}
	for i, task := range tasks {
		ended := m.jobObserver(task.Name)
		tasks[i].Run = func(ctx context.Context, teamID, subjectID string) (time.Duration, error) {
			started := time.Now()
			again, err := task.Run(ctx, teamID, subjectID)
			ended(started, err)
			return again, err
		}
	}
}

// jobObserver makes the job's series at once, so that its first failure shows as an increase.
func (m *Metrics) jobObserver(name string) func(started time.Time, err error) {
	ok, failed := m.jobRuns.WithLabelValues(name, "ok"), m.jobRuns.WithLabelValues(name, "failed")
	return func(started time.Time, err error) {
		m.jobTime.WithLabelValues(name).Observe(time.Since(started).Seconds())
		if err != nil {
			failed.Inc()
		} else {
			ok.Inc()
		}
	}
}
