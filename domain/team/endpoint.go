package team

// MCPPath is where a team's MCP endpoint is, under the server's address.
func MCPPath(slug string) string { return "/t/" + slug + "/mcp" }
