package localdb

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/testenv"
)

func TestRootAndAnOrdinaryUserCanTakeTurnsOnTheUsersFolder(t *testing.T) {
	testenv.Root.Require(t)
	opts := Options{Dir: publicDir(t)}
	require.NoError(t, os.Chown(opts.Dir, nobodyID, nobodyID))
	user := &syscall.Credential{Uid: nobodyID, Gid: nobodyID}

	first := startOwner(t, opts, user)
	query(t, first.url, keepARow)
	require.NoError(t, first.stop())
	require.NoError(t, start(t, opts).Stop())

	assert.Equal(t, "acknowledged", query(t, startOwner(t, opts, user).url, "TABLE kept"))
}

func TestStartsOnABackupThatRootRestored(t *testing.T) {
	testenv.Root.Require(t)
	t.Parallel()
	opts := Options{Dir: t.TempDir()}
	original := start(t, opts)
	query(t, original.URL(), keepARow)
	require.NoError(t, original.Stop())
	require.NoError(t, filepath.WalkDir(opts.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, 0, 0) }))
	require.NoError(t, os.Chmod(filepath.Join(opts.Dir, homeName, clusterName), 0o755))

	assert.Equal(t, "acknowledged", query(t, start(t, opts).URL(), "TABLE kept"))
}

func TestNamesTheFolderThatBarsAnotherUser(t *testing.T) {
	stranger := account{os.Geteuid() + 1, os.Getegid() + 1}
	public := publicDir(t)
	private := filepath.Join(public, "private")
	require.NoError(t, os.MkdirAll(filepath.Join(private, "inner"), 0o755))
	require.NoError(t, os.Chmod(filepath.Join(private, "inner"), 0o755))
	require.NoError(t, os.Chmod(private, 0o700))

	assert.Empty(t, stranger.barredAt(public))
	assert.Contains(t, stranger.barredAt(filepath.Join(private, "inner")), private)
}

func TestDefaultDirIsTheUsersDataFolder(t *testing.T) {
	for _, c := range []struct {
		system    string
		root      bool
		xdg, want string
	}{
		{"linux", false, "", "/home/ada/.local/share/ballast"},
		{"linux", false, "/data", "/data/ballast"},
		{"linux", false, "relative", "/home/ada/.local/share/ballast"},
		{"linux", true, "/data", "/var/lib/ballast"},
		{"darwin", false, "", "/home/ada/Library/Application Support/Ballast"},
		{"darwin", true, "", "/Library/Application Support/Ballast"},
	} {
		t.Setenv("HOME", "/home/ada")
		t.Setenv("XDG_DATA_HOME", c.xdg)
		got, err := defaultDir(c.system, c.root)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}

	t.Setenv("HOME", "")
	_, err := defaultDir(runtime.GOOS, false)
	assert.ErrorContains(t, err, "--data-dir")
}
