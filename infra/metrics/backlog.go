package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// backlogTimeout is half of what Prometheus allows a scrape, so the other metrics arrive while Postgres hangs.
const backlogTimeout = 5 * time.Second

// ReadBacklog reads the work that waits in the database, for all replicas.
type ReadBacklog func(context.Context) (postgres.Backlog, error)

var (
	databaseUp = prometheus.NewDesc("ballast_database_up",
		"Whether this scrape could read the database. If not, the metrics that come from it are absent.", nil, nil)
	unsealedAge = prometheus.NewDesc("ballast_oldest_unsealed_day_age_seconds",
		"Time since the end of the oldest day with events and no final checkpoint, in any team. 0 if there is none.", nil, nil)
	unanchoredAge = prometheus.NewDesc("ballast_oldest_unanchored_day_age_seconds",
		"Time since the end of the oldest day with events and no timestamp, sealed or not, in any team. 0 if there is none.", nil, nil)
	queuedJobs = prometheus.NewDesc("ballast_jobs",
		"Jobs in the queue that are waiting or running.", []string{"state"}, nil)
	waitingAge = prometheus.NewDesc("ballast_oldest_waiting_job_age_seconds",
		"Time for which the oldest waiting job has been due. 0 if there is none.", nil, nil)
)

type backlogCollector struct{ Sources }

func (backlogCollector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{databaseUp, unsealedAge, unanchoredAge, queuedJobs, waitingAge} {
		descriptions <- description
	}
}

func (c backlogCollector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(description *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	backlog, err := c.Backlog(ctx)
	if err != nil {
		c.Logger.Warn("the metrics could not read the database", "cause", err)
		gauge(databaseUp, 0)
		return
	}
	now := c.Clock.Now()
	age := func(since *time.Time) float64 {
		if since == nil {
			return 0
		}
		return max(now.Sub(*since).Seconds(), 0)
	}
	gauge(databaseUp, 1)
	gauge(unsealedAge, age(backlog.UnsealedSince))
	gauge(unanchoredAge, age(backlog.UnanchoredSince))
	gauge(queuedJobs, float64(backlog.JobsWaiting), "waiting")
	gauge(queuedJobs, float64(backlog.JobsRunning), "running")
	gauge(waitingAge, age(backlog.JobDueSince))
}
