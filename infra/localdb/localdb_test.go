package localdb

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quiet = slog.New(slog.DiscardHandler)

func start(t *testing.T, opts Options) *Server {
	t.Helper()
	opts.Logger, opts.Offline = quiet, true
	server, err := Start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	return server
}

// run executes sql and returns the first value of its last result, as text.
func run(ctx context.Context, url, sql string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func query(t *testing.T, url, sql string) string {
	t.Helper()
	value, err := run(t.Context(), url, sql)
	require.NoError(t, err)
	return value
}

func TestKeepsDataDurablyInAnAwkwardFolder(t *testing.T) {
	private := t.TempDir()
	require.NoError(t, os.Chmod(private, 0o700))
	t.Chdir(private)
	dir := filepath.Join("my trades, it's €", strings.Repeat("deep/", 30))
	t.Setenv("TMPDIR", private)
	t.Setenv("PGPORT", "1")
	t.Setenv("PGDATA", "/nonexistent")

	first := start(t, Options{Dir: dir})
	for sql, want := range map[string]string{
		"SELECT current_database()": "ballast",
		"SHOW server_encoding":      "UTF8",
		"SHOW is_superuser":         "on",
		"SHOW fsync":                "on",
		"SHOW listen_addresses":     "",
		"SELECT current_setting('max_connections')::int >= 200": "t",
	} {
		assert.Equal(t, want, query(t, first.URL(), sql), sql)
	}
	for _, folder := range []string{private, first.socketDir} {
		info, err := os.Stat(folder)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), folder)
	}
	query(t, first.URL(), "CREATE TABLE kept AS SELECT '黄金' AS symbol")
	require.NoError(t, first.Stop())
	assert.NoDirExists(t, first.socketDir)

	assert.Equal(t, "黄金", query(t, start(t, Options{Dir: dir}).URL(), "TABLE kept"))
}

func TestRefusesASecondServerOnTheSameFolder(t *testing.T) {
	opts := Options{Dir: t.TempDir(), Throwaway: true, Offline: true}
	first := start(t, opts)

	_, err := Start(t.Context(), opts)

	require.ErrorContains(t, err, "another Ballast is using the data folder "+opts.Dir)
	assert.Equal(t, "off", query(t, first.URL(), "SHOW fsync"))
}
