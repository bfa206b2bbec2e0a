package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// sessionSettings make COPY's text exact whatever the server's defaults, and let it take as long as it needs.
const sessionSettings = `
	SET client_encoding = UTF8; SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC;
	SET extra_float_digits = 3; SET bytea_output = hex;
	SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;
	SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout'`

// ours is an SQL condition on pg_class c. It selects the relations in Ballast's schema, except
// those that belong to an extension and those that record which migrations have run.
const ours = `
	c.relnamespace = quote_ident(current_schema())::regnamespace
	AND c.relname NOT IN ('goose_db_version', 'goose_db_version_id_seq', 'river_migration', 'river_migration_id_seq')
	AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`

// connect opens a connection outside the server's pool, whose time limits would cut a copy short.
func connect(ctx context.Context, db *postgres.DB) (*pgx.Conn, error) {
	conn, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, sessionSettings); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// listTables returns the tables' names and columns.
func listTables(ctx context.Context, tx pgx.Tx) ([]Table, error) {
	rows, _ := tx.Query(ctx, `
		SELECT c.relname, ARRAY(
			SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
		FROM pg_class c WHERE c.relkind = 'r' AND `+ours+` ORDER BY 1`) // the rows carry its error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (table Table, err error) {
		err = row.Scan(&table.Name, &table.Columns)
		return table, err
	})
}

func listSequences(ctx context.Context, tx pgx.Tx) ([]string, error) {
	return column(ctx, tx, `SELECT c.relname FROM pg_class c WHERE c.relkind = 'S' AND `+ours+` ORDER BY 1`)
}

// readAll lets the transaction read every row. Row-level security hides rows silently, so readAll fails
// unless the catalogue shows that no policy can hide one from this login.
func readAll(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, postgres.ReadAll); err != nil {
		return err
	}
	hidden, err := column(ctx, tx, `
		WITH binding AS (
			SELECT * FROM pg_policy WHERE polcmd IN ('r', '*')
			AND EXISTS (SELECT FROM unnest(polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END))
		SELECT c.relname FROM pg_class c WHERE c.relkind = 'r' AND `+ours+` AND row_security_active(c.oid) AND (
			NOT EXISTS (SELECT FROM binding WHERE polrelid = c.oid AND pg_get_expr(polqual, polrelid) IN ($1, 'true'))
			OR EXISTS (SELECT FROM binding WHERE polrelid = c.oid AND NOT polpermissive))
		ORDER BY 1`, postgres.OwnersCondition)
	if err != nil || len(hidden) == 0 {
		return err
	}
	return fmt.Errorf("row-level security could hide rows of %s from this login: use the one that owns the tables, after ballast migrate, or a superuser",
		strings.Join(hidden, ", "))
}

func column(ctx context.Context, tx pgx.Tx, query string, args ...any) ([]string, error) {
	rows, _ := tx.Query(ctx, query, args...) // the rows carry its error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// copyTarget is the table and its columns, as COPY takes them.
func (t Table) copyTarget() string {
	columns := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		columns[i] = quote(name)
	}
	return fmt.Sprintf("%s (%s)", quote(t.Name), strings.Join(columns, ", "))
}
