package mcp

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// askForToken names no error to a client that sent no token, as RFC 6750 asks.
func (e endpoint) askForToken(c echo.Context, sent string) {
	problem := "invalid_token"
	if sent == "" {
		problem = ""
	}
	e.challenge(c, problem, team.DefaultScopes())
}

// challenge tells a client where to begin OAuth, and which scopes to ask for.
func (e endpoint) challenge(c echo.Context, problem string, scopes []op.Scope) {
	metadata := e.public.String() + oauth.ResourceMetadataPath + Path(url.PathEscape(c.Param("team")))
	// A client refuses metadata whose resource is not the very address that it called (RFC 9728, section 3.3).
	if strings.HasSuffix(c.Path(), "/") {
		metadata += "/"
	}
	header := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", metadata, oauth.JoinScopes(scopes))
	if problem != "" {
		header += fmt.Sprintf(", error=%q", problem)
	}
	c.Response().Header().Set(echo.HeaderWWWAuthenticate, header)
}

// beyondGrant returns the tool that a message calls, if the only obstacle is that the OAuth grant lacks the tool's scope. Otherwise
// it returns nil, and any refusal is left to the tool's result, since authorising again would not help.
func (e endpoint) beyondGrant(actor op.Actor, message []byte) *op.Definition {
	if !actor.Granted {
		return nil
	}
	var call struct {
		Method protocol.MCPMethod
		Params struct{ Name string }
	}
	if json.Unmarshal(message, &call) != nil || call.Method != protocol.MethodToolsCall {
		return nil
	}
	for _, tool := range e.runner.Definitions() {
		if !tool.Tool || tool.Name != call.Params.Name || actor.Has(tool.Scope) {
			continue
		}
		actor.Scopes = []op.Scope{tool.Scope}
		if tool.Permits(actor) == nil {
			return tool
		}
	}
	return nil
}
