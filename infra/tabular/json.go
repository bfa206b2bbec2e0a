package tabular

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// notFinite matches what Python writes for a number that JSON cannot hold.
var notFinite = regexp.MustCompile(`([:,\[]\s*)(?:NaN|-?Infinity)(\s*[,\]}])`)

// loadJSON makes a table of each list, and one of the plain members of each object outside a list.
func (l *loader) loadJSON(text string) error {
	if json.Valid([]byte(text)) {
		return l.loadValue("", gjson.Parse(text), 0)
	}
	finite := notFinite.ReplaceAllString(text, "${1}null$2")
	lines := "[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",") + "]"
	for _, mended := range []string{finite, lines} {
		if json.Valid([]byte(mended)) {
			return l.loadValue("", gjson.Parse(mended), 0)
		}
	}
	return damaged(json.Unmarshal([]byte(text), new(struct{})))
}

func (l *loader) loadValue(path string, value gjson.Result, depth int) error {
	if depth == maxDepth {
		return Refuse("nests its values more than %d deep", maxDepth)
	}
	table, err := l.newRecords(JSON, path)
	if err != nil {
		return err
	}
	if value.IsArray() {
		return table.addItems(value)
	}
	if heading := keyHeading(value); heading != "" {
		return table.addKeyed(value, heading, cmp.Or(path[strings.LastIndex(path, ".")+1:], "value"))
	}
	if heading := keyedColumns(value); heading != "" {
		return table.addColumns(value, heading)
	}
	var fields []field
	value.ForEach(func(key, member gjson.Result) bool {
		if member.Type == gjson.JSON {
			err = l.loadValue(strings.TrimPrefix(path+"."+key.Str, "."), member, depth+1)
		} else {
			fields = append(fields, field{key.Str, jsonText(member)})
		}
		return err == nil && len(fields) <= MaxColumns
	})
	if err != nil {
		return err
	}
	return table.addRecord(1, fields)
}

// addItems adds an array's objects under their names, and its other items as rows with no headings.
func (r *records) addItems(array gjson.Result) (err error) {
	var fields []field
	var cells []string
	line := 0
	array.ForEach(func(_, item gjson.Result) bool {
		line++
		fields, cells = fields[:0], cells[:0]
		item.ForEach(func(key, member gjson.Result) bool {
			fields, cells = append(fields, field{key.Str, jsonText(member)}), append(cells, jsonText(member))
			return len(cells) <= MaxColumns
		})
		if item.IsObject() {
			err = r.addRecord(line, fields)
		} else {
			err = r.add(r.table, line, cells)
		}
		return err == nil
	})
	return err
}

// jsonText is a value as a cell. An array or object stays JSON.
func jsonText(value gjson.Result) string {
	if value.Type == gjson.Number {
		return typedNumber(value.Raw)
	}
	return value.String()
}
