package postgres

import (
	"context"
	"database/sql"
)

// Forced row-level security applies even to a table's owner, and turning it off for a backup would lock the server out until
// the backup ended. So each such table has a policy that lets its owner read every row, in a transaction that runs
// [ReadAll]. The application's role is not a member of the owner's role, so that statement gives it nothing.
const (
	// OwnersPolicy is that policy's name, and OwnersCondition its condition as the catalogue prints it.
	OwnersPolicy    = "owner_reads_all"
	OwnersCondition = `(current_setting('ballast.read_all'::text, true) = 'on'::text)`
	// ReadAll turns the policy on for the open transaction.
	ReadAll = `SET LOCAL ballast.read_all = on`
)

// addOwnersPolicies runs after every migration, so that no new table lacks the policy.
// It locks only the tables that are new or have a new owner.
const addOwnersPolicies = `
DO $$
DECLARE
    uncovered record;
BEGIN
    FOR uncovered IN
        SELECT c.oid::regclass AS name, c.relowner::regrole AS owner FROM pg_class c
        WHERE c.relnamespace = quote_ident(current_schema())::regnamespace AND c.relrowsecurity
          AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid AND polname = '` + OwnersPolicy + `' AND polroles = ARRAY[c.relowner])
    LOOP
        EXECUTE format('DROP POLICY IF EXISTS ` + OwnersPolicy + ` ON %s', uncovered.name);
        EXECUTE format($policy$CREATE POLICY ` + OwnersPolicy + ` ON %s FOR SELECT TO %s USING ` + OwnersCondition + `$policy$, uncovered.name, uncovered.owner);
    END LOOP;
END $$`

// ReadAsOwner opens a read-only transaction that sees every team's rows. What it reads must not be shown to a team.
func (db *DB) ReadAsOwner(ctx context.Context, read func(*sql.Tx) error) error {
	open, err := db.sql.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = open.Rollback() }() // it wrote nothing
	if _, err := open.ExecContext(ctx, ReadAll); err != nil {
		return err
	}
	return read(open)
}
