package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
)

// signingKeysSince is the migration that makes the table of signing keys.
const signingKeysSince = 4

const secretRemedy = "Give that secret as BALLAST_SECRET, or give the --data-dir that holds it. To change it, give it as " + retiredSecrets +
	" beside the new one. If it is lost or has leaked, run ballast adopt-secret with these settings: every token and session then ends"

var errOtherSecret = errors.New("this database was last used with another secret. " + secretRemedy)

// derives reports whether the signing key with this id was derived from the secret.
func (s secret) derives(keyID string) bool {
	_, found := audit.NewKeyring(1, s.key(checkpointKeys)).Key(keyID)
	return found
}

// withSecretInUse runs body only if this process holds the secret that a server last started with, as its current
// secret or a former one. The database knows that secret by the public key that each server stores as it starts.
// The check takes a lock, so if two replicas start a new database with different secrets, the second is refused.
func (in installation) withSecretInUse(ctx context.Context, body func() error) error {
	held, err := formerSecrets(formerKinds...)
	if err != nil {
		return err
	}
	if stored, err := in.db.Schema(ctx); err != nil {
		return err
	} else if stored.Version < signingKeysSince {
		return body()
	}
	return in.db.Transact(ctx, op.Access{}, func(ctx context.Context) error {
		switch last, err := (auditstore.Chain{}).LastStartedKey(ctx); {
		case err != nil:
			return err
		case last == "", slices.ContainsFunc(append(held, in.secret), func(s secret) bool { return s.derives(last) }):
			return body()
		case in.secret == "":
			return errors.New("this database was used with a secret, and neither BALLAST_SECRET nor the data folder has one. " + secretRemedy)
		default:
			return errOtherSecret
		}
	})
}

// serversSecret returns the secret to serve the database with. It generates one only when no token
// would stop working: on a new database, or when the old secret is given as a retired one.
func serversSecret(ctx context.Context, db *postgres.DB, dataDir func() (string, error)) (secret, error) {
	current, err := existingSecret(dataDir)
	if err != nil && !errors.Is(err, errNoSecret) {
		return "", err
	}
	err = installation{db: db, secret: current}.withSecretInUse(ctx, func() (err error) {
		current, err = loadSecret(dataDir)
		return err
	})
	return current, err
}

// checkSecretIsTheServers catches a command that was run with other settings than the server.
// Holding the server's secret as a former one is not enough: rekey would move authenticators to a secret that no server has.
func (in installation) checkSecretIsTheServers(ctx context.Context) error {
	published, err := in.publishedKeys(ctx)
	if err != nil {
		return err
	}
	if len(published) > 0 && !slices.ContainsFunc(published, func(key audit.PublicKey) bool { return in.secret.derives(key.ID) }) {
		return errors.New("no server has used this secret with this database: give the server's --data-dir or BALLAST_SECRET")
	}
	return in.withSecretInUse(ctx, func() error { return nil })
}

func (in installation) publishedKeys(ctx context.Context) (keys []audit.PublicKey, err error) {
	err = in.db.Transact(ctx, op.Access{ReadOnly: true}, func(ctx context.Context) error {
		keys, err = auditstore.Chain{}.PublicKeys(ctx)
		return err
	})
	return keys, err
}

type adoptSecretCommand struct {
	installationFlags
	cli.Output
}

// Help is called by the parser.
func (*adoptSecretCommand) Help() string {
	return "Stop every replica first. It migrates as serve does, and takes BALLAST_SECRET, else the data folder's secret, which it makes if there is none. " +
		"It deletes nothing: give the former secret as " + retiredSecrets + " if you find it, and all that it did works again."
}

func (c *adoptSecretCommand) Run(ctx context.Context, stdout io.Writer) error {
	return c.withUsedDatabase(ctx, func(ctx context.Context, in installation) error {
		adopted, err := loadSecret(c.dataDir)
		if err != nil {
			return err
		}
		if err := in.db.Migrate(ctx); err != nil {
			return err
		}
		key := audit.NewKeyring(1, adopted.key(checkpointKeys)).Current()
		err = in.db.Transact(ctx, op.Access{Directory: true}, func(ctx context.Context) error { return auditstore.Chain{}.AddPublicKey(ctx, key, time.Now()) })
		if err != nil {
			return err
		}
		result := struct {
			KeyID string `json:"key_id"`
		}{key.ID}
		return c.Print(stdout, result, fmt.Sprintf("A server now starts with this secret, whose first signing key is %s.\n"+
			"What any other secret made stops working: sessions, agents' tokens, invitations, authenticators and alert channels, and its checkpoints are untrusted.\n"+
			"All records are kept. Passwords, recovery codes and reset links still work.\n", key.ID))
	})
}
