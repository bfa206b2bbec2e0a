package agents

import (
	"encoding/json"
	"fmt"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/team"
)

// clientSetup is what to give one client so that it reaches the team.
type clientSetup struct {
	client, how, title, text string
}

type mcpServer struct {
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func mcpURL(v *web.Visit) string { return v.PublicURL + team.MCPPath(v.Team.Team) }

func clientSetups(v *web.Visit, token string) []clientSetup {
	return []clientSetup{{
		client: "Claude Code", title: "Terminal",
		how: "Run this in your project's folder, then check it with /mcp.",
		// The header goes last, since that flag takes every word after it.
		text: fmt.Sprintf(`claude mcp add --transport http ballast %s --header "Authorization: Bearer %s"`, mcpURL(v), token),
	}, {
		client: "Claude Desktop", title: "claude_desktop_config.json",
		how: "Open Settings, Developer, Edit Config, add this and restart. Give the command as the full path of your ballast binary.",
		text: mcpConfig(mcpServer{
			Command: "ballast", Args: []string{"mcp"},
			Env: map[string]string{"BALLAST_URL": v.PublicURL, "BALLAST_TOKEN": token},
		}),
	}, {
		client: "Cursor", title: "~/.cursor/mcp.json",
		how:  "Add this to the file in your home folder, which keeps the token out of your repository.",
		text: mcpConfig(mcpServer{URL: mcpURL(v), Headers: map[string]string{"Authorization": "Bearer " + token}}),
	}, {
		client: "The guard", title: "Terminal",
		how:  "It blocks a broker's order tools in Claude Code or Cursor unless Ballast allows the order. Give it a token of its own, which the agent does not have.",
		text: fmt.Sprintf("ballast guard install claude --url %s --token %s    # or cursor\nballast guard check claude", v.PublicURL, token),
	}, {
		client: "Python and freqtrade", title: "Terminal",
		how:  "Run this in a clone of Ballast. A bot then uses ballast.Client, and a freqtrade strategy lists ballast.BallastMixin before IStrategy.",
		text: fmt.Sprintf("pip install ./api/python\nexport BALLAST_URL=%s BALLAST_TOKEN=%s", v.PublicURL, token),
	}}
}

func mcpConfig(server mcpServer) string {
	config, _ := json.MarshalIndent(map[string]map[string]mcpServer{"mcpServers": {"ballast": server}}, "", "  ") // strings always encode
	return string(config)
}
