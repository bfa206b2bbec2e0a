package op

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Code is the stable, machine-readable kind of a failure.
type Code string

// The codes. Each surface maps them once.
const (
	InvalidArgument Code = "invalid_argument"
	Unauthenticated Code = "unauthenticated"
	Forbidden       Code = "forbidden"
	NotFound        Code = "not_found"
	Conflict        Code = "conflict"
	TooLarge        Code = "too_large"
	RateLimited     Code = "rate_limited"
	// StorageFull means that the team has stored all that it may.
	StorageFull Code = "storage_full"
	// Unavailable means that the same call may succeed later.
	Unavailable Code = "unavailable"
	Internal    Code = "internal"
)

// HTTPStatus is the status that answers a failure of this kind.
func (c Code) HTTPStatus() int {
	switch c {
	case InvalidArgument:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden, StorageFull:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case Conflict:
		return http.StatusConflict
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Error is a failure that is safe to show to the caller.
type Error struct {
	Code Code
	// Message says what was wrong and what to send instead.
	Message string
	// Field is the argument at fault, if there is one.
	Field string
	// Questions are what the caller must answer before its file can be read.
	Questions  []Question
	RetryAfter time.Duration
	// Cause is for the log, never for the caller.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// RetrySeconds is RetryAfter rounded up, as the Retry-After header wants it.
func (e *Error) RetrySeconds() int {
	return int((e.RetryAfter + time.Second - 1) / time.Second)
}

// Errorf returns an error with a code.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses an argument. The message is the field's name followed by the
// problem: Invalid("limit", "must be at least 1").
func Invalid(field, format string, args ...any) error {
	return &Error{Code: InvalidArgument, Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
}

// AsError returns the coded error in err's chain. Any other error becomes
// Internal, with a message that gives nothing away.
func AsError(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	return &Error{Code: Internal, Message: "the server failed; its log has the cause under this request's id", Cause: err}
}

// Is reports whether err is a failure with the code.
func Is(err error, code Code) bool {
	return err != nil && AsError(err).Code == code
}
