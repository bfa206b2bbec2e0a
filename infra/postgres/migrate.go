package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/ballast-desk/ballast/migrations"
)

// MigrationLock is the advisory lock under which replicas take turns to migrate.
const MigrationLock = 0x62616c6c617374 // "ballast"

// Schema is how far a database has been migrated. The zero value is a database with no tables.
type Schema struct {
	// Version is the number of the last file of migrations.
	Version int64 `json:"version"`
	// Queue is the last of the job queue's own migrations.
	Queue int `json:"queue_version"`
}

// KnownSchema is the schema that this build runs on.
func KnownSchema() (known Schema, err error) {
	names, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return known, err
	}
	if known.Version, err = goose.NumericComponent(names[len(names)-1]); err != nil {
		return known, fmt.Errorf("read the migrations: %w", err)
	}
	queue, err := queueMigrator(nil)
	if err != nil {
		return known, err
	}
	steps := queue.AllVersions()
	known.Queue = steps[len(steps)-1].Version
	return known, nil
}

// CheckKnown refuses a schema from a later build. The error starts with holder, such as "the database".
func (s Schema) CheckKnown(holder string) error {
	known, err := KnownSchema()
	switch {
	case err != nil:
		return err
	case s.Version > known.Version:
		return fmt.Errorf("%s has schema version %d and this build knows only %d: run a newer Ballast", holder, s.Version, known.Version)
	case s.Queue > known.Queue:
		return fmt.Errorf("%s has version %d of the job queue and this build knows only %d: run a newer Ballast", holder, s.Queue, known.Queue)
	}
	return nil
}

// Schema reads how far the database has been migrated, and changes nothing.
func (db *DB) Schema(ctx context.Context) (stored Schema, err error) {
	var hasOwn, hasQueue bool
	err = db.sql.QueryRowContext(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL, to_regclass('river_migration') IS NOT NULL`).Scan(&hasOwn, &hasQueue)
	if err == nil && hasOwn {
		err = db.sql.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&stored.Version)
	}
	if err == nil && hasQueue {
		err = db.sql.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM river_migration`).Scan(&stored.Queue)
	}
	if err != nil {
		return stored, fmt.Errorf("read the schema's version: %w", err)
	}
	return stored, nil
}

// Migrate brings the schema, the job queue's included, up to this build's.
// It refuses a schema from a later build, and a role that could skip row-level security.
func (db *DB) Migrate(ctx context.Context) error {
	known, err := KnownSchema()
	if err != nil {
		return err
	}
	return db.MigrateTo(ctx, known)
}

// MigrateTo is [DB.Migrate] that stops at an earlier schema. It never goes back.
func (db *DB) MigrateTo(ctx context.Context, target Schema) (err error) {
	conn, err := db.sql.Conn(ctx)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, MigrationLock); err != nil {
		return fmt.Errorf("wait for another replica's migration: %w", err)
	}
	defer func() {
		_, unlockErr := conn.ExecContext(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock($1)`, MigrationLock)
		err = errors.Join(err, unlockErr)
	}()

	stored, err := db.Schema(ctx)
	if err != nil {
		return err
	}
	if err := stored.CheckKnown("the database"); err != nil {
		return err
	}
	if err := db.migrateSchema(ctx, target.Version); err != nil {
		return err
	}
	queue, err := queueMigrator(db.sql)
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: target.Queue}); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	if _, err := conn.ExecContext(ctx, addOwnersPolicies); err != nil {
		return fmt.Errorf("let the tables' owner back them up: %w", err)
	}
	return db.checkAppRole(ctx)
}

func (db *DB) migrateSchema(ctx context.Context, version int64) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, db.sql, migrations.Files)
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrate (the login must own the database, and have CREATEROLE or be granted %s): %w", appRole, err)
	}
	return nil
}

func queueMigrator(pool *sql.DB) (*rivermigrate.Migrator[*sql.Tx], error) {
	queue, err := rivermigrate.New(riverdatabasesql.New(pool), nil)
	if err != nil {
		return nil, fmt.Errorf("read the job queue's migrations: %w", err)
	}
	return queue, nil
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
