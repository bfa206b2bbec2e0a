package op

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Paging is embedded in the input of a listing.
type Paging struct {
	Limit  int    `json:"limit,omitempty" default:"50" minimum:"1" maximum:"500" doc:"The most items to return."`
	Cursor string `json:"cursor,omitempty" maxLength:"2000" doc:"The next_cursor of the page before."`
}

// Page is embedded in the output of a listing.
type Page struct {
	NextCursor string `json:"next_cursor,omitempty" doc:"Send this as cursor for the next page. Absent on the last."`
}

// CutPage takes up to limit+1 items, and returns the page with a cursor that
// holds the last item's key if there are more.
func CutPage[Item, Key any](items []Item, limit int, keyOf func(Item) Key) ([]Item, Page) {
	if len(items) <= limit {
		return items, Page{}
	}
	return items[:limit], Page{NextCursor: CursorAt(keyOf(items[limit-1]))}
}

// CursorAt is the cursor of the page that follows an item with the key.
func CursorAt[Key any](key Key) string {
	document, err := json.Marshal(key)
	if err != nil {
		panic("op: a page's key must encode as JSON: " + err.Error())
	}
	return base64.RawURLEncoding.EncodeToString(document)
}

// ReadCursor returns the key that [CutPage] put in a cursor, or nil on the first page.
func ReadCursor[Key any](cursor string) (*Key, error) {
	if cursor == "" {
		return nil, nil
	}
	var key Key
	document, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(document, &key) != nil || strings.Contains(string(document), `\u0000`) {
		return nil, Invalid("cursor", "must be the next_cursor of an earlier page, unchanged")
	}
	return &key, nil
}
