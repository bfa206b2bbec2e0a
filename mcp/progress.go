package mcp

import (
	"context"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/ballast-desk/ballast/domain/op"
)

// withProgress sends an operation's progress on the call's own response, if the client gave a token for it.
func withProgress(ctx context.Context, call protocol.CallToolRequest) context.Context {
	if call.Params.Meta == nil || call.Params.Meta.ProgressToken == nil {
		return ctx
	}
	var mu sync.Mutex
	last := -1
	return op.WithProgress(ctx, func(progress op.Progress) {
		mu.Lock()
		defer mu.Unlock()
		// The protocol demands that progress rise with each notification.
		if progress.Done <= last {
			return
		}
		last = progress.Done
		// A client that misses a notification still gets the result.
		_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, string(protocol.MethodNotificationProgress), map[string]any{
			"progressToken": call.Params.Meta.ProgressToken, "progress": progress.Done, "total": progress.Total, "message": progress.Message,
		})
	})
}
