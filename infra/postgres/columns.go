package postgres

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// Column ties a column of a table to the part of a Row that it stores.
type Column[Row any] struct {
	name, sqlType string
	// target is what Scan fills. It is nil for a column that is only written.
	target func(*Row) any
	// value is one row's argument, and array that of many rows.
	value func(*Row) any
	array func([]Row) any
}

// Computed is a column that is only written, with a value that the driver can send as it is.
func Computed[Row, Value any](name, sqlType string, value func(*Row) Value) Column[Row] {
	return Column[Row]{
		name: name, sqlType: sqlType,
		value: func(row *Row) any { return value(row) },
		array: func(rows []Row) any {
			values := make([]Value, len(rows))
			for i := range rows {
				values[i] = value(&rows[i])
			}
			return values
		},
	}
}

// stored is a column that is read into a field, and written as encode makes it.
func stored[Row, Field, Value any](name, sqlType string, field func(*Row) *Field, encode func(Field) Value) Column[Row] {
	column := Computed(name, sqlType, func(row *Row) Value { return encode(*field(row)) })
	column.target = func(row *Row) any { return field(row) }
	return column
}

// Plain is a column whose field the driver can read and send as it is.
func Plain[Row, Field any](name, sqlType string, field func(*Row) *Field) Column[Row] {
	return stored(name, sqlType, field, func(value Field) Field { return value })
}

// Text is a column for a field of any string type.
func Text[Row any, Field ~string](name string, field func(*Row) *Field) Column[Row] {
	return stored(name, "text", field, func(text Field) string { return string(text) })
}

// Decimals are sent as text, which Postgres reads more quickly than the driver would convert them.
const numericAsText = "text[]::numeric"

// Amount is a numeric column.
func Amount[Row any](name string, field func(*Row) *decimal.Decimal) Column[Row] {
	column := stored(name, numericAsText, field, decimal.Decimal.String)
	column.target = func(row *Row) any { return amountTarget{field(row)} }
	return column
}

// OptionalAmount is a numeric column that may be null.
func OptionalAmount[Row any](name string, field func(*Row) **decimal.Decimal) Column[Row] {
	column := stored(name, numericAsText, field, func(amount *decimal.Decimal) *string {
		if amount == nil {
			return nil
		}
		return new(amount.String())
	})
	column.target = func(row *Row) any { return optionalAmountTarget{field(row)} }
	return column
}

// TextList is a jsonb column that holds an array of strings.
func TextList[Row any](name string, field func(*Row) *[]string) Column[Row] {
	return stored(name, "text[]::jsonb", func(row *Row) *textList { return (*textList)(field(row)) }, textList.json)
}

type textList []string

func (l textList) json() string {
	if len(l) == 0 {
		return "[]"
	}
	document, _ := json.Marshal(l) // strings always encode
	return string(document)
}

func (l *textList) Scan(value any) error {
	switch document := value.(type) {
	case []byte:
		return l.ScanBytes(document)
	case string:
		return l.ScanBytes([]byte(document))
	default:
		return fmt.Errorf("got %T, not JSON", value)
	}
}

// ScanBytes spares pgx a copy.
func (l *textList) ScanBytes(document []byte) error {
	if string(document) == "[]" {
		*l = textList{} // most lists are empty, and a book's load reads them all
		return nil
	}
	return json.Unmarshal(document, l)
}

// Columns say once how a Row is stored. Selecting, scanning, inserting and [InsertAll] all follow from them.
type Columns[Row any] []Column[Row]

// Names lists the columns for a statement.
func (cs Columns[Row]) Names() string {
	return strings.Join(Convert(cs, func(c Column[Row]) string { return c.name }), ", ")
}

// Values are a row's arguments, in the order of Names.
func (cs Columns[Row]) Values(row *Row) []any {
	return Convert(cs, func(c Column[Row]) any { return c.value(row) })
}

// Scan reads a row that was selected with Names.
func (cs Columns[Row]) Scan(rows *sql.Rows) (row Row, err error) {
	// A constant capacity keeps the list on the stack.
	targets := make([]any, 0, 40)
	for _, c := range cs {
		targets = append(targets, c.target(&row))
	}
	err = rows.Scan(targets...)
	return row, err
}

// NamesForPgx is Names for a query that pgx reads without database/sql. It asks for decimals
// as text, since pgx would take them in binary and then turn each into text for its Scan method.
func (cs Columns[Row]) NamesForPgx() string {
	return strings.Join(Convert(cs, func(c Column[Row]) string {
		if c.sqlType == numericAsText {
			return c.name + "::text"
		}
		return c.name
	}), ", ")
}

// Targets are what a Scan of the columns must fill.
func (cs Columns[Row]) Targets(row *Row) []any {
	return Convert(cs, func(c Column[Row]) any { return c.target(row) })
}

// Without drops the named columns, for a query that has no use for them. It panics on an unknown name.
func (cs Columns[Row]) Without(names ...string) Columns[Row] {
	kept := slices.DeleteFunc(slices.Clone(cs), func(c Column[Row]) bool { return slices.Contains(names, c.name) })
	if len(kept) != len(cs)-len(names) {
		panic(fmt.Sprintf("postgres: %q are not all among the columns %s", names, cs.Names()))
	}
	return kept
}
