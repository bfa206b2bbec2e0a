package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/infra/postgres"
)

// Source is an installation to back up.
type Source struct {
	DB      *postgres.DB
	Secrets Secrets
	Build   string
}

// Save writes a backup to a new file that only its owner can read, whole or not at all.
func Save(ctx context.Context, path string, from Source) (Manifest, error) {
	if _, err := os.Lstat(path); err == nil {
		return Manifest{}, nameTaken(path)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return Manifest{}, err
	}
	defer folder.Close()
	draft, err := os.CreateTemp(folder.Name(), ".ballast-*.part")
	if err != nil {
		return Manifest{}, fmt.Errorf("write in the folder %s: %w", folder.Name(), errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())

	manifest, err := Write(ctx, draft, from)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return Manifest{}, err
	}
	if err := giveName(draft.Name(), path); errors.Is(err, fs.ErrExist) {
		return Manifest{}, nameTaken(path)
	} else if err != nil {
		return Manifest{}, err
	}
	return manifest, folder.Sync()
}

func nameTaken(path string) error {
	return fmt.Errorf("%s exists, and a backup replaces nothing: choose another name", path)
}

// giveName makes the draft file available at path. Unlike a rename, it fails with [fs.ErrExist] if that file exists.
func giveName(draft, path string) error {
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some disks and shares have no hard links. There an empty file holds the name for an instant.
	holder, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(holder.Close(), os.Rename(draft, path))
}

// Write streams a backup of one snapshot. The server goes on reading and writing meanwhile; only a migration waits.
func Write(ctx context.Context, w io.Writer, from Source) (Manifest, error) {
	conn, err := connect(ctx, from.DB)
	if err != nil {
		return Manifest{}, err
	}
	defer conn.Close(ctx) // which ends the transaction
	manifest := Manifest{Type: manifestType, Version: FormatVersion, Build: from.Build}
	tx, err := snapshot(ctx, conn, from.DB, &manifest)
	if err != nil {
		return Manifest{}, err
	}
	if manifest.Sequences, err = readSequences(ctx, tx); err != nil {
		return Manifest{}, fmt.Errorf("read the sequences: %w", err)
	}

	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, write func(io.Writer) error) (checksum string, err error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.TakenAt}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return "", err
		}
		hash := sha256.New()
		err = write(io.MultiWriter(entry, hash))
		return hex.EncodeToString(hash.Sum(nil)), err
	}
	for i := range manifest.Tables {
		table := &manifest.Tables[i]
		table.SHA256, err = add(table.entry(), func(w io.Writer) error {
			tag, err := conn.PgConn().CopyTo(ctx, w, "COPY "+table.copyTarget()+" TO STDOUT")
			table.Rows = tag.RowsAffected()
			return err
		})
		if err != nil {
			return Manifest{}, fmt.Errorf("copy the table %s: %w", table.Name, err)
		}
	}
	if manifest.SecretsSHA256, err = add(secretsName, asJSON(from.Secrets)); err != nil {
		return Manifest{}, err
	}
	if _, err := add(manifestName, asJSON(manifest)); err != nil {
		return Manifest{}, err
	}
	return manifest, archive.Close()
}

// snapshot opens the transaction, and fills in the manifest's time, schema and tables. It holds the migration lock only until it has
// locked the tables, which then keeps migrations out. Holding it longer would block any replica that starts.
func snapshot(ctx context.Context, conn *pgx.Conn, db *postgres.DB, manifest *Manifest) (tx pgx.Tx, err error) {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock_shared($1)`, postgres.MigrationLock); err != nil {
		return nil, fmt.Errorf("wait for a migration: %w", err)
	}
	if manifest.Schema, err = db.Schema(ctx); err != nil {
		return nil, err
	}
	if tx, err = conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}); err != nil {
		return nil, err
	}
	if err := tx.QueryRow(ctx, `SELECT now()`).Scan(&manifest.TakenAt); err != nil {
		return nil, err
	}
	manifest.TakenAt = manifest.TakenAt.UTC()
	if manifest.Tables, err = listTables(ctx, tx); err != nil {
		return nil, fmt.Errorf("list the tables: %w", err)
	}
	for _, table := range manifest.Tables {
		if _, err := tx.Exec(ctx, "LOCK TABLE "+quote(table.Name)+" IN ACCESS SHARE MODE"); err != nil {
			return nil, fmt.Errorf("open the table %s: %w", table.Name, err)
		}
	}
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_unlock_shared($1)`, postgres.MigrationLock); err != nil {
		return nil, err
	}
	return tx, readAll(ctx, tx)
}

// readSequences gives values that are at least those of the snapshot, since sequences stand outside it.
func readSequences(ctx context.Context, tx pgx.Tx) ([]Sequence, error) {
	names, err := listSequences(ctx, tx)
	if err != nil {
		return nil, err
	}
	sequences := make([]Sequence, len(names))
	for i, name := range names {
		sequences[i].Name = name
		if err := tx.QueryRow(ctx, "SELECT last_value, is_called FROM "+quote(name)).Scan(&sequences[i].LastValue, &sequences[i].IsCalled); err != nil {
			return nil, err
		}
	}
	return sequences, nil
}

func asJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
}
