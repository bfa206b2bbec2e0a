package e2e

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

// Shell runs the binary's commands in one folder.
type Shell struct {
	T      *testing.T
	Folder string
	Env    []string
}

// NewShell returns a shell in an empty folder, set up to call the client's server.
func NewShell(t *testing.T, client harness.Client) Shell {
	return Shell{t, t.TempDir(), []string{"BALLAST_URL=" + client.URL, "BALLAST_TOKEN=" + client.Token}}
}

// Exits requires the status, and returns what the command printed.
func (s Shell) Exits(status int, args ...string) string {
	s.T.Helper()
	command := Binary.Command(s.Env, args...)
	command.Dir = s.Folder
	output, err := command.CombinedOutput()
	require.Equal(s.T, status, command.ProcessState.ExitCode(), "%v: %s", err, output)
	return string(output)
}

// Repack copies a zip, with one text replaced in one of its files.
func (s Shell) Repack(from, to, name, old, replacement string) {
	archive, err := zip.OpenReader(filepath.Join(s.Folder, from))
	require.NoError(s.T, err)
	defer archive.Close()
	var file bytes.Buffer
	packed := zip.NewWriter(&file)
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		require.NoError(s.T, err)
		if entry.Name == name {
			require.Contains(s.T, string(content), old)
			content = bytes.Replace(content, []byte(old), []byte(replacement), 1)
		}
		w, err := packed.Create(entry.Name)
		require.NoError(s.T, err)
		_, err = w.Write(content)
		require.NoError(s.T, err)
	}
	require.NoError(s.T, packed.Close())
	require.NoError(s.T, os.WriteFile(filepath.Join(s.Folder, to), file.Bytes(), 0o600))
}

// Write saves a file in the shell's folder, and returns its path.
func (s Shell) Write(name string, content []byte) string {
	path := filepath.Join(s.Folder, name)
	require.NoError(s.T, os.WriteFile(path, content, 0o600))
	return path
}

// NewShellWith is [NewShell] in a folder that has the files, which are given by name.
func NewShellWith(t *testing.T, client harness.Client, files map[string]string) Shell {
	shell := NewShell(t, client)
	for name, content := range files {
		shell.Write(name, []byte(content))
	}
	return shell
}
