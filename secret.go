package main

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// minSecretLength keeps out a secret that could be guessed from one token.
const minSecretLength = 16

// secret is the one value from which every key is derived, so that replicas share nothing else.
type secret string

// key derives the key for one use. The labels are permanent: changing one changes its key.
func (s secret) key(label string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(s), nil, "ballast "+label, sha256.Size)
	if err != nil {
		panic(err) // only for a length that SHA-256 cannot give
	}
	return key
}

// loadSecret returns BALLAST_SECRET, else the one in the data folder, which it makes the first time.
func loadSecret(dataDir func() (string, error)) (secret, error) {
	if given := os.Getenv("BALLAST_SECRET"); given != "" {
		return checkSecret("BALLAST_SECRET", given)
	}
	dir, err := dataDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "secret")
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createSecret(path); err != nil {
			return "", fmt.Errorf("make a secret: %w", err)
		}
		stored, err = os.ReadFile(path)
	}
	if err != nil {
		return "", fmt.Errorf("read the secret: %w", err)
	}
	return checkSecret(path, strings.TrimSpace(string(stored)))
}

func checkSecret(source, value string) (secret, error) {
	if len(value) < minSecretLength {
		return "", fmt.Errorf("%s must be at least %d characters long: openssl rand -hex 32 makes a good one", source, minSecretLength)
	}
	return secret(value), nil
}

// createSecret links a finished file into place, so that a crash leaves no
// half of one, and of two servers starting together the first one's stands.
func createSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "secret-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
