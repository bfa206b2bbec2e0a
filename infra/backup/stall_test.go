package backup_test

import (
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// relay stands before a test's Postgres, and passes no answer on while it is locked.
type relay struct {
	sync.RWMutex
	url string
}

func startRelay(t *testing.T, databaseURL string) *relay {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(), Path: config.Database, RawQuery: "sslmode=disable",
	}
	r := &relay{url: through.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.join(client, config)
		}
	}()
	return r
}

func (r *relay) join(client net.Conn, to *pgconn.Config) {
	defer client.Close()
	server, err := net.Dial(pgconn.NetworkAddress(to.Host, to.Port))
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(heldWriter{r, client}, server) }()
	_, _ = io.Copy(server, client)
}

type heldWriter struct {
	by *relay
	to io.Writer
}

func (w heldWriter) Write(p []byte) (int, error) {
	w.by.RLock()
	defer w.by.RUnlock()
	return w.to.Write(p)
}

func sourceThrough(t *testing.T) (*relay, backup.Source) {
	t.Helper()
	database, source := newSource(t)
	r := startRelay(t, database.URL)
	db, err := postgres.Open(t.Context(), r.url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	source.DB = db
	return r, source
}

func TestABackupGivesUpOnAPostgresThatHasStoppedAnswering(t *testing.T) {
	t.Parallel()
	r, source := sourceThrough(t)
	r.Lock()
	defer r.Unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
	defer cancel()
	_, err := backup.Write(ctx, io.Discard, source)
	require.ErrorContains(t, err, "reach Postgres")
	assert.NoError(t, ctx.Err(), "it gave up by itself")
}

func TestAFileThatTakesTheNameDuringABackupIsNotReplaced(t *testing.T) {
	t.Parallel()
	r, source := sourceThrough(t)
	path := filepath.Join(t.TempDir(), "backup.zip")
	saved := make(chan error)
	r.Lock()
	go func() {
		_, err := backup.Save(t.Context(), path, source)
		saved <- err
	}()
	inFolder := func() []string {
		found, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
		return found
	}
	assert.Eventually(t, func() bool { return len(inFolder()) > 0 }, time.Minute, time.Millisecond, "the draft is begun")
	assert.NoError(t, os.WriteFile(path, []byte("another's"), 0o600))
	r.Unlock()

	require.ErrorContains(t, <-saved, "replaces nothing")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "another's", string(content))
	assert.Equal(t, []string{path}, inFolder())
}
