package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/op"
)

// translate marks the failures that a retry can cure.
func translate(err error) error {
	if _, coded := errors.AsType[*op.Error](err); coded || err == nil {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return &op.Error{Code: op.Unavailable, Message: "the call was cancelled before it finished"}
	}
	if !isTransient(err) {
		return err
	}
	return &op.Error{
		Code:       op.Unavailable,
		Message:    "the database did not answer: retry, with the same trade_id or Idempotency-Key if this was a write",
		RetryAfter: time.Second,
		Cause:      err,
	}
}

func isTransient(err error) bool {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection exception, transaction rollback, insufficient resources, operator intervention.
		for _, class := range []string{"08", "40", "53", "57"} {
			if strings.HasPrefix(failure.Code, class) {
				return true
			}
		}
		return false
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return refused || network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded)
}

// orNotFound replaces GORM's error for no row with one that the caller can read.
func orNotFound(err error, format string, args ...any) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return op.Errorf(op.NotFound, format, args...)
	}
	return err
}

// orConflict replaces a unique violation with an error that the caller can read.
func orConflict(err error, format string, args ...any) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "23505" {
		return op.Errorf(op.Conflict, format, args...)
	}
	return err
}
