package positionstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// inSet is the condition on a query's first two parameters.
const inSet = " " + postgres.InBook + " AND provenance = $2 "

// queue sends a query with the transaction's next round trip. targets gives what to scan a row into.
func queue[T any](ctx context.Context, targets func(*T) []any, query string, args ...any) position.Pending[[]*T] {
	var found []*T
	postgres.Later(ctx, query, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			row := new(T)
			if err := rows.Scan(targets(row)...); err != nil {
				return err
			}
			found = append(found, row)
		}
		return rows.Err()
	})
	answered := postgres.Await(ctx)
	return func() ([]*T, error) {
		err := answered()
		return found, err
	}
}

// values is [queue] for rows that are wanted as values.
func values[T any](ctx context.Context, targets func(*T) []any, query string, args ...any) position.Pending[[]T] {
	pending := queue(ctx, targets, query, args...)
	return func() ([]T, error) {
		rows, err := pending()
		return postgres.Convert(rows, func(row *T) T { return *row }), err
	}
}

// forEach is [forEachOf] for the array $3. The parameters $1 and $2 are the set's book and provenance.
func forEach(query string) string { return forEachOf("$3", query) }

// forEachOf runs a query for each element of a text array, which it calls wanted. The offset keeps each one
// a range of an index, whatever the planner believes of a table that has just grown. The subquery hides the
// array's length, which would otherwise have the statement planned again at each call.
func forEachOf(array, query string) string {
	return "SELECT found.* FROM unnest((SELECT " + array + "::text[])) wanted, LATERAL (" + query + " OFFSET 0) found"
}
