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

// transaction holds back each statement whose answer nobody waits for, its own BEGIN included, and
// sends it with the next that somebody does. Statements reach Postgres in the order that they were made.
type transaction struct {
	ctx    context.Context
	conn   *sql.Conn
	access op.Access
	// enter is the statement that opens the team.
	enter string
	// orm sends its statements through the transaction.
	orm *gorm.DB

	held  pgx.Batch
	begun bool
	// failed is the failure of a batch. Nothing is sent after one: the team may not have been entered.
	failed error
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

// tx is the context's open transaction, for GORM.
func tx(ctx context.Context) *gorm.DB { return current(ctx).orm }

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
		return t.failed // the body saw it only by way of a later statement
	case err != nil:
		return err
	case !t.begun && t.held.Len() == 0:
		return ctx.Err()
	}
	t.held.Queue("COMMIT").Exec(func(done pgconn.CommandTag) error {
		if done.String() != "COMMIT" {
			return errAborted
		}
		return nil
	})
	return t.send(true)
}

// send makes one round trip with all that is held. Unless it is to begin the transaction, or that has
// begun, the statements are a transaction by themselves.
func (t *transaction) send(begin bool) error {
	if t.failed != nil || t.begun && t.held.Len() == 0 {
		return t.failed
	}
	var batch pgx.Batch
	if !t.begun {
		if t.begun = begin; begin {
			batch.Queue(beginning(t.access))
		}
		directory := "off"
		if t.access.Directory {
			directory = "on"
		}
		batch.Queue(t.enter, appRole, t.access.TeamID, directory)
	}
	batch.QueuedQueries, t.held = append(batch.QueuedQueries, t.held.QueuedQueries...), pgx.Batch{}
	t.failed = t.conn.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(t.ctx, &batch).Close() })
	return t.failed
}

func beginning(access op.Access) string {
	if access.ReadOnly {
		return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	// Writers take locks and then read what the last holder committed.
	return "BEGIN ISOLATION LEVEL READ COMMITTED"
}

// release rolls back what is still open, even for a caller that has left, or else drops the connection.
func (t *transaction) release(ctx context.Context) {
	defer t.conn.Close()
	_ = t.conn.Raw(func(raw any) error { // the error is for the pool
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

// ormPool sends what is held before each of GORM's statements.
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
		// Only database/sql can make a Row that has failed, which it does for a context that has ended.
		ended, end := context.WithCancel(ctx)
		end()
		return p.conn.QueryRowContext(ended, "")
	}
	return p.conn.QueryRowContext(ctx, query, args...)
}
