package tabular

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// None is the column of a heading that is not there. Its cells are all empty.
const None = -1

// These limit the search for headers in a table that has only words. A real report has a few dozen headers.
const maxHeadings, maxHeadingCells = 5000, 100_000

// maxWord is longer than any heading or keyword. Normalising a longer text could make it many times as long.
const maxWord = 400

// Header is a row of headings.
type Header struct {
	Row
	names, units []string
	// zones has the time zones that headings name, by column.
	zones map[int]*time.Location
	// columns has each folded name, with and without a currency or zone at its end.
	columns map[string][]int
}

type heading struct {
	Header
	index int
}

// NewHeader takes a row as headings.
func NewHeader(row Row) Header {
	header := Header{Row: row, columns: map[string][]int{}, zones: map[int]*time.Location{}}
	for column, cell := range row.Cells {
		cell = cell[:min(len(cell), maxWord)]
		bare, zone := splitZone(norm.NFKC.String(cell))
		bare, unit := splitUnit(bare)
		if zone != nil {
			header.zones[column] = zone
		}
		header.names, header.units = append(header.names, Fold(cell)), append(header.units, unit)
		for _, name := range slices.Compact([]string{Fold(cell), Fold(bare)}) {
			if name != "" {
				header.columns[name] = append(header.columns[name], column)
			}
		}
	}
	return header
}

// Column tries the names in order, and returns the first column that matches one, or [None]. It ignores case,
// accents, spaces, punctuation, and a currency or zone at the end: "price" finds "Price (USD)".
func (h Header) Column(names ...string) int {
	if columns := h.Columns(names...); len(columns) > 0 {
		return columns[0]
	}
	return None
}

// Columns tries the names in order, and returns every column that matches the first name to be found.
func (h Header) Columns(names ...string) []int {
	for _, name := range names {
		if columns := h.columns[Fold(name)]; columns != nil {
			return slices.Clone(columns)
		}
	}
	return nil
}

// Has reports whether there is a column for each of the names.
func (h Header) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return h.Column(name) == None })
}

// Unit is the currency or currency sign at the end of a column's heading, in upper case.
func (h Header) Unit(column int) string { return Row{Cells: h.units}.Cell(column) }

// Fold reduces a word or heading to its lower-case letters and digits, and any percent sign.
func Fold(text string) string {
	if !isASCII(text) {
		text = norm.NFKD.String(text[:min(len(text), maxWord)])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// splitUnit splits "Profit (EUR)" into a name and a unit.
func splitUnit(heading string) (name, unit string) {
	text := strings.TrimRight(heading, ")] ")
	at := strings.LastIndexAny(text, "([ _")
	unit = strings.ToUpper(text[at+1:])
	if at > 0 && (IsCurrency(unit) || currencySigns[unit] != "") {
		return text[:at], unit
	}
	return heading, ""
}

// Section is the rows under one header.
type Section struct {
	Header
	Table *Table
	Rows  []Row
}

// Headless is the whole table, for one that has no headings.
func (t *Table) Headless() Section { return Section{Table: t, Rows: t.Rows} }

// Sections finds the headers that wanted accepts, each with the rows below it. A header is a row of words with no
// number or date. A repeat of the same header continues its section. A different header ends the section if it is also
// wanted, or follows an empty row or a title. Otherwise it is treated as a bad row.
func (t *Table) Sections(wanted func(Header) bool) []Section {
	var sections []Section
	from := None
	end := func(at int) {
		if from != None {
			last := &sections[len(sections)-1]
			if rows := slices.Clip(t.Rows[from:max(from, at)]); last.Rows == nil {
				last.Rows = rows
			} else {
				last.Rows = append(last.Rows, rows...)
			}
		}
		from = None
	}
	for _, h := range t.findHeadings() {
		titled := h.index > 0 && len(t.Rows[h.index-1].Filled()) == 1
		switch {
		case wanted(h.Header):
			end(h.index)
			if len(sections) == 0 || !slices.Equal(sections[len(sections)-1].names, h.names) {
				sections = append(sections, Section{Header: h.Header, Table: t})
			}
			from = h.index + 1
		case len(h.Filled()) < 3:
		case titled:
			end(h.index - 1)
		case h.afterGap:
			end(h.index)
		}
	}
	end(len(t.Rows))
	return sections
}

func (t *Table) findHeadings() []heading {
	if t.headings != nil {
		return t.headings
	}
	t.headings = []heading{}
	cells := 0
	for i, row := range t.Rows {
		// A lone word is a title, unless the table has one column.
		lone := len(row.Cells) == 1 && i+1 < len(t.Rows) && len(t.Rows[i+1].Cells) > 1
		if row.Line == 0 || !lone && row.IsWords() {
			t.headings = append(t.headings, heading{NewHeader(row), i})
			cells += len(row.Cells)
		}
		if row.Line == 0 || len(t.headings) == maxHeadings || cells > maxHeadingCells {
			break
		}
	}
	return t.headings
}

// IsWords reports whether the row has no number or date, and so may be a header.
func (r Row) IsWords() bool {
	return !slices.ContainsFunc(r.Cells, func(cell string) bool {
		return strings.ContainsAny(cell, "0123456789") && (IsNumber(cell) || IsDate(cell))
	})
}

// Overflows returns a test for a row of delimited text that has more cells than its header. That means a separator
// inside a value has shifted the later cells, unless every row ends with a spare separator.
func (s Section) Overflows() func(Row) bool {
	if s.Table.Kind != Text || s.written == 0 {
		return func(Row) bool { return false }
	}
	spare := 0
	for _, row := range s.Rows {
		if row.written == s.written+1 {
			spare++
		}
	}
	most := s.written
	if spare*2 > len(s.Rows) {
		most++
	}
	return func(row Row) bool { return row.written > most || len(row.Cells) > int(s.written) }
}
