package postgres

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// diskFullState is the SQLSTATE of a write that found no room.
	diskFullState = "53100"
	// roomInterval is the least time between two checks of the disk, since anyone may ask whether the server is ready.
	roomInterval = time.Second
	// spill makes Postgres write some 300 kB to a temporary file beside the tables. A small write to a
	// table would prove nothing, since it can reuse a page. This needs no privilege, and leaves nothing behind.
	spill = `SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = ''; SELECT count(*) FROM generate_series(1, 20000)`
)

// These errors from [DB.Ready] are safe to show to anyone.
var (
	ErrDiskFull = op.Errorf(op.Unavailable, "the database's disk is full: free some space on it, or enlarge it")
	errReadOnly = op.Errorf(op.Unavailable, "the database is read-only: it is a standby, or its host has locked it, as some do when its disk is full")
)

// Ready checks that the database answers, and can store more.
func (db *DB) Ready(ctx context.Context) error {
	var readOnly bool
	if err := db.sql.QueryRowContext(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); err != nil {
		return err
	} else if readOnly {
		return errReadOnly
	}
	if last := db.hadRoom.Load(); last != nil && time.Since(*last) < roomInterval {
		return nil
	}
	// Any other failure, such as a temp_file_limit of 0, does not show that a write would fail.
	if _, err := db.sql.ExecContext(ctx, spill); hasState(err, []string{diskFullState}) {
		return ErrDiskFull
	}
	db.hadRoom.Store(new(time.Now()))
	return nil
}
