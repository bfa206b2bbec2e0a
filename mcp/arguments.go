package mcp

import (
	"context"
	"slices"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

type argumentsKey struct{}

// detachArguments moves a tool call's arguments from the message to the context. The transport would
// decode them several times over, which for 4 MB costs more than the operation takes to refuse them.
func detachArguments(ctx context.Context, message []byte) (context.Context, []byte) {
	if gjson.GetBytes(message, "method").Str != string(protocol.MethodToolsCall) {
		return ctx, message
	}
	found := gjson.GetBytes(message, "params.arguments")
	if !found.IsObject() {
		return ctx, message
	}
	start, end := found.Index, found.Index+len(found.Raw)
	return context.WithValue(ctx, argumentsKey{}, message[start:end]), slices.Concat(message[:start], []byte("{}"), message[end:])
}

// argumentsOf returns a tool call's arguments as the client sent them.
func argumentsOf(ctx context.Context, call protocol.CallToolRequest) []byte {
	if detached, ok := ctx.Value(argumentsKey{}).([]byte); ok {
		return detached
	}
	return call.Params.RawArguments
}
