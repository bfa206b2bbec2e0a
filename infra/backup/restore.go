package backup

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// Target is an empty database to restore into.
type Target struct {
	DB *postgres.DB
	// KeepSecrets, unless nil, runs once the rows are loaded. They are committed only if it succeeds.
	KeepSecrets func() error
}

// Restore makes the backup's schema, loads every row in one transaction, and then migrates to this build's schema.
// If loading fails it leaves only empty tables, into which it can be run again.
//
// It returns the names of any tables that are not Ballast's: somebody added them, and no migration makes them.
func (b *Backup) Restore(ctx context.Context, into Target) (leftOut []string, err error) {
	conn, err := connect(ctx, into.DB)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)

	// The first look comes before migrating, which must not touch a database in use.
	if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return b.checkEmpty(ctx, tx, into.DB) }); err != nil {
		return nil, err
	}
	if err := into.DB.MigrateTo(ctx, b.Schema); err != nil {
		return nil, err
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := b.checkEmpty(ctx, tx, into.DB); err != nil {
			return err
		}
		if leftOut, err = b.load(ctx, tx); err != nil || into.KeepSecrets == nil {
			return err
		}
		return into.KeepSecrets()
	})
	if err != nil {
		return nil, err
	}
	if err := into.DB.Migrate(ctx); err != nil {
		return nil, fmt.Errorf("every row is restored, at schema version %d, but ballast migrate has yet to succeed: %w", b.Schema.Version, err)
	}
	return leftOut, nil
}

// checkEmpty also holds back, until the transaction ends, any server that starts on the database.
func (b *Backup) checkEmpty(ctx context.Context, tx pgx.Tx, db *postgres.DB) error {
	const remedy = "restore into a new database or data folder, before any server starts on it"
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, postgres.MigrationLock); err != nil {
		return fmt.Errorf("wait for a migration: %w", err)
	}
	if err := readAll(ctx, tx); err != nil {
		return err
	}
	tables, err := listTables(ctx, tx)
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	for _, table := range tables {
		var used bool
		if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+quote(table.Name)+")").Scan(&used); err != nil {
			return fmt.Errorf("read the table %s: %w", table.Name, err)
		} else if used {
			return fmt.Errorf("the database is not empty (%s has rows): %s", table.Name, remedy)
		}
	}
	stored, err := db.Schema(ctx)
	if err == nil && (stored.Version > b.Schema.Version || stored.Queue > b.Schema.Queue) {
		return fmt.Errorf("the database has been migrated past the backup's schema: %s", remedy)
	}
	return err
}

// putOffDeletions leaves owners a week to cancel a deletion. They may have cancelled it after the backup,
// and the server purges the teams that are due as soon as it starts.
const putOffDeletions = `UPDATE team_deletions SET delete_after = now() + interval '7 days' WHERE delete_after < now() + interval '7 days'`

func (b *Backup) load(ctx context.Context, tx pgx.Tx) (leftOut []string, err error) {
	tables, leftOut, err := b.matchTables(ctx, tx)
	if err != nil {
		return nil, err
	}
	putBack, err := liftGuards(ctx, tx)
	if err != nil {
		return nil, fmt.Errorf("prepare the tables (the login must own them): %w", err)
	}
	for _, table := range tables {
		if err := b.loadTable(ctx, tx, table); err != nil {
			return nil, fmt.Errorf("load the table %s: %w", table.Name, err)
		}
	}
	if slices.ContainsFunc(tables, func(table Table) bool { return table.Name == "team_deletions" }) {
		if _, err := tx.Exec(ctx, putOffDeletions); err != nil {
			return nil, fmt.Errorf("put off the deletion of teams: %w", err)
		}
	}
	for _, statement := range putBack {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return nil, fmt.Errorf("check the rows: %w", err)
		}
	}
	if err := b.setSequences(ctx, tx); err != nil {
		return nil, fmt.Errorf("set the sequences: %w", err)
	}
	return leftOut, nil
}

// matchTables returns the backup's table for each of the database's, and the names of its others.
func (b *Backup) matchTables(ctx context.Context, tx pgx.Tx) (matched []Table, others []string, err error) {
	wanted, err := listTables(ctx, tx)
	if err != nil {
		return nil, nil, fmt.Errorf("list the tables: %w", err)
	}
	rest := slices.Clone(b.Tables)
	for _, want := range wanted {
		at := slices.IndexFunc(rest, func(table Table) bool { return table.Name == want.Name })
		if at < 0 || !slices.Equal(slices.Sorted(slices.Values(rest[at].Columns)), slices.Sorted(slices.Values(want.Columns))) {
			return nil, nil, fmt.Errorf("the backup lacks the table %s, or has other columns in it than this build's schema version %d: restore it with Ballast %s",
				want.Name, b.Schema.Version, b.Build)
		}
		matched = append(matched, rest[at])
		rest = slices.Delete(rest, at, at+1)
	}
	for _, table := range rest {
		others = append(others, table.Name)
	}
	return matched, others, nil
}

// guards lists what stands in COPY's way, as a statement that lifts it and one that puts it back. Forced row security
// forbids COPY, a trigger would act on the rows a second time, and a foreign key may name a row that comes later.
const guards = `
	SELECT format('ALTER TABLE %s %s', name, lift), format('ALTER TABLE %s %s', name, put_back) FROM (
		SELECT 1, oid::regclass, 'NO FORCE ROW LEVEL SECURITY', 'FORCE ROW LEVEL SECURITY' FROM pg_class WHERE relforcerowsecurity
		UNION ALL
		SELECT 2, tgrelid::regclass, format('DISABLE TRIGGER %I', tgname), format('ENABLE TRIGGER %I', tgname)
		FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O'
		UNION ALL
		SELECT 3, conrelid::regclass, format('DROP CONSTRAINT %I', conname), format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
		FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
	) guard (step, name, lift, put_back) JOIN pg_class c ON c.oid = name
	WHERE ` + ours + ` ORDER BY step`

// liftGuards turns off what [guards] lists, and returns the statements that restore it. Restoring checks every foreign key.
func liftGuards(ctx context.Context, tx pgx.Tx) (putBack []string, err error) {
	rows, _ := tx.Query(ctx, guards) // the rows carry its error
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Lift, PutBack string }])
	if err != nil {
		return nil, err
	}
	for _, guard := range found {
		if _, err := tx.Exec(ctx, guard.Lift); err != nil {
			return nil, err
		}
		putBack = append(putBack, guard.PutBack)
	}
	slices.Reverse(putBack)
	return putBack, nil
}

func (b *Backup) loadTable(ctx context.Context, tx pgx.Tx, table Table) error {
	entry, err := b.archive.Open(table.entry())
	if err != nil {
		return err
	}
	defer entry.Close()
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, entry, "COPY "+table.copyTarget()+" FROM STDIN")
	if err != nil {
		return err
	}
	if tag.RowsAffected() != table.Rows {
		return fmt.Errorf("it has %d rows, and the manifest says %d", tag.RowsAffected(), table.Rows)
	}
	if table.Rows == 0 {
		return nil // once analysed, an empty table would be planned for as one that stays empty
	}
	_, err = tx.Exec(ctx, "ANALYZE "+quote(table.Name))
	return err
}

func (b *Backup) setSequences(ctx context.Context, tx pgx.Tx) error {
	names, err := listSequences(ctx, tx)
	if err != nil {
		return err
	}
	for _, name := range names {
		at := slices.IndexFunc(b.Sequences, func(sequence Sequence) bool { return sequence.Name == name })
		if at < 0 {
			return fmt.Errorf("the backup lacks %s", name)
		}
		if _, err := tx.Exec(ctx, `SELECT setval($1::text::regclass, $2, $3)`, quote(name), b.Sequences[at].LastValue, b.Sequences[at].IsCalled); err != nil {
			return err
		}
	}
	return nil
}
