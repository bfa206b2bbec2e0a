package tabular

import "cmp"

// field is a named value of an XML or JSON record.
type field struct{ name, value string }

// records makes a table of records, with a column for each name that any of them has.
type records struct {
	*loader
	table   *Table
	columns map[string]int
	row     []string
}

func (l *loader) newRecords(kind Kind, name string) (*records, error) {
	table, err := l.newTable(kind, name)
	return &records{loader: l, table: table, columns: map[string]int{}}, err
}

func (r *records) addRecord(line int, fields []field) error {
	if len(fields) == 0 {
		return cmp.Or(r.ctx.Err(), r.cells.spend(1))
	}
	if len(r.table.Rows) == 0 {
		r.table.Rows = []Row{{}}
	}
	clear(r.row)
	for _, f := range fields {
		column, known := r.columns[f.name]
		if !known {
			if column = len(r.row); column == MaxColumns {
				return tooWide()
			}
			r.columns[f.name] = column
			r.row = append(r.row, "")
			r.table.Rows[0].Cells = append(r.table.Rows[0].Cells, Clean(f.name))
		}
		r.row[column] = f.value
	}
	return r.add(r.table, line, r.row)
}
