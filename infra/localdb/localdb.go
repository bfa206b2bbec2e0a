// Package localdb runs a private Postgres in Ballast's data folder, so that
// the server and its tests need no set-up. It listens on a Unix socket only.
package localdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// restartPause keeps a Postgres that cannot stay up from spinning.
const restartPause = time.Second

// Options says where and how to run Postgres.
type Options struct {
	// Dir is Ballast's data folder. Postgres lives in its subfolder "postgres".
	Dir string
	// Offline forbids downloading Postgres when none is installed.
	Offline bool
	// Throwaway is for tests: fsync is off, and a cluster that this start
	// created is deleted when the server stops or this process ends.
	Throwaway bool
	// Logger defaults to slog.Default.
	Logger *slog.Logger

	sources *sources // nil means defaultSources
}

// Server is a running Postgres. It is restarted if it dies, and stops when
// this process ends, however that happens.
type Server struct {
	log       *slog.Logger
	throwaway bool
	folder    *folder
	binaries  binaries
	socketDir string
	// litter lists the folders to delete once Postgres has stopped for good.
	litter []string

	stop func() error
}

// Start creates the cluster if need be and returns once it accepts
// connections. The context bounds the start only: call Stop to end the server.
func Start(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{log: cmp.Or(opts.Logger, slog.Default()), throwaway: opts.Throwaway}
	running, err := s.start(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("start the managed Postgres: %w", errors.Join(err, s.release()))
	}

	life, end := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- s.supervise(life, running) }()
	s.stop = sync.OnceValue(func() error {
		end()
		return errors.Join(<-stopped, s.release())
	})
	s.log.Info("managed postgres started", "version", s.binaries.major, "data", s.folder.path(clusterName), "socket", s.socketDir)
	return s, nil
}

// URL is a pgx connection URL of a superuser login to the database "ballast".
func (s *Server) URL() string { return connectionURL(s.socketDir, databaseName) }

// Stop shuts Postgres down cleanly, ending any open sessions, and frees the
// data folder. Later calls return the first call's result.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) start(ctx context.Context, opts Options) (*postmaster, error) {
	var err error
	if s.folder, err = openFolder(opts.Dir); err != nil {
		return nil, err
	}
	if err := s.folder.evictLeftovers(ctx, s.log); err != nil {
		return nil, err
	}
	major, err := s.folder.clusterMajor()
	if err != nil {
		return nil, err
	}
	from := opts.sources
	if from == nil {
		from = defaultSources()
	}
	if s.binaries, err = from.find(ctx, s.folder.account, major, opts.Offline, s.log); err != nil {
		return nil, err
	}
	if major == noCluster {
		if s.throwaway {
			s.litter = append(s.litter, s.folder.path())
		}
		if err := s.folder.createCluster(ctx, s.binaries, !s.throwaway); err != nil {
			return nil, err
		}
	}
	if s.socketDir, err = s.folder.newSocketDir(); err != nil {
		return nil, err
	}
	s.litter = append(s.litter, s.socketDir)
	return s.launch(ctx)
}

// supervise keeps Postgres running on the same socket until ctx ends.
func (s *Server) supervise(ctx context.Context, running *postmaster) error {
	for {
		select {
		case <-ctx.Done():
			return running.shutDown()
		case <-running.exited:
		}
		s.log.Error("managed postgres ended; restarting it", "error", running.exitErr)
		for running = nil; running == nil; {
			if sleep(ctx, restartPause) != nil {
				return nil //nolint:nilerr // asked to stop, and nothing is running
			}
			err := s.folder.evictLeftovers(ctx, s.log)
			if err == nil {
				running, err = s.launch(ctx)
			}
			if err != nil && ctx.Err() == nil {
				s.log.Error("managed postgres did not restart", "error", err)
			}
		}
	}
}

// release gives back whatever start took, however far it got.
func (s *Server) release() error {
	var errs []error
	for _, dir := range s.litter {
		errs = append(errs, os.RemoveAll(dir))
	}
	if s.binaries.release != nil {
		errs = append(errs, s.binaries.release())
	}
	if s.folder != nil {
		errs = append(errs, s.folder.close())
	}
	return errors.Join(errs...)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
