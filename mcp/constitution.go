package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	briefingName  = "constitution"
	briefingURI   = "ballast://constitution"
	briefingType  = "text/markdown"
	briefingAbout = "The team's lessons, bans, verified blueprints and core rules. Read it before writing strategy code."
)

// offerBriefing offers the text of get_context as a prompt and as a resource, to those who may call the tool.
func (config Config) offerBriefing(mcpServer *server.MCPServer, hooks *server.Hooks) {
	hidden := func(ctx context.Context) bool { return constitution.GetContext.Permits(actorFrom(ctx)) != nil }
	hooks.AddAfterListPrompts(func(ctx context.Context, _ any, _ *protocol.ListPromptsRequest, result *protocol.ListPromptsResult) {
		result.Prompts = slices.DeleteFunc(slices.Clone(result.Prompts), func(p protocol.Prompt) bool { return p.Name == briefingName && hidden(ctx) })
	})
	hooks.AddAfterListResources(func(ctx context.Context, _ any, _ *protocol.ListResourcesRequest, result *protocol.ListResourcesResult) {
		result.Resources = slices.DeleteFunc(slices.Clone(result.Resources), func(r protocol.Resource) bool { return r.URI == briefingURI && hidden(ctx) })
	})

	mcpServer.AddPrompt(protocol.NewPrompt(briefingName,
		protocol.WithPromptDescription(briefingAbout),
		protocol.WithArgument("max_lessons", protocol.ArgumentDescription("The most lessons to include; 30 by default.")),
	), config.briefingPrompt)
	mcpServer.AddResource(protocol.NewResource(briefingURI, briefingName,
		protocol.WithResourceDescription(briefingAbout), protocol.WithMIMEType(briefingType),
	), config.briefingResource)
}

func (config Config) briefingPrompt(ctx context.Context, request protocol.GetPromptRequest) (*protocol.GetPromptResult, error) {
	args := op.Args{}
	for name, text := range request.Params.Arguments {
		args.SetText(name, text)
	}
	in, err := op.Bind[constitution.ContextInput](args)
	if err != nil {
		return nil, err
	}
	text, err := config.briefing(ctx, in)
	if err != nil {
		return nil, err
	}
	message := protocol.NewPromptMessage(protocol.RoleUser, protocol.NewTextContent(text))
	return protocol.NewGetPromptResult(briefingAbout, []protocol.PromptMessage{message}), nil
}

func (config Config) briefingResource(ctx context.Context, _ protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
	text, err := config.briefing(ctx, constitution.ContextInput{})
	if err != nil {
		return nil, err
	}
	return []protocol.ResourceContents{protocol.TextResourceContents{URI: briefingURI, MIMEType: briefingType, Text: text}}, nil
}

// briefing leaves a failure's cause out, since the library sends an error's whole text to the client.
func (config Config) briefing(ctx context.Context, in constitution.ContextInput) (string, error) {
	briefing, err := constitution.GetContext.Call(ctx, config.Runner, actorFrom(ctx), in)
	if err == nil {
		return briefing.Context, nil
	}
	refusal := failureOf(ctx, err)
	if refusal.Code == op.Internal {
		return "", fmt.Errorf("%s, %s", refusal.Error, refusal.RequestID)
	}
	return "", errors.New(refusal.Error)
}
