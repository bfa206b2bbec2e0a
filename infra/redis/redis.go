// Package redis holds rate limits, timers and the cached log of lab runs. All of that may be lost, since
// Postgres is the record. It talks to a real Redis (6.2 or later) or runs one in process.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// patience bounds each command, retry included. Every authenticated call
	// waits on Redis, so a dead one must fail promptly.
	patience = time.Second
	// defaultKeyPrefix starts every key unless the URL sets key_prefix.
	defaultKeyPrefix = "ballast:"
)

// routeLogs replaces go-redis's process-wide logger, which writes plain text.
var routeLogs = sync.OnceFunc(func() { goredis.SetLogger(slogPrinter{}) })

// Client is a connection pool that is safe for concurrent use.
type Client struct {
	pool      *goredis.Client
	keyPrefix string
	inProcess *inProcess // nil for a real server
	now       func() time.Time
}

// Open connects to the Redis at rawURL, or starts one in this process when it
// is empty. Installations that share a Redis each add ?key_prefix=NAME.
func Open(ctx context.Context, rawURL string) (*Client, error) {
	routeLogs()
	c := &Client{now: time.Now}
	if rawURL == "" {
		var err error
		if c.inProcess, err = startInProcess(); err != nil {
			return nil, fmt.Errorf("start the in-process Redis: %w", err)
		}
		rawURL = c.inProcess.url
	}
	options, keyPrefix, err := parseURL(rawURL)
	if err != nil {
		return nil, fmt.Errorf("read the Redis URL: %w; the form is redis://[user:password@]host:port/db", err)
	}
	c.pool, c.keyPrefix = goredis.NewClient(options), keyPrefix
	if err := c.Ping(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.pool.AddHook(&breaker{pool: c.pool})
	return c, nil
}

// Ping reports whether Redis answers.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := c.pool.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("reach Redis at %s: %w", c.pool.Options().Addr, err)
	}
	return nil
}

// IsTransient reports whether err is of a server that is away or starting, rather than one that refuses this client.
func IsTransient(err error) bool {
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.EOF) || goredis.IsLoadingError(err)
}

// Close ends the connections and the in-process server, if there is one.
func (c *Client) Close() error {
	err := c.pool.Close()
	if c.inProcess != nil {
		c.inProcess.stop()
	}
	return err
}

func parseURL(rawURL string) (*goredis.Options, string, error) {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil, "", errors.New("it is not a URL") // err quotes the password
	}
	query := u.Query()
	keyPrefix := cmp.Or(query.Get("key_prefix"), defaultKeyPrefix)
	query.Del("key_prefix")
	u.RawQuery = query.Encode()

	options, err := goredis.ParseURL(u.String())
	if err != nil {
		return nil, "", err
	}
	options.ContextTimeoutEnabled = true
	options.DialTimeout = cmp.Or(options.DialTimeout, patience)
	options.DialerRetries = 1
	options.MaxRetries = cmp.Or(options.MaxRetries, 1) // enough to replace a stale connection
	return options, keyPrefix, nil
}

type slogPrinter struct{}

func (slogPrinter) Printf(ctx context.Context, format string, args ...any) {
	slog.WarnContext(ctx, "redis client", "detail", fmt.Sprintf(format, args...))
}
