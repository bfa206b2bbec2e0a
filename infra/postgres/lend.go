package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"
)

// Lend gives the open transaction to the job queue, as the login for the while.
// The queue's tables belong to no team, so the application's role has no rights in them.
func (*DB) Lend(ctx context.Context, borrower func(*sql.Tx) error) error {
	become := func(role string) error { return tx(ctx).Exec(`SELECT set_config('role', ?, true)`, role).Error }
	if err := become("none"); err != nil {
		return err
	}
	err := current(ctx).conn.Raw(func(conn any) error {
		pool := sql.OpenDB(loan{conn.(*stdlib.Conn)})
		defer pool.Close()
		// If it could be cancelled, the loan might end on another goroutine, after the connection has gone back.
		open, err := pool.BeginTx(context.WithoutCancel(ctx), nil)
		if err != nil {
			return err
		}
		return errors.Join(borrower(open), open.Commit())
	})
	return errors.Join(err, become(appRole))
}

// loan shows an open transaction to database/sql as a pool of one connection, which can neither end it nor be closed.
type loan struct{ *stdlib.Conn }

func (l loan) Connect(context.Context) (driver.Conn, error)                 { return l, nil }
func (loan) Driver() driver.Driver                                          { return stdlib.GetDefaultDriver() }
func (l loan) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return l, nil }
func (loan) Commit() error                                                  { return nil }
func (loan) Rollback() error                                                { return nil }
func (loan) Close() error                                                   { return nil }
