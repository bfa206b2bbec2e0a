package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/op"
)

var errAborted = errors.New("the transaction was rolled back, after a failure that its body ignored")

// transaction saves round trips by queueing the statements whose results nobody waits for, including its own BEGIN. It sends
// them with the next statement whose result is needed. Statements reach Postgres in the order they were made.
type transaction struct {
	ctx    context.Context
	conn   *sql.Conn
	access op.Access
	// setup sets the role, the team and the timeouts.
	setup string
	// orm sends its statements through the transaction.
	orm *gorm.DB

	queued pgx.Batch
	begun  bool
	// sent counts the batches.
	sent int
	// failed is the error of the first batch that failed. Nothing is sent after it, since the role and team may not be set.
	failed error
	// memos holds the values of [Memo], by a nil pointer of each one's type.
	memos map[any]any
}

type txKey struct{}

// current is the context's open transaction. Using a store outside one is a bug.
func current(ctx context.Context) *transaction {
	open, ok := ctx.Value(txKey{}).(*transaction)
	if !ok {
		panic("postgres: a store was used outside Transact")
	}
	return open
}

// Tx is the context's open transaction, for GORM.
func Tx(ctx context.Context) *gorm.DB { return current(ctx).orm }

// Memo is the open transaction's one value of a type, zero at first. A store keeps there a row that it has locked, to read it only once.
func Memo[T any](ctx context.Context) *T {
	memos, key := current(ctx).memos, (*T)(nil)
	if memos[key] == nil {
		memos[key] = new(T)
	}
	return memos[key].(*T)
}

// run commits if body returns nil. Whatever happens, it gives the connection back with no transaction open.
func (t *transaction) run(ctx context.Context, orm *gorm.DB, body func(context.Context) error) error {
	defer t.release(ctx)
	// This closes any rows that a panic has left open.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.ctx, t.orm = ctx, orm.Session(&gorm.Session{NewDB: true, Context: ctx})
	t.orm.Statement.ConnPool = ormPool{t}

	err := body(context.WithValue(ctx, txKey{}, t))
	switch {
	case t.failed != nil:
		return t.failed // this is the cause of whatever error the body saw
	case err != nil:
		return err
	case !t.begun && t.queued.Len() == 0:
		return ctx.Err()
	}
	t.queued.Queue("COMMIT").Exec(func(done pgconn.CommandTag) error {
		if done.String() != "COMMIT" {
			return errAborted
		}
		return nil
	})
	return t.send(true)
}

// send sends the queued statements in one round trip. If begin is false and no
// BEGIN has been sent, they commit by themselves.
func (t *transaction) send(begin bool) error {
	if t.failed != nil || t.begun && t.queued.Len() == 0 {
		return t.failed
	}
	var batch pgx.Batch
	if !t.begun {
		if t.begun = begin; begin {
			batch.Queue(beginStatement(t.access))
		}
		directory := "off"
		if t.access.Directory {
			directory = "on"
		}
		batch.Queue(t.setup, appRole, t.access.TeamID, directory)
	}
	batch.QueuedQueries, t.queued = append(batch.QueuedQueries, t.queued.QueuedQueries...), pgx.Batch{}
	t.sent++
	t.failed = t.conn.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(t.ctx, &batch).Close() })
	return t.failed
}

func beginStatement(access op.Access) string {
	if access.ReadOnly {
		return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	// A writer takes a lock and must then see what its last holder committed, which a snapshot would hide.
	return "BEGIN ISOLATION LEVEL READ COMMITTED"
}

// release returns the connection to the pool. It first rolls back an open transaction, even
// if ctx has ended. If it cannot, the connection is discarded.
func (t *transaction) release(ctx context.Context) {
	defer t.conn.Close()
	_ = t.conn.Raw(func(raw any) error { // returning ErrBadConn makes the pool discard it
		conn := raw.(*stdlib.Conn).Conn()
		if conn.IsClosed() || conn.PgConn().IsBusy() {
			return driver.ErrBadConn
		}
		if conn.PgConn().TxStatus() == 'I' {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		if _, err := conn.Exec(ctx, "ROLLBACK"); err != nil {
			return driver.ErrBadConn
		}
		return nil
	})
}

// ormPool is GORM's connection. It sends the queued statements before each of GORM's own.
type ormPool struct{ *transaction }

func (p ormPool) PrepareContext(context.Context, string) (*sql.Stmt, error) {
	return nil, errors.New("statements are prepared by the driver")
}

func (p ormPool) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := p.send(true); err != nil {
		return nil, err
	}
	return p.conn.ExecContext(ctx, query, args...)
}

func (p ormPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.send(true); err != nil {
		return nil, err
	}
	return p.conn.QueryContext(ctx, query, args...)
}

func (p ormPool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if p.send(true) != nil {
		// Only database/sql can make a Row that holds an error, so ask it for one with a cancelled context.
		ended, end := context.WithCancel(ctx)
		end()
		return p.conn.QueryRowContext(ended, "")
	}
	return p.conn.QueryRowContext(ctx, query, args...)
}
