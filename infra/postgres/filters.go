package postgres

import (
	"encoding/json"

	"gorm.io/gorm"
)

// amongIDs keeps the rows whose column is one of the ids, unless the list is nil. It takes one parameter however long the list is.
func amongIDs(column string, ids []string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if ids == nil {
			return query
		}
		list, _ := json.Marshal(ids) // strings always encode
		return query.Where(column+" IN (SELECT jsonb_array_elements_text(?::jsonb))", string(list))
	}
}

// equalIfSet keeps the rows whose column has the value, unless that is blank.
func equalIfSet(column, value string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if value == "" {
			return query
		}
		return query.Where(column+" = ?", value)
	}
}

// limitOrAll turns a limit of 0 into GORM's word for none.
func limitOrAll(limit int) int {
	if limit == 0 {
		return -1
	}
	return limit
}

func idOrNull(id string) *string {
	if id == "" {
		return nil
	}
	return &id
}

func idOrBlank(id *string) string {
	if id == nil {
		return ""
	}
	return *id
}
