//go:build linux

package faults

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// redis is a redis-server of the test's own, which keeps nothing on disk.
type redis struct {
	t                 *testing.T
	address, password string
	command           *exec.Cmd
}

// newRedis chooses where the server will listen, and does not start it.
func newRedis(t *testing.T) *redis {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		require.Empty(t, os.Getenv("BALLAST_TEST_REDIS_URL"), "tests are to use a real Redis, and %v", err)
		t.Skip("install redis-server to run this test")
	}
	r := &redis{t: t, password: rand.Text()}
	// The port must stay free while the server is down, so it is below those that the kernel hands out.
	await(t, "a port is free", func() bool {
		r.address = fmt.Sprintf("127.0.0.1:%d", 10_000+mathrand.IntN(10_000))
		listener, err := net.Listen("tcp", r.address)
		return err == nil && listener.Close() == nil
	})
	t.Cleanup(r.kill)
	return r
}

func (r *redis) url() string { return "redis://:" + r.password + "@" + r.address }

func (r *redis) start() {
	host, port, _ := net.SplitHostPort(r.address)
	r.command = exec.Command("redis-server", "--bind", host, "--port", port, "--requirepass", r.password, "--save", "", "--dir", r.t.TempDir())
	r.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(r.t, r.command.Start())
	await(r.t, "Redis listens", func() bool {
		conn, err := net.Dial("tcp", r.address)
		return err == nil && conn.Close() == nil
	})
}

func (r *redis) kill() {
	if r.command != nil {
		_ = r.command.Process.Kill()
		_ = r.command.Wait() // it was killed
		r.command = nil
	}
}

func (r *redis) signal(signal syscall.Signal) { require.NoError(r.t, r.command.Process.Signal(signal)) }

func (r *redis) empty() {
	client := goredis.NewClient(&goredis.Options{Addr: r.address, Password: r.password, ReadTimeout: patience})
	defer client.Close()
	require.NoError(r.t, client.FlushAll(r.t.Context()).Err())
}
