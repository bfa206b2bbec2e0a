package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/redis"
)

const awaitInterval = time.Second

func awaitPostgres(ctx context.Context, url string, limit time.Duration) (*postgres.DB, error) {
	return await(ctx, limit, postgres.IsTransient, func() (*postgres.DB, error) { return postgres.Open(ctx, url) })
}

func awaitRedis(ctx context.Context, url string, limit time.Duration) (*redis.Client, error) {
	return await(ctx, limit, redis.IsTransient, func() (*redis.Client, error) { return redis.Open(ctx, url) })
}

// await connects to a server that may have been started at the same moment as this one.
// A failure that waiting cannot cure, such as a wrong password, ends it at once.
func await[Client any](ctx context.Context, limit time.Duration, transient func(error) bool, open func() (Client, error)) (Client, error) {
	deadline := time.Now().Add(limit)
	for {
		client, err := open()
		if err == nil || !transient(err) {
			return client, err
		}
		if time.Now().After(deadline) {
			return client, fmt.Errorf("gave up after %s (--start-wait): %w", limit, err)
		}
		slog.Warn("waiting for a server", "cause", err.Error())
		select {
		case <-ctx.Done():
			return client, fmt.Errorf("stopped while waiting: %w", err)
		case <-time.After(awaitInterval):
		}
	}
}
