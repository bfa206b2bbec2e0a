package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"
)

// rowsPerStatement makes round trips negligible, and keeps a statement to a few megabytes.
const rowsPerStatement = 4096

// column is one column of a bulk insert.
type column[Row any] struct {
	name, sqlType string
	array         func([]Row) any
}

func columnOf[Row, Value any](name, sqlType string, value func(*Row) Value) column[Row] {
	return column[Row]{name, sqlType, func(rows []Row) any {
		values := make([]Value, len(rows))
		for i := range rows {
			values[i] = value(&rows[i])
		}
		return values
	}}
}

// amountColumn sends decimals as text, which Postgres reads more quickly than the driver would convert them.
func amountColumn[Row any](name string, amount func(*Row) *decimal.Decimal) column[Row] {
	return columnOf(name, "text[]::numeric", func(row *Row) *string {
		if value := amount(row); value != nil {
			return new(value.String())
		}
		return nil
	})
}

// insertAll stores a book's rows in order, sending an array for each column. Postgres refuses COPY
// into a table with row-level security, and this saves copying them through a temporary one.
func insertAll[Row any](ctx context.Context, table, bookID string, columns []column[Row], rows []Row, onConflict string) error {
	names, arrays := make([]string, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		names[i], arrays[i] = c.name, fmt.Sprintf("unnest($%d::%s[])", i+2, c.sqlType)
	}
	statement := fmt.Sprintf("INSERT INTO %s (book_id, %s) SELECT $1::text, %s %s", table, strings.Join(names, ", "), strings.Join(arrays, ", "), onConflict)
	for some := range slices.Chunk(rows, rowsPerStatement) {
		args := []any{bookID}
		for _, c := range columns {
			args = append(args, c.array(some))
		}
		// GORM would spread each array into as many parameters.
		if _, err := tx(ctx).Statement.ConnPool.ExecContext(ctx, statement, args...); err != nil {
			return fmt.Errorf("fill %s: %w", table, err)
		}
	}
	return nil
}

// fewValues are worth naming in a query.
const fewValues = 1000

// amongFew narrows a query to some values if they are few. If not, the caller sifts
// the rows: a join could be quadratic in a table that has not been analysed since it grew.
func amongFew(query *gorm.DB, name string, values []string) *gorm.DB {
	if len(values) > fewValues {
		return query
	}
	return query.Where(name+" IN ?", values)
}
