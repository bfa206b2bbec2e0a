package harness

import (
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"time"
)

// Redis is a redis-server of the caller's own, on loopback, which keeps nothing on disk.
type Redis struct {
	Address, Password string

	command *exec.Cmd
}

// NewRedis chooses where the server will listen, and does not start it. It fails with [exec.ErrNotFound] if none is installed.
func NewRedis() (*Redis, error) {
	if _, err := exec.LookPath("redis-server"); err != nil {
		return nil, fmt.Errorf("install redis-server: %w", err)
	}
	r := &Redis{Password: rand.Text()}
	// The port must stay free while the server is down, so it is below those that the kernel hands out.
	return r, retry(func() error {
		r.Address = fmt.Sprintf("127.0.0.1:%d", 10_000+mathrand.IntN(10_000))
		listener, err := net.Listen("tcp", r.Address)
		if err != nil {
			return err
		}
		return listener.Close()
	})
}

// URL is the value of REDIS_URL.
func (r *Redis) URL() string { return "redis://:" + r.Password + "@" + r.Address }

// Start returns once the server listens. The caller must Kill it.
func (r *Redis) Start() error {
	host, port, _ := net.SplitHostPort(r.Address)
	// With the default file name, Redis would load any dump that is in the working directory.
	command := exec.Command("redis-server", "--bind", host, "--port", port, "--requirepass", r.Password, "--save", "", "--dbfilename", rand.Text())
	endWithParent(command)
	if err := command.Start(); err != nil {
		return err
	}
	r.command = command
	return retry(func() error {
		conn, err := net.Dial("tcp", r.Address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Kill ends the server, if it is running.
func (r *Redis) Kill() {
	if r.command != nil {
		_ = r.command.Process.Kill()
		_ = r.command.Wait() // it was killed
		r.command = nil
	}
}

// Signal sends the server a signal.
func (r *Redis) Signal(signal os.Signal) error {
	if r.command == nil {
		return errors.New("redis-server is not running")
	}
	return r.command.Process.Signal(signal)
}

// retry gives up with the last failure.
func retry(attempt func() error) error {
	for deadline := time.Now().Add(waitLimit); ; time.Sleep(pollInterval) {
		if err := attempt(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
