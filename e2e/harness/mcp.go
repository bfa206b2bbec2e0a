package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// ClientName is the name that every session declares.
const ClientName = "ballast-e2e"

// Session is a connection of the official MCP SDK. The caller must Close it.
type Session = sdk.ClientSession

// MCPURL is the endpoint of the client's team.
func (c Client) MCPURL() string { return c.URL + "/t/" + c.Team + "/mcp" }

// Connect opens a session over Streamable HTTP.
func (c Client) Connect(ctx context.Context) (*Session, error) {
	return connect(ctx, &sdk.StreamableClientTransport{Endpoint: c.MCPURL(), HTTPClient: c.HTTP()})
}

// Bridge opens a session on the standard streams of `ballast mcp`.
func (b Binary) Bridge(ctx context.Context, c Client) (*Session, error) {
	command := b.Command([]string{"BALLAST_URL=" + c.URL, "BALLAST_TOKEN=" + c.Token}, "mcp")
	command.Stderr = os.Stderr
	return connect(ctx, &sdk.CommandTransport{Command: command})
}

func connect(ctx context.Context, transport sdk.Transport) (*Session, error) {
	return sdk.NewClient(&sdk.Implementation{Name: ClientName, Version: "1"}, nil).Connect(ctx, transport, nil)
}

// ToolError is a result with isError.
type ToolError struct {
	Tool    string `json:"-"`
	Message string `json:"error"`
	Code    string `json:"code"`
	Field   string `json:"field"`
}

func (e *ToolError) Error() string { return fmt.Sprintf("%s: %s: %s", e.Tool, e.Code, e.Message) }

// Call runs a tool and decodes its result. A result with isError is returned as a *ToolError.
func Call[Out any](ctx context.Context, session *Session, tool string, in any) (out Out, err error) {
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: in})
	if err != nil {
		return out, fmt.Errorf("%s: %w", tool, err)
	}
	return Decode[Out](tool, result)
}

// Decode reads a result's text, since the SDK rounds the numbers in structured content to float64.
func Decode[Out any](tool string, result *sdk.CallToolResult) (out Out, err error) {
	if len(result.Content) != 1 {
		return out, fmt.Errorf("%s: the result has %d parts, not one", tool, len(result.Content))
	}
	text, ok := result.Content[0].(*sdk.TextContent)
	if !ok {
		return out, fmt.Errorf("%s: the result is %T, not text", tool, result.Content[0])
	}
	if result.IsError {
		failure := &ToolError{Tool: tool, Message: text.Text}
		_ = json.Unmarshal([]byte(text.Text), failure) // any other text stays whole in Message
		return out, failure
	}
	err = json.Unmarshal([]byte(text.Text), &out)
	return out, err
}
