package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/op"
)

// retryAfter is about how long Postgres takes to restart.
const retryAfter = time.Second

// These SQLSTATE codes and classes mean that the same call may succeed later.
var (
	// lock_not_available, which a lock's timeout gives.
	busyStates = []string{"55P03"}
	// Connection exception, transaction rollback, insufficient resources,
	// operator intervention (a statement's timeout too), and the timeouts of a transaction.
	transientStates = []string{"08", "40", "53", "57", "25P03", "25P04"}
)

// translate marks the failures of a transaction that a retry can cure.
func translate(ctx context.Context, err error) error {
	if _, coded := errors.AsType[*op.Error](err); coded || err == nil {
		return err
	}
	// An ended context shows up as different errors, depending on what it interrupted, so check its cause first.
	switch ended := context.Cause(ctx); {
	case errors.Is(ended, errNoConnection):
		return retryable("the server is busy", ended)
	case errors.Is(ended, errTooLong):
		return retryable("the database did not answer", ended)
	case errors.Is(ended, context.Canceled), errors.Is(err, context.Canceled):
		return retryable("the call was cancelled before it finished", nil)
	case hasState(err, []string{diskFullState}):
		return retryable("the database's disk is full, which the server's operator must mend", err)
	case hasState(err, busyStates):
		return retryable("other work, such as an import, holds what this call needs", err)
	case ended != nil, IsTransient(err):
		return retryable("the database did not answer", err)
	default:
		return err
	}
}

func retryable(reason string, cause error) error {
	return &op.Error{
		Code: op.Unavailable, Message: reason + ": retry, with the same trade_id or Idempotency-Key if this was a write",
		RetryAfter: retryAfter, Cause: cause,
	}
}

// IsTransient reports whether err means that the server is down, starting or
// overloaded, and not that the statement was wrong.
func IsTransient(err error) bool {
	if _, answered := errors.AsType[*pgconn.PgError](err); answered {
		return hasState(err, transientStates)
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return refused || network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, io.ErrUnexpectedEOF)
}

func hasState(err error, prefixes []string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(failure.Code, prefix) })
}

// OrNotFound replaces GORM's error for no row with one that the caller can read.
func OrNotFound(err error, format string, args ...any) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return op.Errorf(op.NotFound, format, args...)
	}
	return err
}

// OrConflict replaces a unique violation with an error that the caller can read.
func OrConflict(err error, format string, args ...any) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "23505" {
		return op.Errorf(op.Conflict, format, args...)
	}
	return err
}
