package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/infra/httpserver"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/localdb"
)

const (
	// defaultDrainDelay lets a load balancer see /readyz fail before the listener closes.
	defaultDrainDelay = 3 * time.Second
	// drainTimeout ends, after that delay, within the 30 seconds that orchestrators allow before they kill.
	// Cancelled jobs then get as long again to end, but are safe to kill.
	drainTimeout = 25 * time.Second
)

// Run serves until SIGINT or SIGTERM, then lets the calls in flight finish.
func (c *serveCommand) Run(ctx context.Context) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	logger := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	slog.SetDefault(logger)
	closing := func(closer func() error) { err = errors.Join(err, closer()) }

	if err := adoptSecretFiles(c.dataDir); err != nil {
		return err
	}
	proof, err := c.proofSettings(c.Offline)
	if err != nil {
		return err
	}
	accounts, err := c.accountSettings()
	if err != nil {
		return err
	}
	model, err := c.model(c.Offline, logger)
	if err != nil {
		return err
	}
	binanceURL, err := c.binanceURL(c.Offline)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --addr", err)
	}
	defer listener.Close()
	listening := listener.Addr().(*net.TCPAddr)

	databaseURL, stopDatabase, err := c.database(ctx, logger)
	if err != nil {
		return err
	}
	defer closing(stopDatabase)
	rootSecret, err := loadSecret(c.dataDir)
	if err != nil {
		return err
	}
	db, err := awaitPostgres(ctx, databaseURL, c.StartWait)
	if err != nil {
		return err
	}
	defer closing(db.Close)
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	cache, err := awaitRedis(ctx, os.Getenv("REDIS_URL"), c.StartWait)
	if err != nil {
		return err
	}
	defer closing(cache.Close)

	application, err := wire(parts{
		db: db, redis: cache, secret: rootSecret, clock: time.Now, logger: logger, model: model, demoCooldown: c.DemoCooldown,
		publicURL: c.publicURL(listening), openSignup: c.openSignup(listening), rateLimit: c.RateLimit, proof: proof, accounts: accounts,
		binanceURL: binanceURL, dailyTokens: c.LLMDailyTokens, storageMB: c.StorageLimit,
		clientDocuments: c.clientDocuments(c.Offline),
	})
	if err != nil {
		return err
	}
	stopMetrics, err := c.serveMetrics(application.metrics, logger)
	if err != nil {
		return err
	}
	defer closing(stopMetrics)
	if err := application.trail.PublishKey(ctx); err != nil {
		return err
	}
	banner, err := application.banner(ctx, c.Demo)
	if err != nil {
		return err
	}
	queue, err := jobs.Start(ctx, db.Pool(), logger, application.sweeps, application.tasks...)
	if err != nil {
		return err
	}
	defer closing(func() error { return withinDrain(queue.Stop) })

	server := httpserver.New(api.UnreadyAfter(ctx.Done(), application.handler))
	server.RegisterOnShutdown(application.lab.StopWaiting)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	logger.Info("listening", "addr", listening.String(), "version", version())
	fmt.Print(banner)

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		stop() // a second signal ends the process at once
		logger.Info("stopping")
		time.Sleep(c.drainDelay(listening))
		return withinDrain(server.Drain)
	}
}

func (c *serveCommand) drainDelay(listening *net.TCPAddr) time.Duration {
	switch {
	case c.DrainDelay != nil:
		return *c.DrainDelay
	case listening.IP.IsLoopback():
		return 0
	default:
		return defaultDrainDelay
	}
}

func withinDrain(shutdown func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	return shutdown(ctx)
}

// database returns DATABASE_URL, or else starts the managed Postgres.
func (c *serveCommand) database(ctx context.Context, logger *slog.Logger) (url string, stop func() error, err error) {
	if url := os.Getenv("DATABASE_URL"); url != "" {
		return url, func() error { return nil }, nil
	}
	dir, err := c.dataDir()
	if err != nil {
		return "", nil, err
	}
	managed, err := localdb.Start(ctx, localdb.Options{Dir: dir, Offline: c.Offline, Logger: logger})
	if err != nil {
		return "", nil, err
	}
	return managed.URL(), managed.Stop, nil
}

func (c *serveCommand) dataDir() (string, error) { return dataDirOr(c.DataDir) }
