package localdb

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJoinsAFolderWhetherOrNotItsServerIsRunning(t *testing.T) {
	t.Parallel()
	opts := Options{Dir: t.TempDir(), Offline: true, Logger: quiet}
	assert.False(t, Exists(opts.Dir))
	server := start(t, opts)
	assert.True(t, Exists(opts.Dir))

	url, leave, err := Join(t.Context(), opts)
	require.NoError(t, err)
	query(t, url, keepARow)
	require.NoError(t, leave())
	assert.Equal(t, "acknowledged", query(t, server.URL(), "TABLE kept"), "the server's Postgres is left running")
	require.NoError(t, server.Stop())

	url, leave, err = Join(t.Context(), opts)
	require.NoError(t, err)
	assert.Equal(t, "acknowledged", query(t, url, "TABLE kept"))
	require.NoError(t, leave())
	_, err = run(t.Context(), url, "TABLE kept")
	assert.Error(t, err, "its own Postgres is stopped")
}

func TestALookAtAPostgresThatNeverAnswersEnds(t *testing.T) {
	t.Parallel()
	socketDir, err := os.MkdirTemp("/tmp", "mute-") // a test's own folder is too long for a socket
	require.NoError(t, err)
	defer os.RemoveAll(socketDir)
	mute, err := net.Listen("unix", filepath.Join(socketDir, ".s.PGSQL."+port))
	require.NoError(t, err)
	defer mute.Close()
	dir := t.TempDir()
	cluster := filepath.Join(dir, homeName, clusterName)
	require.NoError(t, os.MkdirAll(cluster, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(cluster, pidFileName), []byte("0\n\n\n\n"+socketDir+"\n"), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err = answeringURL(ctx, dir)
	require.ErrorContains(t, err, "timeout")
	assert.NoError(t, ctx.Err(), "it gave up by itself")
}
