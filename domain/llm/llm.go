// Package llm is what the domain asks of a language model: one answer, in a given shape.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// The causes of a failure in which the model did answer, and its tokens were billed.
var (
	ErrRefused   = errors.New("refused")
	ErrTruncated = errors.New("truncated")
	ErrMalformed = errors.New("malformed")
)

// Effort is how hard a model thinks before it answers.
type Effort string

// The efforts.
const (
	// Low skips the thinking where the task is simple.
	Low    Effort = "low"
	Medium Effort = "medium"
)

// Question is one request, with no conversation before it.
type Question struct {
	// Instructions are Ballast's own words. Whatever a user wrote belongs in Data.
	Instructions string
	// Data is sent as JSON, so no text inside it can pass for the end of it.
	Data any
	// Schema is the JSON Schema of the answer. Each object in it needs "additionalProperties": false.
	Schema json.RawMessage
	// Effort must suit MaxTokens and Timeout. Left blank, the model may think through both and never answer.
	Effort Effort
	// MaxTokens covers the model's thinking as well as its answer.
	MaxTokens int
	// Timeout covers every attempt, and the waits between them.
	Timeout time.Duration
	// Retries is how many times to ask again after a failure that may pass.
	Retries int
}

// Usage is what a question cost.
type Usage struct {
	InputTokens, OutputTokens int64
}

// Answer is a model's reply. Its JSON is well formed; the caller must still check what it says.
type Answer struct {
	JSON json.RawMessage
	// Model is the name that the provider reported.
	Model string
	Usage Usage
}

// Model answers questions.
type Model interface {
	// Ask fails with an *op.Error that is safe to show, or with the error of a context that has ended.
	// Even then, the answer has the usage of any reply that arrived.
	Ask(ctx context.Context, question Question) (Answer, error)
}
