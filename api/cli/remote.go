// Package cli holds the commands that talk to a Ballast server.
package cli

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/domain/team"
)

// Remote is the flags of every client command.
type Remote struct {
	URL   string `env:"BALLAST_URL" default:"http://127.0.0.1:8080" help:"The server's address."`
	Token string `env:"BALLAST_TOKEN" help:"An agent's or a person's token. It names its team."`
	Output
}

// Target is a team on a server.
type Target struct {
	// Server is the address with no slash at the end.
	Server string
	Team   string
	Token  string
}

// Target checks the flags. The URL may also be the team's MCP address, which is the one that people have to hand.
func (r Remote) Target() (Target, error) {
	token := strings.TrimSpace(r.Token)
	if token == "" {
		return Target{}, errors.New("give a token with --token or BALLAST_TOKEN: the console's Agents page makes one")
	}
	slug, err := team.SlugOf(token)
	if err != nil {
		return Target{}, err
	}
	server := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(r.URL), "/"), team.MCPPath(slug))
	if parsed, err := url.Parse(server); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Target{}, fmt.Errorf("--url must be an address such as http://127.0.0.1:8080; got %q", r.URL)
	}
	return Target{Server: server, Team: slug, Token: token}, nil
}
