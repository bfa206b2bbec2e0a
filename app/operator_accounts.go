package app

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// accounts returns a partial team service, with only what an operator's command needs.
func (in installation) accounts(publicURL string) (*team.Service, error) {
	retired, err := formerSecrets(retiredSecrets)
	if err != nil {
		return nil, err
	}
	config, err := teamConfig(publicURL, in.secret, retired)
	return team.NewService(config, team.Ports{Transactor: in.db, Clock: time.Now, Accounts: teamstore.Accounts{}}), err
}

type resetLinkCommand struct {
	Email             string `arg:"" help:"The account's address."`
	ClearSecondFactor bool   `help:"Using the link also removes the account's authenticator and recovery codes."`
	PublicURL         string `env:"BALLAST_PUBLIC_URL" placeholder:"URL" help:"The address with which the link begins. Defaults to that of --addr."`
	Addr              string `env:"BALLAST_ADDR" default:"127.0.0.1:8080" help:"The address that the server listens on."`
	installationFlags
	cli.Output
}

func (c *resetLinkCommand) Run(ctx context.Context, stdout io.Writer) error {
	publicURL, err := c.publicURL()
	if err != nil {
		return err
	}
	return c.withInstallation(ctx, func(ctx context.Context, in installation) error {
		accounts, err := in.accounts(publicURL)
		if err != nil {
			return err
		}
		link, err := accounts.IssueResetLink(ctx, c.Email, c.ClearSecondFactor)
		if err != nil {
			return err
		}
		effect := "It leaves any second factor in force."
		if link.ClearsSecondFactor {
			effect = "It also removes the second factor, so be sure who gets it."
		}
		return c.Print(stdout, link, fmt.Sprintf("%s\nThe link works once, until %s. %s\n", link.URL, link.ExpiresAt.Format("15:04 MST"), effect))
	})
}

// publicURL is the one that serve has with the same settings.
func (c *resetLinkCommand) publicURL() (string, error) {
	if c.PublicURL != "" {
		return cleanPublicURL(c.PublicURL)
	}
	listening, err := net.ResolveTCPAddr("tcp", c.Addr)
	if err != nil || listening.Port == 0 {
		return "", fmt.Errorf("--addr must be the host and port that the server listens on, or give --public-url; got %q", c.Addr)
	}
	return listeningURL(listening), nil
}

type rekeyCommand struct {
	installationFlags
	cli.Output
}

func (c *rekeyCommand) Run(ctx context.Context, stdout io.Writer) error {
	return c.withInstallation(ctx, func(ctx context.Context, in installation) error {
		accounts, err := in.accounts("")
		if err != nil {
			return err
		}
		counts, err := accounts.Rekey(ctx)
		if err != nil {
			return err
		}
		result := rekeyed{Rekeyed: counts}
		if result.Channels, err = in.rekeyChannels(ctx); err != nil {
			return err
		}
		const line = "%s: %d moved to the current secret, %d under it already, %d unreadable.\n"
		text := fmt.Sprintf(line, "Authenticators", counts.Moved, counts.Current, counts.Unreadable) +
			fmt.Sprintf(line, "Alert channels", result.Channels.Moved, result.Channels.Current, result.Channels.Unreadable)
		if counts.Unreadable+result.Channels.Unreadable == 0 {
			return c.Print(stdout, result, text)
		}
		text += "Give the secret that they are under as " + retiredSecrets + ". Without it, their people need a recovery code, and the channels must be added again.\n"
		if err := c.Print(stdout, result, text); err != nil {
			return err
		}
		return cli.ErrFinding
	})
}

// rekeyed has the authenticators' counts at its top level.
type rekeyed struct {
	vault.Rekeyed
	Channels vault.Rekeyed `json:"channels"`
}

func (in installation) rekeyChannels(ctx context.Context) (vault.Rekeyed, error) {
	retired, err := formerSecrets(retiredSecrets)
	if err != nil {
		return vault.Rekeyed{}, err
	}
	channels, err := storedChannels(in.db, in.secret, retired)
	if err != nil {
		return vault.Rekeyed{}, err
	}
	return channels.Rekey(ctx)
}
