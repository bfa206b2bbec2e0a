package localdb

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// ownerArgument makes the test binary stand in for `ballast serve`.
const ownerArgument = "own-postgres"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == ownerArgument {
		own(Options{Dir: os.Args[2], Throwaway: os.Args[3] == "true", Offline: true, Logger: quiet})
		return
	}
	m.Run()
}

// own prints the URL, then runs Postgres until its input ends. Like a server
// that is draining, it survives an interrupt.
func own(opts Options) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	server, err := Start(context.Background(), opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := server.Stop(); err != nil {
		log.Fatal(err)
	}
}

// owner is another process that has started Postgres.
type owner struct {
	*exec.Cmd
	input io.Closer
	url   string
}

// startOwner runs it in a process group of its own, as a terminal would, and
// as the given user unless that is nil.
func startOwner(t *testing.T, opts Options, as *syscall.Credential) owner {
	t.Helper()
	program, err := os.Executable()
	require.NoError(t, err)
	if as != nil {
		image, err := os.ReadFile(program)
		require.NoError(t, err)
		program = filepath.Join(publicDir(t), "owner")
		require.NoError(t, os.WriteFile(program, image, 0o755))
	}
	cmd := exec.Command(program, ownerArgument, opts.Dir, fmt.Sprint(opts.Throwaway))
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: as}
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	o := owner{Cmd: cmd, input: input}
	t.Cleanup(func() { _ = o.stop() }) // most tests have ended it already
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	o.url = strings.TrimSpace(line)
	return o
}

func (o owner) stop() error {
	_ = o.input.Close()
	return o.Wait()
}

func (o owner) kill(t *testing.T) {
	t.Helper()
	require.NoError(t, o.Process.Kill())
	require.Error(t, o.Wait())
}

// publicDir is a temporary folder that every user can enter.
func publicDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "localdb-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}
