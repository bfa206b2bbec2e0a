package app

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// formerKinds are the prefixes of the variables that hold former secrets.
var formerKinds = []string{retiredSecrets, archivedSecrets}

// adoptSecretFiles loads the former secrets that a restore left in the data folder. Each file
// sets the environment variable of the same name, unless that is set already.
func adoptSecretFiles(dataDir func() (string, error)) error {
	dir, err := dataDir()
	if err != nil {
		return nil //nolint:nilerr // with no home and no --data-dir there is no folder to hold any
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; choose a folder that you can read with --data-dir", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if os.Getenv(name) != "" || !slices.ContainsFunc(formerKinds, func(kind string) bool { return strings.HasPrefix(name, kind) }) {
			continue
		}
		stored, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = os.Setenv(name, strings.TrimSpace(string(stored)))
		}
		if err != nil {
			return fmt.Errorf("read the secret %s: %w", name, err)
		}
	}
	return nil
}

// fileName is where a former secret is kept in the data folder. It differs for each secret.
func (s secret) fileName(kind string) string {
	return kind + "_" + hex.EncodeToString(s.key("file name")[:8])
}

// storeSecret writes a temporary file and links it into place, so that a crash leaves no partial file.
// An existing file is kept, and the error is then [fs.ErrExist].
func storeSecret(path string, value secret) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "secret-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(string(value) + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), path)
}
