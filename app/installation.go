package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/ballast-desk/ballast/infra/localdb"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// secretFile is the secret's name in the data folder.
const secretFile = "secret"

var errNoSecret = errors.New("no secret")

// installationFlags let an operator's command find the database and the secret that serve
// would use with the same settings, whether or not serve is running.
type installationFlags struct {
	DataDir string `env:"BALLAST_DATA_DIR" placeholder:"DIR" help:"The server's data folder. DATABASE_URL and BALLAST_SECRET come first, as for serve."`
	Offline bool   `env:"BALLAST_OFFLINE" help:"Never download Postgres."`
}

// installation is a server's open database and its secret.
type installation struct {
	db *postgres.DB
	// secret is blank if the installation came from withDatabase or withUsedDatabase.
	secret secret
}

// withInstallation runs body on a database that serve has used, and that has this build's schema. It creates nothing.
func (f installationFlags) withInstallation(ctx context.Context, body func(context.Context, installation) error) error {
	return f.withAnySchema(ctx, func(ctx context.Context, in installation) error {
		stored, err := in.db.Schema(ctx)
		if err != nil {
			return err
		}
		known, err := postgres.KnownSchema()
		if err != nil {
			return err
		}
		if stored != known {
			return errors.New("the database's schema is older than this build's: run ballast migrate first")
		}
		return body(ctx, in)
	})
}

// withAnySchema is withInstallation that accepts an older schema too.
func (f installationFlags) withAnySchema(ctx context.Context, body func(context.Context, installation) error) error {
	return f.withUsedDatabase(ctx, func(ctx context.Context, in installation) (err error) {
		if in.secret, err = existingSecret(f.dataDir); err != nil {
			return err
		}
		if err := adoptSecretFiles(f.dataDir); err != nil {
			return err
		}
		if err := in.checkSecretIsTheServers(ctx); err != nil {
			return err
		}
		return body(ctx, in)
	})
}

// withUsedDatabase is withDatabase for one that has Ballast's tables. It creates nothing.
func (f installationFlags) withUsedDatabase(ctx context.Context, body func(context.Context, installation) error) error {
	if err := f.checkDatabaseExists(); err != nil {
		return err
	}
	return f.withDatabase(ctx, func(ctx context.Context, in installation) error {
		stored, err := in.db.Schema(ctx)
		if err != nil {
			return err
		}
		if stored.Version == 0 {
			return errors.New("the database has none of Ballast's tables: give the server's --data-dir or DATABASE_URL")
		}
		if err := stored.CheckKnown("the database"); err != nil {
			return err
		}
		return body(ctx, in)
	})
}

// checkDatabaseExists keeps a mistyped folder from becoming a second, empty installation.
func (f installationFlags) checkDatabaseExists() error {
	if os.Getenv("DATABASE_URL") != "" {
		return nil
	}
	dir, err := f.dataDir()
	if err != nil || localdb.Exists(dir) {
		return err
	}
	return fmt.Errorf("%s holds no database: give the server's --data-dir or DATABASE_URL", dir)
}

// folderIsEmpty reports whether the data folder exists and holds nothing.
func (f installationFlags) folderIsEmpty() bool {
	dir, err := f.dataDir()
	if err != nil {
		return false
	}
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// withDatabase runs body on DATABASE_URL, else on the managed Postgres, which it creates if need be.
// SIGINT or SIGTERM ends body's context.
func (f installationFlags) withDatabase(ctx context.Context, body func(context.Context, installation) error) (err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	closing := func(closer func() error) { err = errors.Join(err, closer()) }

	url, leave, err := f.joinDatabase(ctx)
	if err != nil {
		return err
	}
	defer closing(leave)
	db, err := postgres.Open(ctx, url)
	if err != nil {
		return err
	}
	defer closing(db.Close)
	return body(ctx, installation{db: db})
}

func (f installationFlags) joinDatabase(ctx context.Context) (url string, leave func() error, err error) {
	if url := os.Getenv("DATABASE_URL"); url != "" {
		return url, func() error { return nil }, nil
	}
	dir, err := f.dataDir()
	if err != nil {
		return "", nil, err
	}
	warnings := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return localdb.Join(ctx, localdb.Options{Dir: dir, Offline: f.Offline, Logger: warnings})
}

func (f installationFlags) dataDir() (string, error) { return dataDirOr(f.DataDir) }

// dataDirOr is the data folder that was given, or else the user's.
func dataDirOr(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	return localdb.DefaultDir()
}

// existingSecret is like loadSecret, but never makes a secret, because a new one would not fit the stored data.
func existingSecret(dataDir func() (string, error)) (secret, error) {
	return loadSecret(func() (string, error) {
		dir, err := dataDir()
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(filepath.Join(dir, secretFile)); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s holds %w: give the server's --data-dir or BALLAST_SECRET", dir, errNoSecret)
		}
		return dir, nil
	})
}
