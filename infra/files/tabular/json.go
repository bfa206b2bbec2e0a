package tabular

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// loadJSON makes a table of each list, and one of the plain members of each object outside a list.
func (l *loader) loadJSON(text string) error {
	standard, err := standardJSON(text)
	if err != nil {
		return err
	}
	if !gjson.Valid(standard) {
		return damaged(cmp.Or(json.Unmarshal([]byte(standard), new(struct{})), errors.New("it is not JSON")))
	}
	return l.loadValue("", gjson.Parse(standard))
}

// notFinite are what Python writes for numbers that JSON cannot hold.
var notFinite = []string{"NaN", "Infinity", "-Infinity"}

// standardJSON replaces NaN and Infinity with null, and wraps JSON Lines in an array. It
// refuses deep nesting before a parser can recurse into it.
func standardJSON(text string) (string, error) {
	var mended strings.Builder
	depth, values, copied, quoted := 0, 0, 0, false
	replace := func(at, length int, with string) {
		mended.WriteString(text[copied:at])
		mended.WriteString(with)
		copied = at + length
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '[', c == '{':
			if depth++; depth > maxDepth {
				return "", tooDeep()
			} else if depth == 1 {
				if values++; values > 1 {
					replace(i, 0, ",")
				}
			}
		case c == ']', c == '}':
			depth--
		case c == 'N', c == 'I', c == '-':
			if at := slices.IndexFunc(notFinite, func(word string) bool { return strings.HasPrefix(text[i:], word) }); at >= 0 {
				replace(i, len(notFinite[at]), "null")
				i = copied - 1
			}
		}
	}
	if values > 1 {
		return "[" + mended.String() + text[copied:] + "]", nil
	}
	return mended.String() + text[copied:], nil
}

func (l *loader) loadValue(path string, value gjson.Result) error {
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
			err = l.loadValue(strings.TrimPrefix(path+"."+key.Str, "."), member)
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
		switch {
		case len(cells) > MaxColumns:
			err = tooWide()
		case item.IsObject():
			err = r.addRecord(line, fields)
		default:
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
