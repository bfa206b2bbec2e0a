package main

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/smtp"
)

// The labels of keys that are derived from the secret. They are permanent.
const (
	tokenKeys  = "tokens"
	answerKeys = "idempotent answers"
	factorKeys = "second factors"
)

// mailWorkers mostly wait for the relay.
const mailWorkers = 2

type accountFlags struct {
	MailFrom       string   `env:"BALLAST_MAIL_FROM" placeholder:"ADDRESS" help:"The sender of reset links, which go through the relay in BALLAST_SMTP_URL."`
	TrustedProxies []string `env:"BALLAST_TRUSTED_PROXIES" placeholder:"CIDR" help:"The proxies whose X-Forwarded-For is believed. With none, only the connection's own address counts."`
}

// accountSettings' zero value sends no mail, trusts no proxy and knows no former secret.
type accountSettings struct {
	mailer  team.Mailer
	proxies []*net.IPNet
	retired []secret
}

func (f accountFlags) accountSettings() (settings accountSettings, err error) {
	if settings.retired, err = formerSecrets(retiredSecrets); err != nil {
		return settings, err
	}
	if settings.proxies, err = parseProxies(f.TrustedProxies); err != nil {
		return settings, err
	}
	switch relay := os.Getenv("BALLAST_SMTP_URL"); {
	case (relay == "") != (f.MailFrom == ""):
		return settings, errors.New("mail needs both BALLAST_SMTP_URL and --mail-from: give both or neither")
	case relay != "":
		if settings.mailer, err = smtp.New(relay, f.MailFrom); err != nil {
			return settings, fmt.Errorf("read BALLAST_SMTP_URL and --mail-from: %w", err)
		}
	}
	return settings, nil
}

func parseProxies(given []string) (networks []*net.IPNet, err error) {
	for _, text := range given {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		_, network, err := net.ParseCIDR(text)
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies must be networks such as 10.0.0.0/8, or 127.0.0.1/32 for one address; got %q", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// clientAddress follows X-Forwarded-For back from the connection for as long as each hop is a
// trusted proxy. Anyone can send the header, so not even a private address is trusted unasked.
func clientAddress(proxies []*net.IPNet) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, network := range proxies {
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

// teamConfig derives the keys of accounts and tokens.
func teamConfig(publicURL string, current secret, retired []secret) (team.Config, error) {
	factors, err := vault.New(current.key(factorKeys), keysOf(retired, factorKeys)...)
	return team.Config{PublicURL: publicURL, SigningKey: current.key(tokenKeys), RetiredKeys: keysOf(retired, tokenKeys), Vault: factors}, err
}

func (a *app) wireAccounts(ledger team.Ledger) error {
	config, err := teamConfig(a.publicURL, a.secret, a.accounts.retired)
	if err != nil {
		return err
	}
	config.OpenSignup, config.RateLimit = a.openSignup, a.rateLimit
	queue, err := jobs.NewDispatcher(a.db.Pool(), a.db, a.logger)
	if err != nil {
		return err
	}
	a.teams = team.NewService(config, team.Ports{
		Transactor: a.db, Clock: a.clock, Limiter: a.redis, Mailer: a.accounts.mailer, Queue: queue,
		Accounts: postgres.Accounts{}, Members: postgres.Members{}, Books: postgres.Books{}, Tokens: postgres.Tokens{}, Ledger: ledger,
	})
	a.teams.Register(a.runner)

	a.sweeps = append(a.sweeps,
		jobs.Sweep{Name: "purge_teams", Every: time.Hour, Run: a.purgeTeams},
		jobs.Sweep{Name: "drop_expired_resets", Every: time.Hour, Run: a.teams.DropExpiredResets},
		jobs.Sweep{Name: "rekey", Every: time.Hour, Run: a.rekey})
	if a.accounts.mailer != nil {
		send := func(ctx context.Context, _, requestID string) (time.Duration, error) {
			return 0, a.teams.SendResetMail(ctx, requestID)
		}
		a.tasks = append(a.tasks, jobs.Task{Name: team.ResetMailTask, Workers: mailWorkers, Run: send})
	}
	return nil
}

func (a *app) purgeTeams(ctx context.Context) error {
	purged, err := team.Purge(ctx, a.db, a.redis, a.clock.Now())
	for _, teamID := range purged {
		a.logger.InfoContext(ctx, "a team was deleted", "team_id", teamID)
	}
	return err
}

func (a *app) rekey(ctx context.Context) error {
	counts, err := a.teams.Rekey(ctx)
	if counts.Moved > 0 {
		a.logger.InfoContext(ctx, "authenticators were moved to the current secret", "count", counts.Moved)
	}
	if counts.Unreadable > 0 {
		a.logger.WarnContext(ctx, "authenticators are under a secret that this server lacks: run ballast rekey with it as "+retiredSecrets, "count", counts.Unreadable)
	}
	return err
}

// demoPassword is derived, so that it is the same at each start and differs between servers.
// A demo that was made under a retired secret keeps that one's.
func (a *app) demoPassword(ctx context.Context) string {
	derive := func(s secret) string { return hex.EncodeToString(s.key("demo password")[:8]) }
	for _, former := range a.accounts.retired {
		if _, err := team.SignIn.Call(ctx, a.runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: derive(former)}); err == nil {
			return derive(former)
		}
	}
	return derive(a.secret)
}
