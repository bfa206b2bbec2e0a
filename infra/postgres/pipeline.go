package postgres

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// These serve the statements that nearly every call makes. They take SQL with $1, go round GORM, and share round trips.

// scanner is a row, from either pgx or database/sql.
type scanner interface{ Scan(fields ...any) error }

// later sends a statement with the transaction's next round trip. If it fails, so does the transaction.
// What its arguments point to must not change until then.
func later(ctx context.Context, statement string, args ...any) *pgx.QueuedQuery {
	for i, arg := range args {
		// pgx would first try, and fail, to send a decimal as binary.
		switch amount := arg.(type) {
		case decimal.Decimal:
			args[i] = amount.String()
		case *decimal.Decimal:
			if amount != nil {
				args[i] = amount.String()
			}
		}
	}
	return current(ctx).held.Queue(statement, args...)
}

// findLater is [later] for a query of at most one row. It sets found once the query is sent, if there is a row.
func findLater[T any](ctx context.Context, found **T, scan func(scanner) (T, error), query string, args ...any) {
	later(ctx, query, args...).Query(func(rows pgx.Rows) error {
		if !rows.Next() {
			return rows.Err()
		}
		value, err := scan(rows)
		*found = &value
		return err
	})
}

// sendNow waits for the answers to all that was left for later.
func sendNow(ctx context.Context) error {
	open := current(ctx)
	return open.send(!open.access.Piecemeal)
}

// find is nil if there is no row.
func find[T any](ctx context.Context, scan func(scanner) (T, error), query string, args ...any) (found *T, err error) {
	findLater(ctx, &found, scan, query, args...)
	if err := sendNow(ctx); err != nil {
		return nil, err
	}
	return found, nil
}

// numbered turns each ? into $1, $2 and so on.
func numbered(statement string) string {
	parts := strings.Split(statement, "?")
	for i := 1; i < len(parts); i++ {
		parts[i] = "$" + strconv.Itoa(i) + parts[i]
	}
	return strings.Join(parts, "")
}
