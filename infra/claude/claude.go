// Package claude puts questions to Anthropic's Messages API, for structured answers.
package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/ballast-desk/ballast/domain/llm"
)

// DefaultURL is Anthropic's own endpoint.
const DefaultURL = "https://api.anthropic.com"

// Config names an endpoint and one of its models.
type Config struct {
	URL, Key, Model string
}

// Client is an [llm.Model] that is safe for concurrent use.
type Client struct {
	messages anthropic.MessageService
	model    string
}

// New contacts nothing, and takes nothing from the environment but a proxy.
func New(config Config) *Client {
	// A redirect would carry the key to a host that nobody configured.
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	sdk := anthropic.NewClient(
		option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(),
		option.WithBaseURL(config.URL), option.WithAPIKey(config.Key), option.WithHTTPClient(direct),
	)
	return &Client{messages: sdk.Messages, model: config.Model}
}

// Ask implements [llm.Model].
func (c *Client) Ask(ctx context.Context, question llm.Question) (llm.Answer, error) {
	params, err := c.params(question)
	if err != nil {
		return llm.Answer{}, err
	}
	limited, cancel := context.WithTimeout(ctx, question.Timeout)
	defer cancel()
	message, err := c.messages.New(limited, params, option.WithMaxRetries(question.Retries), option.WithRequestTimeout(question.Timeout))
	switch {
	case err == nil:
		return read(message)
	case ctx.Err() != nil:
		return llm.Answer{}, ctx.Err()
	default:
		return llm.Answer{}, failure(err)
	}
}

func (c *Client) params(question llm.Question) (anthropic.MessageNewParams, error) {
	data, err := json.Marshal(question.Data)
	if err != nil {
		return anthropic.MessageNewParams{}, fmt.Errorf("encode the question's data: %w", err)
	}
	// Raw keywords keep the order of an object's properties, in which the model writes them.
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(question.Schema, &keywords); err != nil {
		return anthropic.MessageNewParams{}, fmt.Errorf("read the question's schema: %w", err)
	}
	schema := make(map[string]any, len(keywords))
	for keyword, value := range keywords {
		schema[keyword] = value
	}
	return anthropic.MessageNewParams{
		Model: c.model, MaxTokens: int64(question.MaxTokens),
		System:   []anthropic.TextBlockParam{{Text: question.Instructions}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(string(data)))},
		OutputConfig: anthropic.OutputConfigParam{
			Effort: anthropic.OutputConfigEffort(question.Effort), Format: anthropic.JSONOutputFormatParam{Schema: schema},
		},
	}, nil
}

func read(message *anthropic.Message) (llm.Answer, error) {
	if message == nil {
		return llm.Answer{}, errMalformed
	}
	usage := message.Usage
	answer := llm.Answer{Model: message.Model, Usage: llm.Usage{
		InputTokens: usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens, OutputTokens: usage.OutputTokens,
	}}
	if err := stopFailure(message.StopReason); err != nil {
		return answer, err
	}
	var text strings.Builder
	for _, block := range message.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	if !json.Valid([]byte(text.String())) {
		return answer, errMalformed
	}
	answer.JSON = json.RawMessage(text.String())
	return answer, nil
}
