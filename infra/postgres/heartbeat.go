package postgres

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	heartbeatInterval = time.Second
	// pingTimeout can be short, because a failed ping only leads to a new connection being tried.
	pingTimeout = 3 * time.Second
)

var errUnresponsive = errors.New("the server has stopped answering")

// heartbeat detects a Postgres that is frozen or unreachable. A timeout on queries cannot, because a
// long statement looks the same. So the heartbeat pings on a connection of its own. If a ping fails and
// reconnecting times out, it closes all of the pool's connections, and refuses new ones until Postgres answers.
type heartbeat struct {
	config *pgconn.Config
	stop   func()

	mu    sync.Mutex
	down  bool
	conns map[*watchedConn]struct{}
}

// startHeartbeat makes config dial through the heartbeat, which runs until its stop is called.
func startHeartbeat(config *pgconn.Config) *heartbeat {
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{
		Enable: true, Idle: keepAliveInterval, Interval: keepAliveInterval, Count: keepAliveProbes,
	}}
	config.DialFunc = dialer.DialContext
	h := &heartbeat{config: config.Copy(), conns: map[*watchedConn]struct{}{}}
	config.DialFunc = h.dial

	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { h.watch(ctx) })
	h.stop = func() {
		cancel()
		watching.Wait()
	}
	return h
}

func (h *heartbeat) watch(ctx context.Context) {
	for nextBeat(ctx) {
		conn, err := pgconn.ConnectConfig(ctx, h.config)
		// Only a timeout counts. If Postgres refuses connections, callers already fail at once.
		h.setDown(ctx.Err() == nil && isTimeout(err))
		if err == nil {
			pingUntilFailure(ctx, conn)
		}
	}
}

func pingUntilFailure(ctx context.Context, conn *pgconn.PgConn) {
	defer conn.Close(ctx)
	for nextBeat(ctx) {
		limited, cancel := context.WithTimeout(ctx, pingTimeout)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}

// nextBeat waits one interval. It returns false if ctx ends first.
func nextBeat(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(heartbeatInterval):
		return true
	}
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) || ok && network.Timeout()
}

func (h *heartbeat) setDown(down bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if down && !h.down {
		slog.Error("postgres has stopped answering; calls fail until it does", "connections_closed", len(h.conns))
		for conn := range h.conns {
			_ = conn.Conn.Close() // its user gets the error
		}
		clear(h.conns)
	}
	h.down = down
}

func (h *heartbeat) dial(ctx context.Context, network, address string) (net.Conn, error) {
	h.mu.Lock()
	down := h.down
	h.mu.Unlock()
	if down {
		return nil, errUnresponsive
	}
	conn, err := h.config.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	watched := &watchedConn{Conn: conn, heartbeat: h}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.conns[watched] = struct{}{}
	return watched, nil
}

type watchedConn struct {
	net.Conn
	heartbeat *heartbeat
}

func (c *watchedConn) Close() error {
	c.heartbeat.mu.Lock()
	delete(c.heartbeat.conns, c)
	c.heartbeat.mu.Unlock()
	return c.Conn.Close()
}
