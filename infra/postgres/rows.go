package postgres

import (
	"context"
	"database/sql"
	"strings"

	"gorm.io/gorm"
)

// Convert maps rows to the domain's values.
func Convert[Row, Value any](rows []Row, value func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// NewestFirst pages backwards through a column that sorts by age, such as an id or a version.
func NewestFirst[Key any](column string, before *Key, limit int) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if before != nil {
			query = query.Where(column+" < ?", *before)
		}
		return query.Order(column + " DESC").Limit(limit)
	}
}

// ScanID reads a row of one text column.
func ScanID(rows *sql.Rows) (id string, err error) {
	err = rows.Scan(&id)
	return id, err
}

// EachRow streams a query's rows.
func EachRow[T any](query *gorm.DB, scan func(*sql.Rows) (T, error), visit func(T)) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return err
		}
		visit(value)
	}
	return rows.Err()
}

// AllRows reads all of a query's rows.
func AllRows[T any](query *gorm.DB, scan func(*sql.Rows) (T, error)) (values []T, err error) {
	err = EachRow(query, scan, func(value T) { values = append(values, value) })
	return values, err
}

// FirstRow reads a query's first row. It returns nil if there is none.
func FirstRow[T any](query *gorm.DB, scan func(*sql.Rows) (T, error)) (*T, error) {
	values, err := AllRows(query.Limit(1), scan)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	return &values[0], nil
}

// OfBook starts a query of one book's rows in a table.
func OfBook(ctx context.Context, table, columns, bookID string) *gorm.DB {
	return Tx(ctx).Table(table).Select(columns).Where("book_id = ?", bookID)
}

// Marks returns a ? placeholder for each column in a comma-separated list.
func Marks(columns string) string { return "?" + strings.Repeat(", ?", strings.Count(columns, ",")) }

// SetExcluded is the assignment with which an upsert overwrites the columns.
func SetExcluded(columns string) string {
	return "(" + columns + ") = (excluded." + strings.ReplaceAll(columns, ",", ", excluded.") + ")"
}
