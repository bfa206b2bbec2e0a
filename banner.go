package main

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/demo"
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
func (a *app) banner(ctx context.Context, withDemo bool) (string, error) {
	text := fmt.Sprintf("Ballast is running at %s\n", a.publicURL)

	link, err := a.teams.FirstOwnerLink(ctx)
	if err != nil {
		return "", fmt.Errorf("make the first owner's link: %w", err)
	}
	if link != "" {
		text += fmt.Sprintf("\nSign-up is by invitation. This link makes the first team, once:\n  %s\n", link)
	}

	if withDemo {
		password := a.demoPassword(ctx)
		agent, err := demo.Ensure(ctx, a.runner, a.teams, password)
		if err != nil {
			return "", fmt.Errorf("add the demo team: %w", err)
		}
		// The token may be an earlier start's, and its MCPURL that start's address.
		text += fmt.Sprintf(demoBanner, demo.Team, a.publicURL, demo.Email, password, a.publicURL+mcp.Path(demo.Team), agent.Token)
	}
	return text, nil
}
