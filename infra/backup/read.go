package backup

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

var errNotABackup = errors.New("not a backup of Ballast")

// Backup is a file that has been read through and found whole.
type Backup struct {
	Manifest
	Secrets Secrets

	archive *zip.Reader
}

// Read checks every checksum, and that this build can restore the file, which must stay open while the result is used.
func Read(file io.ReaderAt, size int64) (*Backup, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("%w, or one that was cut short: %w", errNotABackup, err)
	}
	b := &Backup{archive: archive}
	switch err := b.decode(manifestName, &b.Manifest); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: it has no %s", errNotABackup, manifestName)
	case b.Type == manifestType && b.Version > FormatVersion:
		return nil, fmt.Errorf("the backup has format version %d and this build reads only %d: run a newer Ballast", b.Version, FormatVersion)
	case err != nil:
		return nil, err
	case b.Type != manifestType:
		return nil, fmt.Errorf("%w: its type is %.40q", errNotABackup, b.Type)
	}
	if err := b.Schema.CheckKnown("the backup"); err != nil {
		return nil, err
	}
	for _, table := range b.Tables {
		if err := b.check(table.entry(), table.SHA256); err != nil {
			return nil, err
		}
	}
	if err := b.check(secretsName, b.SecretsSHA256); err != nil {
		return nil, err
	}
	return b, b.decode(secretsName, &b.Secrets)
}

// decode reads an entry to its end, where the zip's own checksum is tested.
func (b *Backup) decode(name string, into any) error {
	entry, err := b.archive.Open(name)
	if err != nil {
		return damaged(name, err)
	}
	defer entry.Close()
	text, err := io.ReadAll(entry)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return damaged(name, err)
	}
	return nil
}

func (b *Backup) check(name, checksum string) error {
	entry, err := b.archive.Open(name)
	if err != nil {
		return damaged(name, err)
	}
	defer entry.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, entry); err != nil {
		return damaged(name, err)
	}
	if hex.EncodeToString(hash.Sum(nil)) != checksum {
		return damaged(name, errors.New("its SHA-256 is not the manifest's"))
	}
	return nil
}

func damaged(name string, cause error) error {
	return fmt.Errorf("the backup is damaged at %s: %w", name, cause)
}
