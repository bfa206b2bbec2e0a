// Package postgres manages connections, transactions and migrations. Its subpackages hold the SQL, one for
// each area of the domain. GORM is for plain rows, and pgx for the ledger's hot path.
//
// A store has no connection of its own. It uses the transaction in its context, which [DB.Transact] opens under a role that
// is subject to row-level security. Queries therefore need not name the team, and cannot reach another. The exception is
// [op.Access.Directory], under which a query of accounts or members must filter by team itself.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	driver "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	appRole = "ballast_app"
	// maxConnections lets four replicas fit in Postgres's default of 100.
	maxConnections = 20
	connectTimeout = 5 * time.Second
)

// DB is a pool of connections to one database.
type DB struct {
	sql       *sql.DB
	gorm      *gorm.DB
	config    *pgx.ConnConfig
	heartbeat *heartbeat
	timeouts  timeouts
	// setup is the first statement of each transaction. It sets the role, the team, the planner's options and the timeouts.
	setup string
	// hadRoom is when [DB.Ready] last found room on the disk.
	hadRoom atomic.Pointer[time.Time]
}

// Open connects to the database. It does not migrate it.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's error may quote the password.
		return nil, errors.New("the database URL is not valid: write postgres://user:password@host:5432/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := &DB{config: config, heartbeat: startHeartbeat(&config.Config)}
	db.setTimeouts(defaultTimeouts)
	db.sql = stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareConnection))
	db.sql.SetMaxOpenConns(maxConnections)
	db.sql.SetMaxIdleConns(maxConnections)
	if err := db.Ping(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("reach Postgres: %w", err), db.Close())
	}
	db.gorm, err = gorm.Open(driver.New(driver.Config{Conn: db.sql}), &gorm.Config{
		SkipDefaultTransaction: true,
		// GORM's log would print the values of a failed statement.
		Logger: logger.Discard,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open GORM: %w", err), db.Close())
	}
	return db, nil
}

// planning sets the planner's options so that a team's statements use index scans.
// Sequential scans are off: where one book has most of a table's rows, the planner would read them all for any other book.
// JIT is off: an unavoidable sequential scan is now priced so high that Postgres would compile the query.
// Bitmap scans are off: for a team that is newer than the statistics, the planner expects one
// row, and would sort all of the team's rows to find the latest.
const planning = `set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true), `

func (db *DB) setTimeouts(limits timeouts) {
	db.timeouts = limits
	db.setup = `SELECT set_config('role', $1, true), set_config('ballast.team_id', $2, true), set_config('ballast.directory', $3, true), ` + planning + limits.settings()
}

func prepareConnection(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	return askForKeepAlives(ctx, conn)
}

// Ping checks that the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.sql.PingContext(ctx) }

// Close closes the pool.
func (db *DB) Close() error {
	defer db.heartbeat.stop()
	return db.sql.Close()
}

// Pool returns connections under the login role, with no team set. It is for the job queue, which has no team.
func (db *DB) Pool() *sql.DB { return db.sql }

// Connect opens a connection outside the pool, under the login role. The
// heartbeat closes it too if Postgres stops answering.
func (db *DB) Connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, db.config)
	if err != nil {
		return nil, fmt.Errorf("reach Postgres: %w", err)
	}
	return conn, askForKeepAlives(ctx, conn)
}

// Transact runs body in a transaction that sees only what access opens.
// After an [op.Unavailable] failure it may have committed all the same.
func (db *DB) Transact(ctx context.Context, access op.Access, body func(context.Context) error) error {
	ctx, begun, end := db.timeouts.bound(ctx)
	defer end()
	conn, err := db.sql.Conn(ctx)
	if err != nil {
		return translate(ctx, err)
	}
	begun()
	open := &transaction{conn: conn, access: access, setup: db.setup, memos: map[any]any{}}
	return translate(ctx, open.run(ctx, db.gorm, body))
}

// Flush sends the open transaction's queued statements.
func (*DB) Flush(ctx context.Context) error { return SendNow(ctx) }

const lockName = `SELECT pg_advisory_xact_lock(hashtextextended(concat(current_team(), '/', $1::text), 0))`

// LockName holds an advisory lock on the name, within the open transaction's team, until the commit.
func LockName(ctx context.Context, name string) error {
	Later(ctx, lockName, name)
	return SendNow(ctx)
}
