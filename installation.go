package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/localdb"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// secretFile is the secret's name in the data folder.
const secretFile = "secret"

var errNoSecret = errors.New("no secret")

// installationFlags lead an operator's command to the database and the secret that serve
// would use with the same settings, whether or not serve is running.
type installationFlags struct {
	DataDir string `env:"BALLAST_DATA_DIR" placeholder:"DIR" help:"The server's data folder. DATABASE_URL and BALLAST_SECRET come first, as for serve."`
	Offline bool   `env:"BALLAST_OFFLINE" help:"Never download Postgres."`
}

// installation is a server's open database and its secret.
type installation struct {
	db *postgres.DB
	// secret is blank under withDatabase.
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
	if os.Getenv("DATABASE_URL") == "" {
		if dir, err := f.dataDir(); err != nil {
			return err
		} else if !localdb.Exists(dir) {
			return fmt.Errorf("%s holds no database: give the server's --data-dir or DATABASE_URL", dir)
		}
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
		if in.secret, err = f.existingSecret(); err != nil {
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

// existingSecret is loadSecret that never makes one: a new secret would open nothing.
func (f installationFlags) existingSecret() (secret, error) {
	return loadSecret(func() (string, error) {
		dir, err := f.dataDir()
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(filepath.Join(dir, secretFile)); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s holds %w: give the server's --data-dir or BALLAST_SECRET", dir, errNoSecret)
		}
		return dir, nil
	})
}

// checkSecretIsTheServers catches a command that was run with other settings than the server,
// which publishes a key of its secret at each start.
func (in installation) checkSecretIsTheServers(ctx context.Context) error {
	published, err := in.publishedKeys(ctx)
	if err != nil || len(published) == 0 || slices.ContainsFunc(published, in.secret.derives) {
		return err
	}
	return errors.New("no server has used this secret with this database: give the server's --data-dir or BALLAST_SECRET")
}

func (in installation) publishedKeys(ctx context.Context) (keys []audit.PublicKey, err error) {
	err = in.db.Transact(ctx, op.Access{ReadOnly: true}, func(ctx context.Context) error {
		keys, err = postgres.Chain{}.PublicKeys(ctx)
		return err
	})
	return keys, err
}

// derives reports whether a key that signs checkpoints comes from the secret.
func (s secret) derives(key audit.PublicKey) bool {
	_, found := audit.NewKeyring(1, s.key(checkpointKeys)).Key(key.ID)
	return found
}
