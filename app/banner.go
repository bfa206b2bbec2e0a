package app

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/mcp"
)

const demoBanner = `
The team %q holds synthetic data. Sign in at %s/login
  email:    %s
  password: %s

An agent's MCP configuration:
{
  "mcpServers": {
    "ballast": {
      "type": "http",
      "url": %q,
      "headers": { "Authorization": "Bearer %s" }
    }
  }
}
`

// banner is what a person needs to begin. It holds secrets, so it goes to
// standard output and never to the log.
func (r *Replica) banner(ctx context.Context, withDemo bool) (string, error) {
	text := fmt.Sprintf("Ballast is running at %s\n", r.settings.PublicURL)

	link, err := r.Teams.FirstOwnerLink(ctx)
	if err != nil {
		return "", fmt.Errorf("make the first owner's link: %w", err)
	}
	if link != "" {
		text += fmt.Sprintf("\nSign-up is by invitation. This link makes the first team, once:\n  %s\n", link)
	}

	if withDemo {
		password := r.demoPassword(ctx)
		agent, err := demo.Ensure(ctx, r.Runner, r.Teams, password)
		if err != nil {
			return "", fmt.Errorf("add the demo team: %w", err)
		}
		// agent.MCPURL is not used, because the token may come from an earlier start on another address.
		text += fmt.Sprintf(demoBanner, demo.Team, r.settings.PublicURL, demo.Email, password, r.settings.PublicURL+mcp.Path(demo.Team), agent.Token)
	}
	return text, nil
}

// demoPassword is derived, so that it is the same at each start and differs between servers.
// A demo team that was made under a retired secret keeps the password derived from that secret.
func (r *Replica) demoPassword(ctx context.Context) string {
	derive := func(s secret) string { return hex.EncodeToString(s.key("demo password")[:8]) }
	for _, former := range r.outside.retired {
		if _, err := team.SignIn.Call(ctx, r.Runner, op.Actor{}, team.Credentials{Email: demo.Email, Password: derive(former)}); err == nil {
			return derive(former)
		}
	}
	return derive(r.secret())
}
