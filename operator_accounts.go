package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// accounts is as much of the team service as an operator's command needs.
func (in installation) accounts(publicURL string) (*team.Service, error) {
	retired, err := formerSecrets(retiredSecrets)
	if err != nil {
		return nil, err
	}
	config, err := teamConfig(publicURL, in.secret, retired)
	return team.NewService(config, team.Ports{Transactor: in.db, Clock: time.Now, Accounts: postgres.Accounts{}}), err
}

type resetLinkCommand struct {
	Email             string `arg:"" help:"The account's address."`
	ClearSecondFactor bool   `help:"Using the link also removes the account's authenticator and recovery codes."`
	PublicURL         string `env:"BALLAST_PUBLIC_URL" default:"http://127.0.0.1:8080" help:"The server's address, with which the link begins."`
	installationFlags
	cli.Output
}

func (c *resetLinkCommand) Run(ctx context.Context, stdout io.Writer) error {
	publicURL, err := cleanPublicURL(c.PublicURL)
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
		text := fmt.Sprintf("Authenticators: %d moved to the current secret, %d under it already, %d unreadable.\n", counts.Moved, counts.Current, counts.Unreadable)
		if counts.Unreadable == 0 {
			return c.Print(stdout, counts, text)
		}
		if err := c.Print(stdout, counts, text+"Give the secret that they are under as "+retiredSecrets+". Without it, their people need a recovery code.\n"); err != nil {
			return err
		}
		return cli.ErrFinding
	})
}
