package clientdoc

// knownDocuments stand in for documents that their host keeps from some servers: claude.ai answers
// 403 to some datacentres (anthropics/claude-ai-mcp#650). Each allows only the redirects that its client
// publishes, so a code still reaches only claude.ai or the person's own computer.
var knownDocuments = map[string]string{
	"https://claude.ai/oauth/mcp-oauth-client-metadata": `{
		"client_id": "https://claude.ai/oauth/mcp-oauth-client-metadata",
		"client_name": "Claude",
		"redirect_uris": ["https://claude.ai/api/mcp/auth_callback"],
		"token_endpoint_auth_method": "none"
	}`,
	"https://claude.ai/oauth/claude-code-client-metadata": `{
		"client_id": "https://claude.ai/oauth/claude-code-client-metadata",
		"client_name": "Claude Code",
		"redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"],
		"token_endpoint_auth_method": "none"
	}`,
}
