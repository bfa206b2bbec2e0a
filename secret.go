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
	"slices"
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

// These start the names of the variables that hold former secrets. A secret may hold any character, so one variable could not list them.
const (
	// retiredSecrets sign and encrypt nothing, but all that they did still works.
	retiredSecrets = "BALLAST_RETIRED_SECRET"
	// archivedSecrets only verify the checkpoints that they signed.
	archivedSecrets = "BALLAST_ARCHIVED_SECRET"
)

// formerSecrets reads each variable whose name starts with one of the prefixes.
func formerSecrets(prefixes ...string) (secrets []secret, err error) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value == "" || !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			continue
		}
		former, err := checkSecret(name, value)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, former)
	}
	return secrets, nil
}

// keysOf derives each secret's key for one use.
func keysOf(secrets []secret, label string) (keys [][]byte) {
	for _, s := range secrets {
		keys = append(keys, s.key(label))
	}
	return keys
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
	path := filepath.Join(dir, secretFile)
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

// createSecret lets the first one's stand, of two servers that start together.
func createSecret(path string) error {
	if err := storeSecret(path, secret(rand.Text()+rand.Text())); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
