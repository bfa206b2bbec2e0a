package localdb

import (
	"testing"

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
