package localdb

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const pidFileName = "postmaster.pid"

// evictLeftovers stops any Postgres that an earlier run left behind, waits
// until all its processes have gone, and takes the lock that they held.
func (f *folder) evictLeftovers(ctx context.Context, log *slog.Logger) error {
	var err error
	if f.home != nil {
		_ = f.home.Close() // we still share the lock of the Postgres that died
	}
	if f.home, err = os.Open(f.path()); err != nil {
		return err
	}
	deadline := time.Now().Add(shutdownPatience)
	for signalled := false; ; {
		locked, err := tryLock(f.home)
		if err != nil {
			return err
		}
		pid, ours := f.recordedPostmaster()
		switch {
		case locked && ours:
			// The process has gone. Postgres would refuse to start if its id
			// had passed to another, as is usual after a container restarts.
			return os.Remove(f.path(clusterName, pidFileName))
		case locked:
			return nil
		case ours && !signalled:
			log.Warn("stopping the postgres that an earlier run left behind", "pid", pid)
			_ = syscall.Kill(pid, syscall.SIGINT) // it may have just ended
			signalled = true
		case time.Now().After(deadline):
			return fmt.Errorf("processes of an earlier Postgres still use %s; end them (`lsof %[1]q` lists them) and start again", f.path())
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

// recordedPostmaster reads the cluster's pid file. One written by a Postgres
// that somebody started by hand is not ours, and is left for Postgres to judge.
func (f *folder) recordedPostmaster() (pid int, ours bool) {
	pid, socketDir := readPIDFile(f.path(clusterName, pidFileName))
	return pid, pid > 1 && strings.HasPrefix(filepath.Base(socketDir), socketDirPrefix)
}

// readPIDFile returns zero values for a file that is missing or unfinished.
func readPIDFile(path string) (pid int, socketDir string) {
	const pidLine, socketDirLine = 0, 4
	text, _ := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	if len(lines) <= socketDirLine {
		return 0, ""
	}
	pid, _ = strconv.Atoi(lines[pidLine])
	return pid, lines[socketDirLine]
}
