package claude

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

var errMalformed = &op.Error{Code: op.Unavailable, Message: "the model's answer could not be read", Cause: llm.ErrMalformed}

// stopFailure returns nil only for a finished answer, since no other is guaranteed to match the schema.
func stopFailure(reason anthropic.StopReason) error {
	switch reason {
	case anthropic.StopReasonEndTurn:
		return nil
	case anthropic.StopReasonRefusal:
		return &op.Error{Code: op.Unavailable, Message: "the model declined to answer", Cause: llm.ErrRefused}
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return &op.Error{Code: op.Unavailable, Message: "the model's answer was cut short", Cause: llm.ErrTruncated}
	default:
		return errMalformed
	}
}

// failure turns a failed call's error into an [op.Error]. The provider's own message is about the operator's account, so
// it is kept for the log. A failure that only the operator can fix has the code Internal.
func failure(err error) error {
	coded := func(code op.Code, message string) *op.Error {
		return &op.Error{Code: code, Message: message, Cause: err}
	}
	refusal, answered := errors.AsType[*anthropic.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return coded(op.Unavailable, "the model did not answer in time")
	case !answered:
		return coded(op.Unavailable, "the model's endpoint gave no usable reply")
	}
	switch status := refusal.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return coded(op.Internal, "the model's provider refused this server's key: its operator must check ANTHROPIC_API_KEY")
	case status == http.StatusPaymentRequired:
		return coded(op.Internal, "the model's provider has a billing problem with this server's account")
	case status == http.StatusNotFound:
		return coded(op.Internal, "the model was not found: the server's operator must check --llm-model and --llm-url")
	case status == http.StatusRequestEntityTooLarge:
		return coded(op.TooLarge, "the question is too large for the model")
	case status == http.StatusTooManyRequests:
		limited := coded(op.RateLimited, "the model's provider is limiting this server's calls")
		limited.RetryAfter = retryAfter(refusal.Response)
		return limited
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return coded(op.Unavailable, "the model's provider is overloaded or failing")
	default:
		return coded(op.Internal, "the model's provider refused the request; the server's log has its reason")
	}
}

// retryAfter is 0 if the provider named no wait, as at a spending limit.
func retryAfter(response *http.Response) time.Duration {
	seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	if err != nil {
		return 0
	}
	return time.Duration(seconds) * time.Second
}
