package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/infra/backup"
)

type restoreCommand struct {
	Backup   string `arg:"" help:"The file that ballast backup saved, or - for standard input."`
	Replaces string `placeholder:"FILE" help:"A later backup, of the state that this one replaces. The restore then keeps its halts in force, and lists exactly the revocations that it undoes."`
	installationFlags
	cli.Output
}

// Help is called by the parser.
func (*restoreCommand) Help() string {
	return "The database must be empty, so restore before the server first starts. Secrets that the environment lacks go into the data folder."
}

type restored struct {
	backupSummary
	revival
	SecretFiles      []string `json:"secret_files"`
	LeftOut          []string `json:"left_out"`
	PendingDeletions []string `json:"pending_deletions"`
}

func (r restored) String() string {
	text := fmt.Sprintf("Restored %s\n", r.backupSummary)
	for _, path := range r.SecretFiles {
		text += fmt.Sprintf("Wrote %s, which every replica needs\n", path)
	}
	for _, table := range r.LeftOut {
		text += fmt.Sprintf("Left out the table %s, which is not Ballast's: its rows are still in the backup\n", table)
	}
	for _, slug := range r.PendingDeletions {
		text += fmt.Sprintf("The team %s is to be deleted, even if that was cancelled since: its owners have at least 7 days to cancel\n", slug)
	}
	return text + r.describe(r.TakenAt)
}

func (c *restoreCommand) Run(ctx context.Context, stdout io.Writer) error {
	restore := func(file io.ReaderAt, size int64) (restored, error) { return c.restore(ctx, file, size) }
	read := readFile[restored]
	if c.Backup == standardStream {
		read = readStandardInput[restored]
	}
	result, err := read(c.Backup, restore)
	if err != nil {
		return err
	}
	return c.Print(stdout, result, result.String())
}

// restore opens no database until the file and the secrets are known to be good.
func (c *restoreCommand) restore(ctx context.Context, file io.ReaderAt, size int64) (restored, error) {
	saved, err := backup.Read(file, size)
	if err != nil {
		return restored{}, err
	}
	missing, err := c.missingSecrets(saved.Secrets)
	if err != nil {
		return restored{}, err
	}
	result := restored{backupSummary: summarise(c.Backup, saved.Manifest), SecretFiles: slices.AppendSeq([]string{}, maps.Keys(missing))}
	slices.Sort(result.SecretFiles)
	if result.revival, err = c.revival(saved); err != nil {
		return restored{}, err
	}
	if result.PendingDeletions, err = saved.PendingDeletions(); err != nil {
		return restored{}, err
	}
	keepSecrets := func() error {
		for path, value := range missing {
			if err := storeSecret(path, value); err != nil {
				return fmt.Errorf("store a secret: %w", err)
			}
		}
		return nil
	}
	err = c.withDatabase(ctx, func(ctx context.Context, in installation) error {
		leftOut, err := saved.Restore(ctx, backup.Target{DB: in.db, KeepSecrets: keepSecrets})
		if err != nil {
			return err
		}
		result.LeftOut = append([]string{}, leftOut...)
		return in.raiseAgain(ctx, result.LostHalts)
	})
	return result, err
}

// missingSecrets returns the backup's secrets that a server here would lack, by the files that they belong in.
func (c *restoreCommand) missingSecrets(saved backup.Secrets) (map[string]secret, error) {
	if err := adoptSecretFiles(c.dataDir); err != nil {
		return nil, err
	}
	held, err := formerSecrets(formerKinds...)
	if err != nil {
		return nil, err
	}
	byName := map[string]secret{}
	switch current, err := existingSecret(c.dataDir); {
	case errors.Is(err, errNoSecret):
		byName[secretFile] = secret(saved.Current)
	case err != nil:
		return nil, err
	case current != secret(saved.Current) && !slices.Contains(held, secret(saved.Current)):
		return nil, errors.New("the secret here is not the backup's, so its tokens and checkpoints would fail: restore with a new --data-dir, and without BALLAST_SECRET or with the backup's")
	default:
		held = append(held, current)
	}
	for _, kind := range formerKinds {
		for _, value := range saved.Former[kind] {
			if former := secret(value); !slices.Contains(held, former) {
				byName[former.fileName(kind)] = former
			}
		}
	}

	missing := map[string]secret{}
	for name, value := range byName {
		if string(value) != strings.TrimSpace(string(value)) {
			return nil, errors.New("a secret starts or ends with white space, which its file would lose: give those in the backup's secrets.json as variables")
		}
		dir, err := c.dataDir()
		if err != nil {
			return nil, err
		}
		missing[filepath.Join(dir, name)] = value
	}
	return missing, nil
}

// readStandardInput is readFile for standard input. It reads from a temporary copy,
// which it unlinks at once so that it cannot be left behind.
func readStandardInput[T any](_ string, read func(io.ReaderAt, int64) (T, error)) (result T, err error) {
	copied, err := os.CreateTemp("", "ballast-")
	if err != nil {
		return result, err
	}
	defer copied.Close()
	if err := os.Remove(copied.Name()); err != nil {
		return result, err
	}
	size, err := io.Copy(copied, os.Stdin)
	if err != nil {
		return result, fmt.Errorf("copy standard input: %w", err)
	}
	return read(copied, size)
}
