package localdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	pollInterval = 20 * time.Millisecond
	// startupPatience allows for replaying a full write-ahead log after a crash.
	startupPatience = 5 * time.Minute
	// shutdownPatience allows for the last checkpoint on a slow disk.
	shutdownPatience = time.Minute
	// cannotConnectNow is the SQLSTATE of a Postgres that is still starting.
	cannotConnectNow = "57P03"
)

var (
	commonSettings = []string{
		"listen_addresses=", "port=" + port,
		"max_connections=300", // parallel tests each hold a pool
		"jit=off",             // compiling costs more than Ballast's queries do
		// Statements and error details would copy users' text into the log.
		"log_min_error_statement=panic", "log_error_verbosity=terse", "log_checkpoints=off",
	}
	durableSettings   = []string{"fsync=on", "synchronous_commit=on", "full_page_writes=on"}
	throwawaySettings = []string{"fsync=off", "synchronous_commit=off", "full_page_writes=off", "shared_buffers=64MB", "max_wal_size=128MB"}
)

// postmaster is one run of the Postgres server process.
type postmaster struct {
	process *os.Process
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// launch starts Postgres and waits until Ballast's database is there.
func (s *Server) launch(ctx context.Context) (*postmaster, error) {
	if err := s.folder.account.own(s.folder.path(clusterName)); err != nil {
		return nil, err
	}
	logPath := s.folder.path(logName)
	_ = os.Rename(logPath, logPath+".old") // there is none on the first run
	logFile, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer logFile.Close()

	cmd := s.folder.command(context.WithoutCancel(ctx), s.binaries.program("postgres"), s.arguments()...)
	cmd.Stdout, cmd.Stderr = logFile, logFile
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &postmaster{process: cmd.Process, exited: make(chan struct{})}
	dismiss, err := startWatchdog(p.process.Pid, s.folder.path(clusterName, pidFileName), s.litter)
	go func() {
		p.exitErr = cmd.Wait()
		dismiss()
		close(p.exited)
	}()
	if err == nil {
		err = p.awaitDatabase(ctx, s.socketDir)
	}
	if err != nil {
		_ = p.shutDown() // the log says more than the exit status
		output, _ := os.ReadFile(logPath)
		return nil, fmt.Errorf("%w; %s ends: %s", err, logPath, lastLines(output))
	}
	return p, nil
}

func (s *Server) arguments() []string {
	settings := durableSettings
	if s.throwaway {
		settings = throwawaySettings
	}
	args := []string{"-D", filepath.Join(s.folder.childHome, clusterName), "-k", s.socketDir}
	for _, setting := range slices.Concat(commonSettings, settings) {
		args = append(args, "-c", setting)
	}
	return args
}

func (p *postmaster) awaitDatabase(ctx context.Context, socketDir string) error {
	ctx, cancel := context.WithTimeout(ctx, startupPatience)
	defer cancel()
	config, err := pgx.ParseConfig(connectionURL(socketDir, "postgres"))
	if err != nil {
		return err
	}
	for {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err == nil {
			return errors.Join(ensureDatabase(ctx, conn), conn.Close(ctx))
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
			return err
		}
		select {
		case <-p.exited:
			return errors.New("postgres ended while starting")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func ensureDatabase(ctx context.Context, conn *pgx.Conn) error {
	var exists bool
	err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", databaseName).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+databaseName)
	}
	return err
}

// shutDown asks for a fast shutdown, then an immediate one. Neither loses a commit.
func (p *postmaster) shutDown() error {
	_ = p.process.Signal(syscall.SIGINT) // fails only when it has already ended
	select {
	case <-p.exited:
	case <-time.After(shutdownPatience):
		_ = p.process.Signal(syscall.SIGQUIT)
		<-p.exited
		return fmt.Errorf("the managed Postgres did not stop within %s and was cut off; it will recover at the next start", shutdownPatience)
	}
	if p.exitErr != nil {
		return fmt.Errorf("stop the managed Postgres: %w", p.exitErr)
	}
	return nil
}

// lastLines is the end of a program's output, where it says why it failed.
func lastLines(output []byte) []byte {
	const keep = 5
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	return bytes.Join(lines[max(0, len(lines)-keep):], []byte("\n"))
}
