package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// timeouts limit each wait in [DB.Transact]. They do not apply to migrations. A server that
// has stopped answering is noticed far sooner, by the [heartbeat].
type timeouts struct {
	// Begin covers the wait for a connection.
	Begin time.Duration
	// Lock, Statement and Idle are enforced by Postgres. Idle, between two
	// statements, frees the locks of a replica that has frozen.
	Lock, Statement, Idle time.Duration
	// Whole is the last resort, for one connection that hangs while the others work.
	Whole time.Duration
}

// Begin and Lock add up to less than the minute that MCP clients allow. The others leave
// room for importing or voiding a million trades on a slow machine.
var defaultTimeouts = timeouts{
	Begin: 20 * time.Second, Lock: 20 * time.Second,
	Statement: 10 * time.Minute, Idle: 5 * time.Minute, Whole: time.Hour,
}

var (
	errNoConnection = errors.New("no connection came free in time")
	errTooLong      = errors.New("the transaction took too long")
)

// settings is the part of a SELECT list that applies the timeouts to the open transaction.
func (t timeouts) settings() string {
	return fmt.Sprintf(`set_config('lock_timeout', '%d', true), set_config('statement_timeout', '%d', true), `+
		`set_config('idle_in_transaction_session_timeout', '%d', true)`, t.Lock.Milliseconds(), t.Statement.Milliseconds(), t.Idle.Milliseconds())
}

// bound returns the context of one transaction. Call begun once it has a connection, and end when it is over.
func (t timeouts) bound(ctx context.Context) (bounded context.Context, begun, end func()) {
	bounded, cancel := context.WithCancelCause(ctx)
	beginning := time.AfterFunc(t.Begin, func() { cancel(errNoConnection) })
	whole := time.AfterFunc(t.Whole, func() { cancel(errTooLong) })
	begun = func() { beginning.Stop() }
	return bounded, begun, func() {
		beginning.Stop()
		whole.Stop()
		cancel(nil)
	}
}

// Each end of a TCP connection probes the other, and drops it after 20 seconds of silence.
// That frees the locks of a replica whose host is lost, and the calls that wait on a lost Postgres.
const (
	keepAliveInterval = 5 * time.Second
	keepAliveProbes   = 3
)

// askForKeepAlives sets up the server's end. On a Unix socket it has no effect.
func askForKeepAlives(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, `SELECT set_config('tcp_keepalives_idle', $1, false),
		set_config('tcp_keepalives_interval', $1, false), set_config('tcp_keepalives_count', $2, false)`,
		pgx.QueryExecModeExec, keepAliveInterval.String(), strconv.Itoa(keepAliveProbes))
	if err != nil {
		return errors.Join(fmt.Errorf("ask for keep-alives: %w", err), conn.Close(ctx))
	}
	return nil
}
