package postgres

import (
	"encoding/json"

	"gorm.io/gorm"
)

// AmongIDs keeps the rows whose column is one of the ids, unless the list is nil. It takes one parameter however long the list is.
func AmongIDs(column string, ids []string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if ids == nil {
			return query
		}
		list, _ := json.Marshal(ids) // strings always encode
		return query.Where(column+" IN (SELECT jsonb_array_elements_text(?::jsonb))", string(list))
	}
}

// EqualIfSet keeps the rows whose column has the value, unless that is blank.
func EqualIfSet(column, value string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if value == "" {
			return query
		}
		return query.Where(column+" = ?", value)
	}
}

// LimitOrAll turns a limit of 0 into -1, which GORM reads as no limit.
func LimitOrAll(limit int) int {
	if limit == 0 {
		return -1
	}
	return limit
}

// IDOrBlank reads NULL as a blank id.
func IDOrBlank(id *string) string {
	if id == nil {
		return ""
	}
	return *id
}

// WithWords keeps the rows where every word appears in one of the columns, ignoring case.
func WithWords(query *gorm.DB, columns string, words []string) *gorm.DB {
	for _, word := range words {
		query = query.Where(`strpos(lower(concat_ws(' ', `+columns+`) COLLATE "default"), lower(?)) > 0`, word)
	}
	return query
}
