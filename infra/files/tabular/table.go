// Package tabular reads files as people save them into tables of text, and reads the numbers and
// dates in those tables. It decides from a file's content, never its name, and asks rather than guesses.
//
// [Open] gives the tables. [Table.Sections] finds the rows under the headings that a caller wants, and
// [Section.Numbers] and [Section.Dates] decide how those are spelled. An error is either
// [imports.Questions] or a coded refusal that can be shown to whoever sent the file.
package tabular

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/ballast-desk/ballast/domain/op"
)

// Kind is the kind of file that a table came from.
type Kind string

// The kinds.
const (
	Text     Kind = "text"
	Workbook Kind = "xlsx"
	HTML     Kind = "html"
	XML      Kind = "xml"
	JSON     Kind = "json"
	SQLite   Kind = "sqlite"
)

// File is all that could be read of a file.
type File struct {
	// Tables has at least one table, and each of them a row.
	Tables []*Table
	// Warnings name archive members that were not read, and changes that a database may lack.
	Warnings []string
}

// Table is a text file, a sheet, all the rows of a web page, a database's table, or the records of one kind in
// XML or JSON. The last three are given a first row of headings, whose line is 0.
type Table struct {
	Kind Kind
	// Member is the name of its file within an archive.
	Member string
	// Name is the name of the sheet, page, table or element, or the dotted path of the JSON value.
	Name string
	// Rows leaves out the empty ones.
	Rows []Row
	// Counted means that a row's Line is its place in the table, because the file has many rows on one line.
	Counted bool
	// Preface is the start of a web page's text before its first row.
	Preface string
	// Tooltips has the title attribute of a row's first cell, by the text of that cell.
	Tooltips map[string]string

	separator byte
	headings  []heading
}

// Label names the table to a person.
func (t *Table) Label() string {
	if t.Member != "" && t.Name != "" {
		return t.Member + ": " + t.Name
	}
	return t.Member + t.Name
}

// countCrowdedRows numbers the rows of markup that was written without line breaks, so that each can be named.
func (t *Table) countCrowdedRows() {
	shared := 0
	for i := 1; i < len(t.Rows); i++ {
		if t.Rows[i].Line == t.Rows[i-1].Line {
			shared++
		}
	}
	if t.Counted = shared > 0 && shared*2 >= len(t.Rows)-1; !t.Counted {
		return
	}
	// A row of headings that the reader made up keeps line 0.
	first := min(t.Rows[0].Line, 1)
	for i := range t.Rows {
		t.Rows[i].Line = first + i
	}
}

// Row is a row's cells, trimmed, up to the last that is not empty.
type Row struct {
	// Line is the line of a text file, the row of a sheet, or the record of JSON or a database, from 1.
	Line  int
	Cells []string

	// written counts the cells as the file has them, with the empty ones at the end.
	written  int32
	afterGap bool
}

// Cell is the text in a column, or "" if the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Filled lists the cells that are not empty.
func (r Row) Filled() []string {
	var filled []string
	for _, cell := range r.Cells {
		if cell != "" {
			filled = append(filled, cell)
		}
	}
	return filled
}

// loader holds one file's tables, and what they have used of the limits.
type loader struct {
	ctx context.Context
	// encoding is nil unless the caller named one.
	encoding encoding.Encoding
	file     File
	member   string

	allowances
	tables int
	gap    bool
}

func (l *loader) newTable(kind Kind, name string) (*Table, error) {
	if l.tables++; l.tables > maxTables {
		return nil, tooLarge("has more than %d sheets, files or kinds of record", maxTables)
	}
	// A path in JSON repeats the keys of all its parents.
	if err := cmp.Or(l.ctx.Err(), l.bytes.spend(len(name))); err != nil {
		return nil, err
	}
	table := &Table{Kind: kind, Member: l.member, Name: Clean(name)}
	l.file.Tables = append(l.file.Tables, table)
	return table, nil
}

// add copies a row into a table, unless it is empty. Its empty cells count too, since they take as long to look at.
func (l *loader) add(table *Table, line int, cells []string) error {
	if err := cmp.Or(l.ctx.Err(), l.cells.spend(len(cells))); err != nil {
		return err
	}
	width := 0
	for i, cell := range cells {
		if cells[i] = Clean(cell); cells[i] != "" {
			width = i + 1
		}
	}
	if width == 0 {
		l.gap = true
		return nil
	}
	if width > MaxColumns {
		return tooWide()
	}
	if err := l.rows.spend(1); err != nil {
		return err
	}
	table.Rows = append(table.Rows, Row{Line: line, Cells: append(make([]string, 0, width), cells[:width]...), written: int32(len(cells)), afterGap: l.gap})
	l.gap = false
	return nil
}

// Clean trims a cell, and leaves it valid text with plain spaces and no control characters.
func Clean(cell string) string {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			return strings.TrimSpace(strings.Map(plainRune, cell))
		}
	}
	return strings.TrimSpace(cell)
}

func plainRune(r rune) rune {
	switch {
	case r == '\n':
		return r
	case r != '\r' && unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), r == '\ufeff', r == '\u200b', r == '\u200e', r == '\u200f':
		return -1
	}
	return r
}

// Quote shows a cell in a message, cut short if it is long.
func Quote(cell string) string {
	const most = 40
	if utf8.RuneCountInString(cell) > most {
		return fmt.Sprintf("%.*q…", most, cell)
	}
	return fmt.Sprintf("%q", cell)
}

// Refuse returns an error that says what is wrong with the file. The message is "the file " followed by the format.
func Refuse(format string, args ...any) error {
	return &op.Error{Code: op.InvalidArgument, Field: "file", Message: "the file " + fmt.Sprintf(format, args...)}
}
