package risk

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/chat"
)

// mcpClientName is what the events of the Pause page give as their client.
const mcpClientName = "Ballast console"

// toolCaller calls the server's own MCP endpoint with the visitor's session as the bearer. It serves one message.
type toolCaller struct {
	visit *web.Visit
	// client is nil until the first call.
	client *client.Client
	// last is the latest request and its response, and refusal is that response's error if its status was one.
	last    chat.Exchange
	refusal error
}

// CallTool implements [chat.Tools].
func (c *toolCaller) CallTool(ctx context.Context, name string, in, out any) (chat.Exchange, error) {
	result, err := c.call(ctx, mcp.CallToolParams{Name: name, Arguments: in})
	c.last.Tool = name
	switch {
	case c.refusal != nil:
		return c.last, c.refusal
	case err != nil || len(result.Content) == 0:
		return c.last, errUnreadableExchange
	case result.IsError:
		return c.last, toolFailure([]byte(mcp.GetTextFromContent(result.Content[0])))
	case json.Unmarshal(result.RawStructuredContent, out) != nil:
		return c.last, errUnreadableExchange
	}
	return c.last, nil
}

func (c *toolCaller) call(ctx context.Context, params mcp.CallToolParams) (*mcp.CallToolResult, error) {
	if c.client == nil {
		v := c.visit
		connection, err := transport.NewStreamableHTTP(v.PublicURL+v.MCP.Path(v.Team.Team), transport.WithHTTPBasicClient(&http.Client{Transport: c}))
		if err != nil {
			return nil, err
		}
		connected := client.NewClient(connection)
		hello := mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: mcpClientName, Version: v.MCP.Version}}
		if _, err := connected.Initialize(ctx, mcp.InitializeRequest{Params: hello}); err != nil {
			return nil, err
		}
		c.client = connected
	}
	return c.client.CallTool(ctx, mcp.CallToolRequest{Params: params})
}

// RoundTrip hands the client's request to the endpoint's handler, with no network between them, and records both sides.
func (c *toolCaller) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Body, request.RemoteAddr = io.NopCloser(bytes.NewReader(body)), c.visit.Request().RemoteAddr
	// The copy is taken before the request has its token, which is therefore never stored or shown.
	request.Header.Set("Authorization", "Bearer [hidden]")
	sent := envelope(request.Method+" "+request.URL.Path, request.Header, body)
	request.Header.Set("Authorization", "Bearer "+c.visit.Cookie(web.SessionCookie))

	response, started := httptest.NewRecorder(), time.Now()
	c.visit.MCP.Handler.ServeHTTP(response, request)
	status := fmt.Sprintf("%d %s", response.Code, http.StatusText(response.Code))
	c.last = chat.Exchange{Sent: sent, Received: envelope(status, response.Header(), response.Body.Bytes()), Took: time.Since(started)}
	c.refusal = nil
	if response.Code >= http.StatusBadRequest {
		c.refusal = toolFailure(response.Body.Bytes())
	}
	return response.Result(), nil
}

func envelope(firstLine string, header http.Header, body []byte) chat.Envelope {
	var lines strings.Builder
	_ = header.Write(&lines) // a Builder never fails
	return chat.Envelope{Head: firstLine + "\n" + strings.TrimSpace(strings.ReplaceAll(lines.String(), "\r\n", "\n")), Body: body}
}

var errUnreadableExchange = op.Errorf(op.Internal, "the MCP endpoint gave no result: its reply is in the exchange")

// toolFailure reads the form that both a tool's failure and the endpoint's refusal have.
func toolFailure(document []byte) error {
	var failure struct {
		Error string  `json:"error"`
		Code  op.Code `json:"code"`
	}
	if json.Unmarshal(document, &failure) != nil || failure.Code == "" {
		return errUnreadableExchange
	}
	return &op.Error{Code: failure.Code, Message: failure.Error}
}
