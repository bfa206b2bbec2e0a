package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

const (
	// waitLimit allows for making a Postgres cluster on a busy machine, under the race detector.
	waitLimit    = 3 * time.Minute
	pollInterval = 10 * time.Millisecond
)

var bannerAddress = regexp.MustCompile(`Ballast is running at (\S+)\n`)

// Options adds to `ballast serve --offline --addr 127.0.0.1:0 --data-dir DIR`.
type Options struct {
	// DataDir defaults to a temporary folder, which Close deletes.
	DataDir string
	Flags   []string
	// Env holds NAME=value settings.
	Env []string
}

// Server is a `ballast serve` process.
type Server struct {
	// URL is the address in the banner. It changes at a restart.
	URL string

	binary    Binary
	env, args []string
	// scratch holds the output, in files so that reading it takes no time from a benchmark.
	scratch string
	command *exec.Cmd
	exited  chan struct{}
}

// Memory is the most that the server's process has held, in bytes. Postgres is another process.
type Memory struct{ Peak int64 }

// Serve starts a server on a free port and waits for its banner. The caller must Close it.
func (b Binary) Serve(options Options) (*Server, error) {
	return b.launch(options.Env, func(scratch string) []string {
		dataDir := cmp.Or(options.DataDir, filepath.Join(scratch, "data"))
		return append([]string{"serve", "--offline", "--addr", "127.0.0.1:0", "--data-dir", dataDir}, options.Flags...)
	})
}

// ServeFromEnv is Serve with no flag but --offline: env must choose the address and the data folder.
func (b Binary) ServeFromEnv(env ...string) (*Server, error) {
	return b.launch(env, func(string) []string { return []string{"serve", "--offline"} })
}

func (b Binary) launch(env []string, args func(scratch string) []string) (*Server, error) {
	scratch, err := os.MkdirTemp("", "ballast-e2e-")
	if err != nil {
		return nil, err
	}
	s := &Server{binary: b, env: env, args: args(scratch), scratch: scratch}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	return s, nil
}

func (s *Server) start() error {
	stdout, err := os.Create(filepath.Join(s.scratch, "stdout"))
	if err != nil {
		return err
	}
	defer stdout.Close()
	log, err := os.Create(filepath.Join(s.scratch, "log"))
	if err != nil {
		return err
	}
	defer log.Close()

	command, exited := s.binary.Command(s.env, s.args...), make(chan struct{})
	command.Stdout, command.Stderr = stdout, log
	if err := command.Start(); err != nil {
		return err
	}
	s.command, s.exited = command, exited
	go func() {
		_ = command.Wait() // ProcessState keeps the outcome
		close(exited)
	}()
	return s.awaitBanner()
}

func (s *Server) awaitBanner() error {
	deadline := time.After(waitLimit)
	for {
		if found := bannerAddress.FindStringSubmatch(s.Stdout()); found != nil {
			s.URL = found[1]
			return nil
		}
		select {
		case <-s.exited:
			return s.failure("ended before its banner")
		case <-deadline:
			defer s.Kill()
			return fmt.Errorf("ballast printed no banner in %s:\n%s", waitLimit, s.Log())
		case <-time.After(pollInterval):
		}
	}
}

// Stdout is what the server has printed since it last started.
func (s *Server) Stdout() string { return s.output("stdout") }

// Log is the server's standard error since it last started.
func (s *Server) Log() string { return s.output("log") }

func (s *Server) output(name string) string {
	text, err := os.ReadFile(filepath.Join(s.scratch, name))
	if err != nil {
		panic(fmt.Sprintf("the server's output is gone after Close: %v", err))
	}
	return string(text)
}

func (s *Server) failure(what string) error {
	const tail = 8 << 10
	log := s.Log()
	return fmt.Errorf("ballast %s (%s):\n%s", what, s.command.ProcessState, log[max(0, len(log)-tail):])
}

// Memory reads the process's memory since it last started. It works on Linux only.
func (s *Server) Memory() (Memory, error) { return memoryOf(s.command.Process.Pid) }

// Stop sends SIGTERM and waits. Any exit status but 0 is an error, that of a data race included.
func (s *Server) Stop() error {
	if s.command == nil {
		return nil
	}
	_ = s.Signal(syscall.SIGTERM) // if it has already ended, its status says how
	return s.Wait()
}

// Signal sends the running server a signal, and does not wait for its effect.
func (s *Server) Signal(signal os.Signal) error { return s.command.Process.Signal(signal) }

// Wait is Stop for a server that has had its signal: a second would end it at once.
func (s *Server) Wait() error {
	defer func() { s.command = nil }()
	select {
	case <-s.exited:
	case <-time.After(waitLimit):
		_ = s.command.Process.Kill()
		<-s.exited
	}
	if !s.command.ProcessState.Success() {
		return s.failure("did not stop cleanly")
	}
	return nil
}

// Kill ends the process as kill -9 does.
func (s *Server) Kill() {
	_ = s.command.Process.Kill() // it may have ended already
	<-s.exited
	s.command = nil
}

// Restart stops the server if it is running, and starts it again on the same data.
func (s *Server) Restart() error {
	if err := s.Stop(); err != nil {
		return err
	}
	return s.start()
}

// Close stops the server and deletes its temporary files.
func (s *Server) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.scratch)) }
