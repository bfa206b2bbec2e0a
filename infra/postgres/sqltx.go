package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"
)

// WithSQLTx calls work with the open transaction as a *sql.Tx, which River needs to insert a job. During the call it
// switches to the role that logged in, because River's tables belong to no team and the application's role cannot use them.
func (*DB) WithSQLTx(ctx context.Context, work func(*sql.Tx) error) error {
	setRole := func(role string) error { return Tx(ctx).Exec(`SELECT set_config('role', ?, true)`, role).Error }
	if err := setRole("none"); err != nil {
		return err
	}
	err := current(ctx).conn.Raw(func(conn any) error {
		pool := sql.OpenDB(txConnector{conn.(*stdlib.Conn)})
		defer pool.Close()
		// On cancellation, database/sql would roll back on another goroutine, perhaps after the connection has been released.
		open, err := pool.BeginTx(context.WithoutCancel(ctx), nil)
		if err != nil {
			return err
		}
		return errors.Join(work(open), open.Commit())
	})
	return errors.Join(err, setRole(appRole))
}

// txConnector presents a connection that is already in a transaction to database/sql, as a pool of one.
// Beginning, committing, rolling back and closing do nothing, since the transaction's owner does those.
type txConnector struct{ *stdlib.Conn }

func (c txConnector) Connect(context.Context) (driver.Conn, error)                 { return c, nil }
func (txConnector) Driver() driver.Driver                                          { return stdlib.GetDefaultDriver() }
func (c txConnector) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c, nil }
func (txConnector) Commit() error                                                  { return nil }
func (txConnector) Rollback() error                                                { return nil }
func (txConnector) Close() error                                                   { return nil }
