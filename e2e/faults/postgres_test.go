//go:build linux

package faults

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/localdb"
)

// postgres is a server of the test's own. A second after it dies, it is started again.
type postgres struct {
	t      *testing.T
	folder string
	// url is a superuser's, and goes round the relay.
	url string
}

func startPostgres(t *testing.T) *postgres {
	t.Helper()
	folder := t.TempDir()
	server, err := localdb.Start(t.Context(), localdb.Options{Dir: folder, Offline: true, Throwaway: true, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	return &postgres{t: t, folder: folder, url: server.URL()}
}

// connect waits for a server that is recovering. The connection lasts until the next fault.
func (p *postgres) connect() (conn *pgx.Conn) {
	await(p.t, "Postgres takes a connection", func() bool {
		var err error
		conn, err = pgx.Connect(p.t.Context(), p.url)
		return err == nil
	})
	p.t.Cleanup(func() { _ = conn.Close(context.Background()) }) // a fault may have ended it
	return conn
}

func (p *postgres) execute(statement string, args ...any) {
	_, err := p.connect().Exec(p.t.Context(), statement, args...)
	require.NoError(p.t, err)
}

// freeze stops the server and all its children, and returns them with the server last.
// It is stopped first, so that it neither makes children nor frees their ids for other processes.
func (p *postgres) freeze() processes {
	pidFile, err := os.ReadFile(filepath.Join(p.folder, "postgres", "data", "postmaster.pid"))
	require.NoError(p.t, err)
	var server int
	_, err = fmt.Sscan(string(pidFile), &server)
	require.NoError(p.t, err)
	_, parent := statusOf(server)
	require.Equal(p.t, os.Getpid(), parent, "the test must have started this server")

	processes{server}.signal(syscall.SIGSTOP)
	await(p.t, "Postgres is frozen", func() bool {
		state, _ := statusOf(server)
		return state == "T"
	})
	children := childrenOf(server)
	children.signal(syscall.SIGSTOP)
	return append(children, server)
}

// crashBackend kills one child, at which Postgres ends all the others and recovers from its log.
func (p *postgres) crashBackend() {
	victim, witness := p.connect(), p.connect()
	processes{int(victim.PgConn().PID())}.signal(syscall.SIGKILL)
	await(p.t, "Postgres notices", func() bool { return witness.Ping(p.t.Context()) != nil })
}

type processes []int

func (ids processes) signal(signal syscall.Signal) {
	for _, id := range ids {
		_ = syscall.Kill(id, signal) // a child may have ended
	}
}

func childrenOf(server int) (children processes) {
	entries, _ := os.ReadDir("/proc") // statusOf has read from it
	for _, entry := range entries {
		var id int
		if _, err := fmt.Sscan(entry.Name(), &id); err != nil {
			continue
		}
		if _, parent := statusOf(id); parent == server {
			children = append(children, id)
		}
	}
	return children
}

// statusOf returns zero values for a process that has gone.
func statusOf(id int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	afterName := string(stat)[strings.LastIndexByte(string(stat), ')')+1:]
	_, _ = fmt.Sscan(afterName, &state, &parent)
	return state, parent
}
