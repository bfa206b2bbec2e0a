package console

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/chat"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// mcpRevision has no handshake, so each call stands alone on any replica.
	mcpRevision = "2026-07-28"
	// mcpClientName is what the events of the Pause page give as their client.
	mcpClientName = "Ballast console"
)

// MCP is the server's own MCP endpoint.
type MCP struct {
	Handler http.Handler
	// Path is a team's address in the handler.
	Path func(slug string) string
	// Version is the one that the console declares as a client.
	Version string
}

type toolRequest struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Method  string `json:"method"`
	Params  struct {
		Name      string `json:"name"`
		Arguments any    `json:"arguments"`
		Meta      struct {
			Revision string `json:"io.modelcontextprotocol/protocolVersion"`
			Client   struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"io.modelcontextprotocol/clientInfo"`
			Capabilities struct{} `json:"io.modelcontextprotocol/clientCapabilities"`
		} `json:"_meta"`
	} `json:"params"`
}

// toolCaller is an MCP client whose bearer is the visitor's session. It serves one message.
type toolCaller struct {
	visit *visit
	calls int
}

// CallTool implements [chat.Tools].
func (c *toolCaller) CallTool(ctx context.Context, name string, in, out any) (chat.Exchange, error) {
	v, exchange := c.visit, chat.Exchange{Tool: name}
	c.calls++
	message := toolRequest{JSONRPC: "2.0", ID: c.calls, Method: "tools/call"}
	message.Params.Name, message.Params.Arguments = name, in
	meta := &message.Params.Meta
	meta.Revision, meta.Client.Name, meta.Client.Version = mcpRevision, mcpClientName, v.MCP.Version
	body, err := json.Marshal(message)
	if err != nil {
		return exchange, fmt.Errorf("encode a call of %s: %w", name, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, v.PublicURL+v.MCP.Path(v.team.Team), bytes.NewReader(body))
	if err != nil {
		return exchange, fmt.Errorf("address a call of %s: %w", name, err)
	}
	request.RemoteAddr = v.request().RemoteAddr
	request.Header = http.Header{
		"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"},
		"Mcp-Protocol-Version": {mcpRevision}, "Mcp-Method": {message.Method}, "Mcp-Name": {name},
		"Authorization": {"Bearer [hidden]"},
	}
	// The copy is taken before the request has its token, which is therefore never stored or shown.
	exchange.Sent = envelope("POST "+request.URL.Path, request.Header, body)
	request.Header.Set("Authorization", "Bearer "+v.cookie(sessionCookie))

	response, started := &keptResponse{header: http.Header{}, status: http.StatusOK}, time.Now()
	v.MCP.Handler.ServeHTTP(response, request)
	exchange.Took = time.Since(started)
	exchange.Received = envelope(fmt.Sprintf("%d %s", response.status, http.StatusText(response.status)), response.header, response.Bytes())
	return exchange, readToolResult(response.status, response.Bytes(), out)
}

func envelope(firstLine string, header http.Header, body []byte) chat.Envelope {
	var lines strings.Builder
	_ = header.Write(&lines) // a Builder never fails
	return chat.Envelope{Head: firstLine + "\n" + strings.TrimSpace(strings.ReplaceAll(lines.String(), "\r\n", "\n")), Body: body}
}

func readToolResult(status int, body []byte, out any) error {
	if status != http.StatusOK {
		return toolFailure(body)
	}
	var response struct {
		Result struct {
			IsError    bool                    `json:"isError"`
			Content    []struct{ Text string } `json:"content"`
			Structured json.RawMessage         `json:"structuredContent"`
		} `json:"result"`
	}
	if json.Unmarshal(body, &response) != nil || len(response.Result.Content) == 0 {
		return errUnreadableExchange
	}
	if response.Result.IsError {
		return toolFailure([]byte(response.Result.Content[0].Text))
	}
	if json.Unmarshal(response.Result.Structured, out) != nil {
		return errUnreadableExchange
	}
	return nil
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

// keptResponse holds what a handler writes.
type keptResponse struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *keptResponse) Header() http.Header    { return r.header }
func (r *keptResponse) WriteHeader(status int) { r.status = status }
func (r *keptResponse) Flush()                 {}
