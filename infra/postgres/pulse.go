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
	pulseInterval = time.Second
	// pingTimeout only prompts a second opinion, from a new connection.
	pingTimeout = 3 * time.Second
)

var errSilent = errors.New("the server has stopped answering")

// pulse tells a Postgres that is frozen or cut off from one that is busy with a long
// statement, which no timeout can. It pings on a connection of its own. If a new one then
// times out too, it closes all of the pool's, and refuses it more until Postgres answers.
type pulse struct {
	config *pgconn.Config
	stop   func()

	mu     sync.Mutex
	silent bool
	conns  map[*watchedConn]struct{}
}

// startPulse makes config dial through the pulse, which runs until its stop is called.
func startPulse(config *pgconn.Config) *pulse {
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{
		Enable: true, Idle: keepAliveInterval, Interval: keepAliveInterval, Count: keepAliveProbes,
	}}
	config.DialFunc = dialer.DialContext
	p := &pulse{config: config.Copy(), conns: map[*watchedConn]struct{}{}}
	config.DialFunc = p.dial

	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { p.watch(ctx) })
	p.stop = func() {
		cancel()
		watching.Wait()
	}
	return p
}

func (p *pulse) watch(ctx context.Context) {
	for nextBeat(ctx) {
		conn, err := pgconn.ConnectConfig(ctx, p.config)
		// A refusal is an answer, and callers get theirs at once.
		p.setSilent(ctx.Err() == nil && isTimeout(err))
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

// nextBeat waits for it, and reports whether the pulse is to go on.
func nextBeat(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pulseInterval):
		return true
	}
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) || ok && network.Timeout()
}

func (p *pulse) setSilent(silent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if silent && !p.silent {
		slog.Error("postgres has stopped answering; calls fail until it does", "connections_closed", len(p.conns))
		for conn := range p.conns {
			_ = conn.Conn.Close() // its user gets the error
		}
		clear(p.conns)
	}
	p.silent = silent
}

func (p *pulse) dial(ctx context.Context, network, address string) (net.Conn, error) {
	p.mu.Lock()
	silent := p.silent
	p.mu.Unlock()
	if silent {
		return nil, errSilent
	}
	conn, err := p.config.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	watched := &watchedConn{Conn: conn, pulse: p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns[watched] = struct{}{}
	return watched, nil
}

type watchedConn struct {
	net.Conn
	pulse *pulse
}

func (c *watchedConn) Close() error {
	c.pulse.mu.Lock()
	delete(c.pulse.conns, c)
	c.pulse.mu.Unlock()
	return c.Conn.Close()
}
