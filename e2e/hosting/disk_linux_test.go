package hosting

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

func awaitReadiness(t *testing.T, server *harness.Server, status int, says string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		reply := e2e.Fetch(t, http.MethodGet, server.URL+"/readyz", "")
		assert.Equal(c, status, reply.Status)
		assert.Contains(c, reply.Body, says)
	}, time.Minute, 100*time.Millisecond)
}

func TestAFullDiskMakesAServerUnreadyUntilThereIsRoomAgain(t *testing.T) {
	t.Parallel()
	const diskBytes = 128 << 20
	disk := t.TempDir()
	testenv.Mount.Require(t)
	require.NoError(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=128m"))
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })

	// One server runs the Postgres. The other knows it only by its URL, as it would a hosted one.
	const secret = "BALLAST_SECRET=the secret of both servers"
	managing := e2e.Serve(t, harness.Options{DataDir: filepath.Join(disk, "data"), Env: []string{secret}})
	socket, err := os.Readlink(filepath.Join(disk, "data", "postgres", "socket"))
	require.NoError(t, err)
	remote := e2e.Serve(t, harness.Options{Env: []string{secret, "DATABASE_URL=postgres://postgres@/ballast?host=" + socket}})
	awaitReadiness(t, remote, http.StatusOK, `"ok"`)

	filler := filepath.Join(disk, "filler")
	require.ErrorIs(t, os.WriteFile(filler, make([]byte, diskBytes), 0o600), syscall.ENOSPC)
	for _, server := range []*harness.Server{managing, remote} {
		awaitReadiness(t, server, http.StatusServiceUnavailable, "the database's disk is full")
	}
	require.NoError(t, os.Remove(filler))
	for _, server := range []*harness.Server{managing, remote} {
		awaitReadiness(t, server, http.StatusOK, `"ok"`)
	}
	e2e.NewTeam(t, remote)
}
