package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// standardStream, in place of a file's name, is standard input or output.
const standardStream = "-"

type backupCommand struct {
	Out string `placeholder:"PATH" help:"A new file, a folder, or - for standard output. Defaults to this folder."`
	installationFlags
	cli.Output
}

// Help is called by the parser.
func (*backupCommand) Help() string {
	return "The server may be running. The file is not encrypted, and holds every team's data and the server's secrets."
}

// backupSummary is what backup and restore print.
type backupSummary struct {
	Path    string          `json:"path"`
	TakenAt time.Time       `json:"taken_at"`
	Schema  postgres.Schema `json:"schema"`
	Tables  int             `json:"tables"`
	Rows    int64           `json:"rows"`
}

func summarise(path string, manifest backup.Manifest) backupSummary {
	return backupSummary{Path: path, TakenAt: manifest.TakenAt, Schema: manifest.Schema, Tables: len(manifest.Tables), Rows: manifest.Rows()}
}

func (s backupSummary) String() string {
	return fmt.Sprintf("%d rows of %d tables, as of %s", s.Rows, s.Tables, s.TakenAt.Format(time.RFC3339))
}

func (c *backupCommand) Run(ctx context.Context, stdout io.Writer) error {
	if info, err := os.Stdout.Stat(); c.Out == standardStream && err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return errors.New("--out - needs standard output to be a file or a pipe")
	}
	return c.withAnySchema(ctx, func(ctx context.Context, in installation) error {
		secrets, err := in.secretsToSave(ctx)
		if err != nil {
			return err
		}
		source := backup.Source{DB: in.db, Build: version(), Secrets: secrets}

		var manifest backup.Manifest
		path, report := c.path(), stdout
		if path == standardStream {
			manifest, err = backup.Write(ctx, stdout, source)
			report = os.Stderr
		} else {
			manifest, err = backup.Save(ctx, path, source)
		}
		if err != nil {
			return err
		}
		summary := summarise(path, manifest)
		return c.Print(report, summary, fmt.Sprintf("Saved %s, to %s\nIt holds the server's secrets: keep it as safe as they are.\n", summary, path))
	})
}

func (c *backupCommand) path() string {
	path := cmp.Or(c.Out, ".")
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, time.Now().UTC().Format("ballast-backup-20060102T150405Z.zip"))
	}
	return path
}

// secretsToSave returns the current and former secrets. A missing former secret is only a warning,
// because it may be lost for good and the backup is still worth having.
func (in installation) secretsToSave(ctx context.Context) (backup.Secrets, error) {
	secrets, held := backup.Secrets{Current: string(in.secret), Former: map[string][]string{}}, []secret{in.secret}
	for _, kind := range formerKinds {
		former, err := formerSecrets(kind)
		if err != nil {
			return secrets, err
		}
		for _, value := range former {
			secrets.Former[kind] = append(secrets.Former[kind], string(value))
		}
		held = append(held, former...)
	}
	published, err := in.publishedKeys(ctx)
	for _, key := range published {
		if !slices.ContainsFunc(held, func(s secret) bool { return s.derives(key.ID) }) {
			fmt.Fprintf(os.Stderr, "ballast: warning: the backup lacks the secret of the signing key %s; give this command all of the server's secrets, current and former\n", key.ID)
		}
	}
	return secrets, err
}
