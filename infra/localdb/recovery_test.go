package localdb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const keepARow = "CREATE TABLE kept AS SELECT 'acknowledged'"

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, pollInterval, what)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func postmasterPID(t *testing.T, dir string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, homeName, clusterName, pidFileName))
	require.NoError(t, err)
	var pid int
	_, err = fmt.Sscan(string(text), &pid)
	require.NoError(t, err)
	return pid
}

// abandon leaves a Postgres running in dir with neither server nor watchdog,
// as when both were killed.
func abandon(t *testing.T, dir string) (*exec.Cmd, *Server) {
	t.Helper()
	s := start(t, Options{Dir: dir})
	query(t, s.URL(), keepARow)
	require.NoError(t, s.Stop())

	var err error
	s.folder, err = openFolder(dir)
	require.NoError(t, err)
	require.NoError(t, s.folder.evictLeftovers(t.Context(), quiet))
	s.socketDir, err = s.folder.newSocketDir()
	require.NoError(t, err)
	orphan := s.folder.command(t.Context(), s.binaries.program("postgres"), s.arguments()...)
	require.NoError(t, orphan.Start())
	require.NoError(t, s.folder.close())
	require.NoError(t, new(postmaster).awaitDatabase(t.Context(), s.socketDir))
	return orphan, s
}

func TestStartsWithItsDataAfterItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	opts := Options{Dir: t.TempDir()}
	killed := startOwner(t, opts, nil)
	query(t, killed.url, keepARow)
	killed.kill(t)

	assert.Equal(t, "acknowledged", query(t, start(t, opts).URL(), "TABLE kept"))
}

func TestAThrowawayServerVanishesWithItsOwner(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	killed := startOwner(t, Options{Dir: dir, Throwaway: true}, nil)
	socketDir := query(t, killed.url, "SHOW unix_socket_directories")

	killed.kill(t)

	// The watchdog deletes these only after Postgres has shut down.
	eventually(t, "cluster and socket gone", func() bool { return !exists(filepath.Join(dir, homeName)) && !exists(socketDir) })
}

func TestAThrowawayServerSparesAClusterItDidNotCreate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, start(t, Options{Dir: dir}).Stop())

	require.NoError(t, start(t, Options{Dir: dir, Throwaway: true}).Stop())

	assert.FileExists(t, filepath.Join(dir, homeName, clusterName, "PG_VERSION"))
}

func TestAnInterruptFromTheTerminalDoesNotReachPostgres(t *testing.T) {
	t.Parallel()
	draining := startOwner(t, Options{Dir: t.TempDir(), Throwaway: true}, nil)
	started := query(t, draining.url, "SELECT pg_postmaster_start_time()")

	require.NoError(t, syscall.Kill(-draining.Process.Pid, syscall.SIGINT))

	assert.Equal(t, started, query(t, draining.url, "SELECT pg_sleep(0.3); SELECT pg_postmaster_start_time()"))
	assert.NoError(t, draining.stop())
}

func TestStopsAPostgresThatWasLeftRunning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orphan, _ := abandon(t, dir)

	assert.Equal(t, "acknowledged", query(t, start(t, Options{Dir: dir}).URL(), "TABLE kept"))
	assert.NoError(t, orphan.Wait(), "it was shut down cleanly")
}

func TestStartsWhenAKilledPostgresLeftItsIDToAnotherProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orphan, old := abandon(t, dir)
	require.NoError(t, orphan.Process.Kill())
	require.Error(t, orphan.Wait())
	eventually(t, "its children gone", func() bool {
		home, err := os.Open(old.folder.path())
		if err != nil {
			return false
		}
		defer home.Close()
		free, _ := tryLock(home)
		return free && syscall.Flock(int(home.Fd()), syscall.LOCK_UN) == nil
	})
	bystander := old.folder.account.command(t.Context(), "sleep", "600")
	require.NoError(t, bystander.Start())
	pidFile := old.folder.path(clusterName, pidFileName)
	text, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(text), "\n")
	require.NoError(t, os.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", bystander.Process.Pid, rest), 0o600))

	assert.Equal(t, "acknowledged", query(t, start(t, Options{Dir: dir}).URL(), "TABLE kept"))

	assert.NoDirExists(t, old.socketDir)
	require.NoError(t, bystander.Process.Kill())
	assert.EqualError(t, bystander.Wait(), "signal: killed", "it got no other signal first")
}

func TestRestartsAKilledPostgresAtTheSameURL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, Options{Dir: dir})
	query(t, server.URL(), keepARow)
	killed := postmasterPID(t, dir)

	require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))

	eventually(t, "the row is back", func() bool {
		row, err := run(t.Context(), server.URL(), "TABLE kept")
		return err == nil && row == "acknowledged"
	})
	assert.NotEqual(t, killed, postmasterPID(t, dir))
}

func TestStartsAfterInitdbWasCutOff(t *testing.T) {
	t.Parallel()
	opts := Options{Dir: t.TempDir(), Offline: true, Logger: quiet}
	ctx, cutOff := context.WithCancel(t.Context())
	defer cutOff()
	halfMade := filepath.Join(opts.Dir, homeName, stagingName, "PG_VERSION")
	go func() {
		for !exists(halfMade) && sleep(ctx, time.Millisecond) == nil {
		}
		cutOff()
	}()
	_, err := Start(ctx, opts)
	require.ErrorIs(t, err, context.Canceled)
	require.FileExists(t, halfMade)

	assert.Equal(t, "ballast", query(t, start(t, opts).URL(), "SELECT current_database()"))
}

func TestSaysWhyPostgresWouldNotStart(t *testing.T) {
	t.Parallel()
	opts := Options{Dir: t.TempDir(), Offline: true}
	require.NoError(t, start(t, opts).Stop())
	settings := filepath.Join(opts.Dir, homeName, clusterName, "postgresql.auto.conf")
	require.NoError(t, os.WriteFile(settings, []byte("work_mem = plenty\n"), 0o600))

	_, err := Start(t.Context(), opts)

	assert.ErrorContains(t, err, `invalid value for parameter "work_mem"`)
}
