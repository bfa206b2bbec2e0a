package postgres

import (
	"context"
	"database/sql"
	"errors"
)

// Lend gives the open transaction to the job queue, as the login for the while.
// The queue's tables belong to no team, so the application's role has no rights in them.
func (*DB) Lend(ctx context.Context, borrower func(*sql.Tx) error) error {
	open, ok := tx(ctx).Statement.ConnPool.(*sql.Tx)
	if !ok {
		return errors.New("the open transaction is not one of database/sql")
	}
	become := func(role string) error { return tx(ctx).Exec(`SELECT set_config('role', ?, true)`, role).Error }
	if err := become("none"); err != nil {
		return err
	}
	return errors.Join(borrower(open), become(appRole))
}
