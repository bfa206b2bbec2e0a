package console

import (
	"encoding/json"
	"fmt"
)

// clientSetup is what to give one MCP client so that it reaches the team.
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

func (v *visit) mcpURL() string { return v.PublicURL + teamURL(v.team.Team) + "/mcp" }

func (v *visit) clientSetups(token string) []clientSetup {
	return []clientSetup{{
		client: "Claude Code", title: "Terminal",
		how: "Run this in your project's folder, then check it with /mcp.",
		// The header goes last, since that flag takes every word after it.
		text: fmt.Sprintf(`claude mcp add --transport http ballast %s --header "Authorization: Bearer %s"`, v.mcpURL(), token),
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
		text: mcpConfig(mcpServer{URL: v.mcpURL(), Headers: map[string]string{"Authorization": "Bearer " + token}}),
	}}
}

func mcpConfig(server mcpServer) string {
	config, _ := json.MarshalIndent(map[string]map[string]mcpServer{"mcpServers": {"ballast": server}}, "", "  ") // strings always encode
	return string(config)
}
