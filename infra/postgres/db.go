// Package postgres is the record: the stores that the domain asks for, on GORM.
//
// A store has no connection of its own. It uses the transaction in its context,
// which [DB.Transact] opens as a role that row-level security binds. Queries
// therefore need not name the team, and cannot reach another. Only under
// [op.Access.Directory] must a query of accounts or members filter by team itself.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
	sql      *sql.DB
	gorm     *gorm.DB
	config   *pgx.ConnConfig
	pulse    *pulse
	timeouts timeouts
	// enter is the statement that opens a team to a transaction.
	enter string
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
	db := &DB{config: config, pulse: startPulse(&config.Config)}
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

func (db *DB) setTimeouts(limits timeouts) {
	db.timeouts = limits
	db.enter = `SELECT set_config('role', $1, true), set_config('ballast.team_id', $2, true), set_config('ballast.directory', $3, true), ` + limits.settings()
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
	defer db.pulse.stop()
	return db.sql.Close()
}

// Pool is the login's own pool, outside row-level security. It is for the job queue, which has no team.
func (db *DB) Pool() *sql.DB { return db.sql }

// Connect opens a connection of the login's outside the pool. It too fails if Postgres stops answering.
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
	open := &transaction{conn: conn, access: access, enter: db.enter}
	return translate(ctx, open.run(ctx, db.gorm, body))
}

// lockName holds an advisory lock on the name, within the open transaction's team, until the commit.
func lockName(ctx context.Context, name string) error {
	return tx(ctx).Exec(`SELECT pg_advisory_xact_lock(hashtextextended(concat(current_team(), '/', ?::text), 0))`, name).Error
}

// convert maps rows to the domain's values.
func convert[Row, Value any](rows []Row, value func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// newestFirst pages backwards through ids, which sort by age.
func newestFirst(column string, before *string, limit int) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if before != nil {
			query = query.Where(column+" < ?", *before)
		}
		return query.Order(column + " DESC").Limit(limit)
	}
}
