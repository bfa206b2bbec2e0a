package backup_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var secrets = backup.Secrets{Current: "the present secret <&>", Former: map[string][]string{"RETIRED": {"a former secret"}}}

// The tests keep to an early schema, which later migrations cannot change under them.
var early = postgres.Schema{Version: 1, Queue: 6}

// twoTeams holds text that COPY must escape, every byte value, and a number that no float holds.
const twoTeams = `
	INSERT INTO teams (id, slug, demo, created_at) VALUES ('a', 'first', false, '2026-03-04 05:06:07.000008+00'), ('b', 'second', true, now());
	INSERT INTO books (id, team_id, name, currency, starting_equity, time_zone, drawdown_limit, created_at)
	VALUES ('book', 'a', E'tab\t line\n\\.\n \\N 黄金', 'USD', 12345678901234567890.10, 'UTC', 0.2, now());
	INSERT INTO events (team_id, seq, type, book_id, subject_id, chained_at, body, content_hash, prev_hash, data_hash)
	SELECT team, n + 1, 'test', '', '', now(), set_byte('\x00', 0, n), '', '', '' FROM generate_series(0, 255) n, unnest('{a,b}'::text[]) team;
	INSERT INTO river_job (kind, args, max_attempts) VALUES ('task', '{}', 1), ('task', '{}', 1), ('gone', '{}', 1);
	DELETE FROM river_job WHERE kind = 'gone'`

func newSource(t *testing.T) (pgtest.Database, backup.Source) {
	t.Helper()
	database := pgtest.NewDatabase(t)
	require.NoError(t, database.MigrateTo(t.Context(), early))
	database.Exec(t, twoTeams)
	return database, backup.Source{DB: database.DB, Secrets: secrets, Build: "v1.2.3"}
}

func write(t *testing.T, from backup.Source) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), &file, from)
	require.NoError(t, err)
	return file.Bytes()
}

func read(file []byte) (*backup.Backup, error) {
	return backup.Read(bytes.NewReader(file), int64(len(file)))
}

func restore(t *testing.T, file []byte, into pgtest.Database) ([]string, error) {
	t.Helper()
	saved, err := read(file)
	require.NoError(t, err)
	return saved.Restore(t.Context(), backup.Target{DB: into.DB})
}

// edited repacks a backup with a changed manifest or files.
func edited(t *testing.T, file []byte, edit func(*backup.Manifest, map[string][]byte)) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	entries := map[string][]byte{}
	for _, entry := range archive.File {
		entries[entry.Name], err = fs.ReadFile(archive, entry.Name)
		require.NoError(t, err)
	}
	var manifest backup.Manifest
	require.NoError(t, json.Unmarshal(entries["manifest.json"], &manifest))
	edit(&manifest, entries)
	entries["manifest.json"], err = json.Marshal(manifest)
	require.NoError(t, err)

	var out bytes.Buffer
	repacked := zip.NewWriter(&out)
	for name, content := range entries {
		entry, err := repacked.Create(name)
		require.NoError(t, err)
		_, err = entry.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, repacked.Close())
	return out.Bytes()
}

func table(manifest *backup.Manifest, name string) *backup.Table {
	return &manifest.Tables[slices.IndexFunc(manifest.Tables, func(table backup.Table) bool { return table.Name == name })]
}

const guardsInForce = `
	SELECT relname || ' is forced' FROM pg_class WHERE relforcerowsecurity
	UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
	UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1`

func TestAnOlderSchemaIsRestoredByAnOrdinaryLoginAsIfItHadBeenUpgraded(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	original.Exec(t, `DO $$ BEGIN EXECUTE format('ALTER ROLE %I SET DateStyle = ''SQL, DMY''', current_database()); END $$`)
	file := write(t, source)
	elsewhere := pgtest.NewDatabase(t)

	leftOut, err := restore(t, file, elsewhere)

	require.NoError(t, err)
	assert.Empty(t, leftOut)
	require.NoError(t, original.Migrate(t.Context()))
	contents := elsewhere.Contents(t)
	assert.Equal(t, original.Contents(t), contents)
	assert.Len(t, contents["events"], 512)
	assert.Equal(t, original.Column(t, guardsInForce), elsewhere.Column(t, guardsInForce))
	assert.Equal(t, []string{"4"}, elsewhere.Column(t, `SELECT nextval('river_job_id_seq')`), "a deleted job's id is not used again")

	saved, err := read(file)
	require.NoError(t, err)
	assert.Equal(t, secrets, saved.Secrets)
	assert.Equal(t, early, saved.Schema)
	assert.EqualValues(t, 2+1+512+2, saved.Rows())
}

func TestARestoreLeavesAWeekToCancelADeletion(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	require.NoError(t, original.Migrate(t.Context()))
	original.Exec(t, `INSERT INTO team_deletions (team_id, delete_after) VALUES ('a', now() - interval '1 day'), ('b', now() + interval '20 days')`)
	file, elsewhere := write(t, source), pgtest.NewDatabase(t)

	_, err := restore(t, file, elsewhere)

	require.NoError(t, err)
	assert.Equal(t, []string{"7", "20"}, elsewhere.Column(t, `SELECT round(extract(epoch FROM delete_after - now()) / 86400)::text FROM team_deletions ORDER BY team_id`))
	saved, err := read(file)
	require.NoError(t, err)
	pending, err := saved.PendingDeletions()
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"first", "second"}, pending)
}

// interrupted calls its function before the first write.
type interrupted struct {
	io.Writer
	first func()
}

func (w *interrupted) Write(p []byte) (int, error) {
	if w.first != nil {
		w.first()
		w.first = nil
	}
	return w.Writer.Write(p)
}

func TestABackupIsOneSnapshotAndHoldsUpNeitherAWriterNorAStartingReplica(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	// Enough that the zip reaches the writer while later tables are still to be read.
	original.Exec(t, `UPDATE events SET body = (SELECT string_agg(sha256((team_id || seq || '/' || n)::bytea), '') FROM generate_series(1, 20) n)`)
	var file bytes.Buffer

	manifest, err := backup.Write(t.Context(), &interrupted{Writer: &file, first: func() {
		original.Exec(t, `INSERT INTO teams (id, slug, demo, created_at) VALUES ('c', 'late', false, now())`)
		require.NoError(t, original.MigrateTo(t.Context(), early))
	}}, source)

	require.NoError(t, err)
	assert.Len(t, original.Contents(t)["teams"], 3)
	assert.EqualValues(t, 2, table(&manifest, "teams").Rows)
}

func TestABackupFailsRatherThanMissRowsThatAPolicyHides(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	original.Exec(t, `
		DROP POLICY owner_reads_all ON books;
		CREATE POLICY few ON events AS RESTRICTIVE USING (seq < 10);
		ALTER POLICY owner_reads_all ON teams USING (demo)`)
	folder := t.TempDir()

	_, err := backup.Save(t.Context(), filepath.Join(folder, "backup.zip"), source)

	require.ErrorContains(t, err, "could hide rows of books, events, teams from this login")
	litter, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, litter)
}

func TestASavedFileIsPrivateAndReplacesNothing(t *testing.T) {
	t.Parallel()
	_, source := newSource(t)
	path := filepath.Join(t.TempDir(), "backup.zip")
	_, err := backup.Save(t.Context(), path, source)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())

	_, err = backup.Save(t.Context(), path, source)
	require.ErrorContains(t, err, "replaces nothing")

	ended, end := context.WithCancel(t.Context())
	end()
	_, err = backup.Save(ended, path+".2", source)
	require.ErrorIs(t, err, context.Canceled)
	assert.NoFileExists(t, path+".2")
}

func TestAFileThatCannotBeRestoredIsRefusedBeforeAnyDatabaseIsOpened(t *testing.T) {
	t.Parallel()
	_, source := newSource(t)
	file := write(t, source)
	flipped := slices.Clone(file)
	flipped[bytes.Index(file, []byte("tables/events.copy"))+100] ^= 1

	for says, bad := range map[string][]byte{
		"one that was cut short":        file[:len(file)-30],
		"damaged at tables/events.copy": flipped,
		"damaged at tables/teams.copy: its SHA-256": edited(t, file, func(_ *backup.Manifest, entries map[string][]byte) {
			entries["tables/teams.copy"] = nil
		}),
		"damaged at secrets.json":            edited(t, file, func(_ *backup.Manifest, entries map[string][]byte) { delete(entries, "secrets.json") }),
		`its type is "ballast.manifest"`:     edited(t, file, func(m *backup.Manifest, _ map[string][]byte) { m.Type = "ballast.manifest" }),
		"format version 99":                  edited(t, file, func(m *backup.Manifest, _ map[string][]byte) { m.Version = 99 }),
		"the backup has schema version 9999": edited(t, file, func(m *backup.Manifest, _ map[string][]byte) { m.Schema.Version = 9999 }),
	} {
		_, err := read(bad)
		assert.ErrorContains(t, err, says)
	}
}

func TestARestoreThatFailsLeavesNoRowAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	_, source := newSource(t)
	file, target := write(t, source), pgtest.NewDatabase(t)
	assertNoRow := func() {
		for name, rows := range target.Contents(t) {
			assert.Empty(t, rows, name)
		}
	}

	for says, edit := range map[string]func(*backup.Manifest, map[string][]byte){
		"violates foreign key": func(m *backup.Manifest, entries map[string][]byte) {
			nothing := sha256.Sum256(nil)
			entries["tables/teams.copy"] = nil
			table(m, "teams").Rows, table(m, "teams").SHA256 = 0, hex.EncodeToString(nothing[:])
		},
		"it has 2 rows, and the manifest says 3": func(m *backup.Manifest, _ map[string][]byte) { table(m, "teams").Rows++ },
		"restore it with Ballast v1.2.3":         func(m *backup.Manifest, _ map[string][]byte) { table(m, "books").Columns[2] = "title" },
		"the backup lacks river_job_id_seq":      func(m *backup.Manifest, _ map[string][]byte) { m.Sequences = nil },
	} {
		_, err := restore(t, edited(t, file, edit), target)
		require.ErrorContains(t, err, says)
		assertNoRow()
	}
	saved, err := read(file)
	require.NoError(t, err)
	diskFull := errors.New("the disk is full")
	_, err = saved.Restore(t.Context(), backup.Target{DB: target.DB, KeepSecrets: func() error { return diskFull }})
	require.ErrorIs(t, err, diskFull)
	assertNoRow()

	_, err = restore(t, file, target)
	require.NoError(t, err)
	assert.Len(t, target.Contents(t)["teams"], 2)
}

func TestRestoreLeavesADatabaseThatIsInUseAsItIs(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	file, before := write(t, source), original.Contents(t)
	_, err := restore(t, file, original)
	require.ErrorContains(t, err, "the database is not empty (books has rows)")
	assert.Equal(t, before, original.Contents(t))

	ahead := pgtest.NewDatabase(t)
	require.NoError(t, ahead.MigrateTo(t.Context(), postgres.Schema{Version: 2, Queue: early.Queue}))
	_, err = restore(t, file, ahead)
	require.ErrorContains(t, err, "migrated past the backup's schema")
}

func TestATableThatSomebodyAddedIsSavedAndNamedButStopsNoRestore(t *testing.T) {
	t.Parallel()
	original, source := newSource(t)
	_, err := original.Pool().ExecContext(t.Context(), `CREATE TABLE "My notes" AS SELECT 'kept' AS "a note"`)
	require.NoError(t, err)

	leftOut, err := restore(t, write(t, source), pgtest.NewDatabase(t))

	require.NoError(t, err)
	assert.Equal(t, []string{"My notes"}, leftOut)
}
