package app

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

// minSecretLength refuses a secret so short that anyone with a token could find it by brute force.
const minSecretLength = 16

// secret is the one value from which every key is derived, so that replicas share nothing else.
type secret string

// These label the keys that are derived from the secret. They are permanent: changing one changes its key.
const (
	tokenKeys      = "tokens"
	answerKeys     = "idempotent answers"
	factorKeys     = "second factors"
	checkpointKeys = "checkpoint keys"
	channelKeys    = "alert channels"
)

// key derives the key for one use.
func (s secret) key(label string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(s), nil, "ballast "+label, sha256.Size)
	if err != nil {
		panic(err) // only for a length that SHA-256 cannot give
	}
	return key
}

// Each former secret has a variable of its own, whose name starts with one of these. They cannot
// share a variable, because a secret may contain any separator.
const (
	// retiredSecrets sign and encrypt nothing new, but what they signed or encrypted still works.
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

// createSecret stores a new random secret. If two servers start together, the first one's is kept.
func createSecret(path string) error {
	if err := storeSecret(path, secret(rand.Text()+rand.Text())); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
