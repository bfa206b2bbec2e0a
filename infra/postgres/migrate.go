package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/ballast-desk/ballast/migrations"
)

// migrationLock is the advisory lock under which replicas take turns to migrate.
const migrationLock = 0x62616c6c617374 // "ballast"

// Migrate brings the schema, the job queue's included, up to this build's.
// It refuses a schema from a later build, and a role that could skip row-level security.
func (db *DB) Migrate(ctx context.Context) (err error) {
	conn, err := db.sql.Conn(ctx)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return fmt.Errorf("wait for another replica's migration: %w", err)
	}
	defer func() {
		_, unlockErr := conn.ExecContext(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock($1)`, migrationLock)
		err = errors.Join(err, unlockErr)
	}()

	if err := db.migrateSchema(ctx); err != nil {
		return err
	}
	queue, err := rivermigrate.New(riverdatabasesql.New(db.sql), nil)
	if err != nil {
		return fmt.Errorf("read the job queue's migrations: %w", err)
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return db.checkAppRole(ctx)
}

func (db *DB) migrateSchema(ctx context.Context) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, db.sql, migrations.Files)
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the database has schema version %d and this build knows only %d: run a newer Ballast", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate (the login must own the database, and have CREATEROLE or be granted %s): %w", appRole, err)
	}
	return nil
}

func (db *DB) checkAppRole(ctx context.Context) error {
	var bypasses bool
	err := db.sql.QueryRowContext(ctx, `SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = $1`, appRole).Scan(&bypasses)
	if err != nil {
		return fmt.Errorf("find the role %s: %w", appRole, err)
	}
	if bypasses {
		return fmt.Errorf("the role %s could read every team: run ALTER ROLE %[1]s NOSUPERUSER NOBYPASSRLS", appRole)
	}
	return nil
}
