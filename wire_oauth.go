package main

import (
	"fmt"
	"regexp"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/infra/clientdoc"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type oauthFlags struct {
	OAuthClientHosts []string `name:"oauth-client-hosts" env:"BALLAST_OAUTH_CLIENT_HOSTS" placeholder:"HOST" help:"The only hosts from which to fetch OAuth clients' metadata documents. Defaults to any public host, or to none with --offline."`
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

func (f oauthFlags) checkClientHosts() error {
	for _, host := range f.OAuthClientHosts {
		if !hostName.MatchString(host) {
			return fmt.Errorf("--oauth-client-hosts must be host names with commas between them, such as claude.ai,chatgpt.com; got %q", host)
		}
	}
	return nil
}

// clientDocuments is nil if none may be fetched.
func (f oauthFlags) clientDocuments(offline bool) oauth.DocumentFetcher {
	if offline && len(f.OAuthClientHosts) == 0 {
		return nil
	}
	return clientdoc.New(f.OAuthClientHosts...)
}

// wireOAuth comes after the teams and the first sweeps.
func (a *app) wireOAuth() {
	a.oauth = &oauth.Service{
		Issuer: a.publicURL, RateLimit: a.rateLimit,
		Transactor: a.db, Chain: audit.Chain{Store: postgres.Chain{}}, Clock: a.clock, Limiter: a.redis,
		Teams: a.teams, Clients: postgres.OAuth{}, Grants: postgres.OAuth{}, Documents: a.clientDocuments,
	}
	a.oauth.Register(a.runner)
	a.sweeps = append(a.sweeps, jobs.Sweep{Name: "drop_oauth_clients", Every: time.Hour, Run: a.oauth.DropExpiredClients})
}
