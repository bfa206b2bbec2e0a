package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/infra/metrics"
)

// scrapeTimeout is three times what Prometheus waits by default.
const scrapeTimeout = 30 * time.Second

type metricsFlags struct {
	MetricsAddr string `env:"BALLAST_METRICS_ADDR" placeholder:"HOST:PORT" help:"A second, private address that serves Prometheus metrics at /metrics. Off by default."`
}

func (p parts) newMetrics() *metrics.Metrics {
	return metrics.New(metrics.Sources{Version: version(), Pool: p.db.Pool(), Backlog: p.db.Backlog, Clock: p.clock, Logger: p.logger})
}

// serveMetrics listens apart from the public address, since a scrape needs no token.
func (f metricsFlags) serveMetrics(m *metrics.Metrics, logger *slog.Logger) (stop func() error, err error) {
	if f.MetricsAddr == "" {
		return func() error { return nil }, nil
	}
	listener, err := net.Listen("tcp", f.MetricsAddr)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --metrics-addr", err)
	}
	server := &http.Server{Handler: m.Handler(), ReadHeaderTimeout: scrapeTimeout, WriteTimeout: scrapeTimeout}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("the metrics are no longer served", "cause", err)
		}
	}()
	logger.Info("serving metrics", "addr", listener.Addr().String())
	return server.Close, nil
}
