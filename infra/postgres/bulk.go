package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// rowsPerStatement makes round trips negligible, and keeps a statement to a few megabytes.
const rowsPerStatement = 4096

// InsertAll stores a book's rows in order, sending an array for each column. Postgres refuses COPY
// into a table with row-level security, and this saves copying them through a temporary one.
func InsertAll[Row any](ctx context.Context, table, bookID string, columns Columns[Row], rows []Row, onConflict string) error {
	statement := columns.insertion(table, onConflict)
	for some := range slices.Chunk(rows, rowsPerStatement) {
		// GORM would spread each array into as many parameters.
		if _, err := Tx(ctx).Statement.ConnPool.ExecContext(ctx, statement, columns.arrays(bookID, some)...); err != nil {
			return fmt.Errorf("fill %s: %w", table, err)
		}
	}
	return nil
}

// InsertSoon is [InsertLater] for up to 1,024 rows, and [InsertAll] for more.
func InsertSoon[Row any](ctx context.Context, table, bookID string, columns Columns[Row], rows []Row, onConflict string) error {
	const fewEnoughToHold = 1024
	if len(rows) > fewEnoughToHold {
		return InsertAll(ctx, table, bookID, columns, rows, onConflict)
	}
	InsertLater(ctx, table, bookID, columns, rows, onConflict)
	return nil
}

// InsertLater is [InsertAll] with the transaction's next round trip.
func InsertLater[Row any](ctx context.Context, table, bookID string, columns Columns[Row], rows []Row, onConflict string) {
	for some := range slices.Chunk(rows, rowsPerStatement) {
		Later(ctx, columns.insertion(table, onConflict), columns.arrays(bookID, some)...)
	}
}

func (cs Columns[Row]) insertion(table, onConflict string) string {
	arrays := make([]string, len(cs))
	for i, c := range cs {
		arrays[i] = fmt.Sprintf("unnest($%d::%s[])", i+2, c.sqlType)
	}
	return fmt.Sprintf("INSERT INTO %s (book_id, %s) SELECT $1::text, %s %s", table, cs.Names(), strings.Join(arrays, ", "), onConflict)
}

func (cs Columns[Row]) arrays(bookID string, rows []Row) []any {
	args := []any{bookID}
	for _, c := range cs {
		args = append(args, c.array(rows))
	}
	return args
}

// FewValues is the most values that are worth listing in a query.
const FewValues = 1000
