package tabular

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/ballast-desk/ballast/domain/imports"
)

// Numbers reads the numbers of a section's columns.
type Numbers struct {
	marks map[int]imports.DecimalMark
}

// Read reads a cell of one of the columns.
func (n Numbers) Read(row Row, column int) (Number, error) {
	return ParseNumber(row.Cell(column), n.Mark(column))
}

// Mark is a column's decimal mark.
func (n Numbers) Mark(column int) imports.DecimalMark { return cmp.Or(n.marks[column], imports.Point) }

// markEvidence collects what some cells show about their decimal mark: the first cell that needs a
// point, the first that needs a comma, and the first that could have either.
type markEvidence struct{ point, comma, both example }

type example struct {
	line int
	cell string
}

func (e example) found() bool { return e.cell != "" }

func (e example) String() string { return fmt.Sprintf("%s on line %d", Quote(e.cell), e.line) }

func (m *markEvidence) see(line int, cell string) {
	if !strings.ContainsAny(cell, ".,") || m.point.found() && !strings.Contains(cell, ",") {
		return
	}
	switch point, comma := readsWith(cell); {
	case point && comma:
		m.both = cmp.Or(m.both, example{line, cell})
	case point:
		m.point = cmp.Or(m.point, example{line, cell})
	case comma:
		m.comma = cmp.Or(m.comma, example{line, cell})
	}
}

// mark is blank unless the cells show one mark and not the other.
func (m *markEvidence) mark() imports.DecimalMark {
	switch {
	case m.point.found() == m.comma.found():
		return ""
	case m.point.found():
		return imports.Point
	default:
		return imports.Comma
	}
}

// Numbers decides each column's decimal mark: from its own cells, else the given mark, else the
// rest of the table. If it is still open whether 1,234 is more than a thousand, it asks.
func (s Section) Numbers(given imports.DecimalMark, columns ...int) (Numbers, error) {
	numbers := Numbers{marks: map[int]imports.DecimalMark{}}
	evidence := make([]markEvidence, len(columns))
	var together markEvidence
	for i, column := range columns {
		for _, row := range s.Rows {
			evidence[i].see(row.Line, row.Cell(column))
		}
		together.point, together.comma = cmp.Or(together.point, evidence[i].point), cmp.Or(together.comma, evidence[i].comma)
	}
	usual := sync.OnceValue(func() imports.DecimalMark { return s.Table.usualMark(together) })
	for i, column := range columns {
		mark := cmp.Or(evidence[i].mark(), given)
		switch {
		case mark != "":
		case evidence[i].point.found():
			return Numbers{}, askMark(fmt.Sprintf("One column has both %s and %s.", evidence[i].point, evidence[i].comma))
		case evidence[i].both.found():
			if mark = usual(); mark == "" {
				return Numbers{}, askMark(fmt.Sprintf("%s reads with a decimal point or a decimal comma.", evidence[i].both))
			}
		}
		numbers.marks[column] = mark
	}
	return numbers, nil
}

// usualMark returns the decimal mark of the other numeric columns, or else that of the rest of the table.
func (t *Table) usualMark(evidence markEvidence) imports.DecimalMark {
	if evidence.point.found() || evidence.comma.found() {
		return evidence.mark()
	}
	// A file that is separated by commas would not also use them as decimal marks.
	if t.separator == ',' || t.Kind == XML {
		return imports.Point
	}
	for _, row := range t.Rows {
		for _, cell := range row.Cells {
			evidence.see(row.Line, cell)
		}
	}
	return evidence.mark()
}

func askMark(evidence string) error {
	return imports.Ask(imports.Question{
		Parameter: imports.AskDecimalMark, Text: evidence + " Which is the decimal mark? Give decimal_mark as point or comma.",
		Choices: []imports.Choice{{Value: string(imports.Point), Label: "A point, as in 1,234.56"}, {Value: string(imports.Comma), Label: "A comma, as in 1.234,56"}},
	})
}
