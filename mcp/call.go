package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/ballast-desk/ballast/domain/op"
)

// failure is the JSON of a result with isError.
type failure struct {
	Error             string  `json:"error"`
	Code              op.Code `json:"code"`
	Field             string  `json:"field,omitempty"`
	RetryAfterSeconds int     `json:"retry_after_seconds,omitempty"`
	RequestID         string  `json:"request_id"`
}

func failureOf(ctx context.Context, err error) failure {
	coded := op.AsError(err)
	return failure{
		Error: coded.Message, Code: coded.Code, Field: coded.Field,
		RetryAfterSeconds: coded.RetrySeconds(), RequestID: op.RequestFrom(ctx).ID,
	}
}

func (config Config) callTool(ctx context.Context, call protocol.CallToolRequest) (*protocol.CallToolResult, error) {
	// Since 2026-07-28 there is no handshake, and each request names its client.
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		config.noteClient(ctx, info.ClientInfo.Name)
		request := op.RequestFrom(ctx)
		request.Client = op.ClientName(info.ClientInfo.Name)
		ctx = op.WithRequest(ctx, request)
	}

	var out any
	args, err := op.ParseArgs(argumentsOf(ctx, call))
	if err == nil {
		out, err = config.Runner.Invoke(withProgress(ctx, call), actorFrom(ctx), call.Params.Name, args)
	}
	result := &protocol.CallToolResult{IsError: err != nil}
	if result.IsError {
		out = failureOf(ctx, err)
	}
	document, err := encode(out)
	if err != nil {
		return nil, fmt.Errorf("encode the result of %s: %w", call.Params.Name, err)
	}
	result.Content = []protocol.Content{protocol.NewTextContent(string(document))}
	// Clients validate structured content against the output schema even on a failure, so a failure has none.
	if !result.IsError {
		result.RawStructuredContent = document
	}
	return result, nil
}

// encode leaves <, > and & as they are, since a model reads the text.
func encode(value any) ([]byte, error) {
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(document.Bytes()), err
}
