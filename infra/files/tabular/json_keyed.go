package tabular

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// indexHeading is the heading for the keys of a list that is written as an object, unless they are dates.
const indexHeading = "index"

// keyHeading recognises an object that is really a list, such as one keyed by dates or ids, and
// returns a heading for its keys. It returns "" for any other value.
func keyHeading(value gjson.Result) string {
	heading, keys := "", 0
	if !value.IsObject() {
		return heading
	}
	value.ForEach(func(key, member gjson.Result) bool {
		// A shorter number is an id, though it could be read as a spreadsheet's day.
		_, dated := parseDate(key.Str)
		switch {
		case member.IsArray():
			heading = ""
		case dated && (!allDigits(key.Str) || len(key.Str) >= len("20260302")), IsDate(key.Str + "-01"):
			heading = "date"
		case allDigits(key.Str):
			heading = indexHeading
		default:
			heading = ""
		}
		// Stop after maxTables keys. An object with more could not be read as a table for each member, so it is taken for a list.
		keys++
		return heading != "" && keys <= maxTables
	})
	return heading
}

// addKeyed adds a row for each member of a list that is written as an object. name is the heading for plain values.
func (r *records) addKeyed(list gjson.Result, heading, name string) (err error) {
	var fields []field
	line := 0
	list.ForEach(func(key, item gjson.Result) bool {
		line++
		fields = append(fields[:0], field{heading, key.Str})
		if item.IsObject() {
			item.ForEach(func(key, member gjson.Result) bool {
				fields = append(fields, field{key.Str, jsonText(member)})
				return len(fields) <= MaxColumns
			})
		} else {
			fields = append(fields, field{name, jsonText(item)})
		}
		err = r.addRecord(line, fields)
		return err == nil
	})
	return err
}

// keyedColumns is the heading of the keys if each of an object's members is a list of plain values, as pandas writes a table.
func keyedColumns(value gjson.Result) string {
	heading := ""
	value.ForEach(func(_, column gjson.Result) bool {
		own := keyHeading(column)
		if heading != "" && own != heading {
			own = ""
		}
		if heading = own; heading != "" {
			column.ForEach(func(_, first gjson.Result) bool {
				if first.IsObject() {
					heading = ""
				}
				return false
			})
		}
		return heading != ""
	})
	return heading
}

// addColumns joins keyed columns into rows, in the order that their keys first come.
func (r *records) addColumns(columns gjson.Result, heading string) (err error) {
	var rows [][]field
	places := map[string]int{}
	// Spend from a copy of the allowances while gathering, since the rows are counted again when they are added.
	gathered := r.allowances
	columns.ForEach(func(name, column gjson.Result) bool {
		column.ForEach(func(key, member gjson.Result) bool {
			place, known := places[key.Str]
			if !known {
				place, places[key.Str] = len(rows), len(rows)
				rows, err = append(rows, []field{{heading, key.Str}}), gathered.rows.spend(1)
			}
			rows[place] = append(rows[place], field{name.Str, jsonText(member)})
			err = cmp.Or(err, r.ctx.Err(), gathered.cells.spend(1))
			return err == nil
		})
		return err == nil
	})
	if err != nil {
		return err
	}
	for i, fields := range rows {
		if err := r.addRecord(i+1, fields); err != nil {
			return err
		}
	}
	return nil
}
