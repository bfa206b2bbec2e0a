package app

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// operatorCommands are for whoever runs the server, on its machine and with its settings.
type operatorCommands struct {
	Backup  backupCommand  `cmd:"" help:"Save the whole database and the server's secrets in one file."`
	Restore restoreCommand `cmd:"" help:"Load a backup into an empty database."`
	Health  healthCommand  `cmd:"" help:"Ask the server on this machine whether it is ready. Exits with 1 if it is not."`
	Migrate migrateCommand `cmd:"" help:"Bring the database's schema up to this build's, as serve does when it starts."`
	Version versionCommand `cmd:"" help:"Print the versions of this build, its schema and its formats."`

	ResetLink resetLinkCommand `cmd:"" help:"Print a link with which a person chooses a new password."`
	Rekey     rekeyCommand     `cmd:"" help:"Move authenticators and alert channels from the retired secrets to the current one."`

	AdoptSecret adoptSecretCommand `cmd:"" help:"Go on with a new secret when the database's own is lost or has leaked. Every token and session ends."`
}

type migrateCommand struct {
	installationFlags
	cli.Output
}

type migrated struct {
	From postgres.Schema `json:"from"`
	To   postgres.Schema `json:"to"`
}

func (c *migrateCommand) Run(ctx context.Context, stdout io.Writer) error {
	// An existing empty folder is no typing mistake, so a database is set up in it.
	if err := c.checkDatabaseExists(); err != nil && !c.folderIsEmpty() {
		return err
	}
	return c.withDatabase(ctx, func(ctx context.Context, in installation) (err error) {
		var result migrated
		if result.From, err = in.db.Schema(ctx); err != nil {
			return err
		}
		if err := in.db.Migrate(ctx); err != nil {
			return err
		}
		if result.To, err = in.db.Schema(ctx); err != nil {
			return err
		}
		if result.From == result.To {
			return c.Print(stdout, result, fmt.Sprintf("The schema is already at version %d.\n", result.To.Version))
		}
		return c.Print(stdout, result, fmt.Sprintf("Migrated the schema from version %d to %d.\n", result.From.Version, result.To.Version))
	})
}

type versionCommand struct{ cli.Output }

type versions struct {
	Version      string          `json:"version"`
	Go           string          `json:"go"`
	Platform     string          `json:"platform"`
	Schema       postgres.Schema `json:"schema"`
	BackupFormat int             `json:"backup_format"`
	AuditFormat  int             `json:"audit_format"`
}

func (c *versionCommand) Run(stdout io.Writer) error {
	schema, err := postgres.KnownSchema()
	if err != nil {
		return err
	}
	v := versions{
		Version: version(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Schema: schema, AuditFormat: audit.FormatVersion, BackupFormat: backup.FormatVersion,
	}
	return c.Print(stdout, v, fmt.Sprintf("ballast %s (%s, %s)\nschema %d, job queue %d, audit format %d, backup format %d\n",
		v.Version, v.Go, v.Platform, schema.Version, schema.Queue, v.AuditFormat, v.BackupFormat))
}
