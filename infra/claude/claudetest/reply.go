package claudetest

import (
	"cmp"
	"net/http"
	"strconv"
)

// The tokens that every answer reports.
const (
	InputTokens  = 310
	OutputTokens = 42
)

// StatusOverloaded is Anthropic's own status.
const StatusOverloaded = 529

const requestID = "req_test"

// Reply answers one request.
type Reply func(http.ResponseWriter, *http.Request)

// Answer is a finished answer.
func Answer(text string) Reply { return Stop("end_turn", text) }

// Stop is an answer with a stop reason, such as refusal or max_tokens. Its text comes after a block of thinking.
func Stop(reason, text string) Reply {
	type usage struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	}
	type message struct {
		ID         string  `json:"id"`
		Type       string  `json:"type"`
		Role       string  `json:"role"`
		Model      string  `json:"model"`
		Content    []Block `json:"content"`
		StopReason string  `json:"stop_reason"`
		Usage      usage   `json:"usage"`
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, message{
			ID: "msg_test", Type: "message", Role: "assistant", Model: Model, StopReason: reason, Usage: usage{InputTokens, OutputTokens},
			Content: []Block{{Type: "thinking", Thinking: "Let me see.", Signature: "c2ln"}, {Type: "text", Text: text}},
		})
	}
}

var errorTypes = map[int]string{
	http.StatusUnauthorized: "authentication_error", http.StatusPaymentRequired: "billing_error", http.StatusForbidden: "permission_error",
	http.StatusNotFound: "not_found_error", http.StatusRequestEntityTooLarge: "request_too_large", http.StatusTooManyRequests: "rate_limit_error",
	http.StatusInternalServerError: "api_error", http.StatusGatewayTimeout: "timeout_error", StatusOverloaded: "overloaded_error",
}

// FailureDetail is the message of each error that [Fail] gives.
const FailureDetail = "a detail of the operator's account"

// Fail is the documented error of a status.
func Fail(status int) Reply { return failWith(status, FailureDetail) }

func failWith(status int, message string) Reply {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	type failure struct {
		Type      string `json:"type"`
		Error     detail `json:"error"`
		RequestID string `json:"request_id"`
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, status, failure{"error", detail{cmp.Or(errorTypes[status], "invalid_request_error"), message}, requestID})
	}
}

// RateLimit asks the client to wait so many seconds.
func RateLimit(seconds int) Reply {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		Fail(http.StatusTooManyRequests)(w, r)
	}
}

// Hang says nothing until the client gives up.
func Hang() Reply { return func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() } }

// Drop closes the connection.
func Drop() Reply { return func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) } }
