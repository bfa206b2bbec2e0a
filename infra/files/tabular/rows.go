package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// rowReader reads delimited text with encoding/csv, and knows the line of each row.
type rowReader struct {
	text      string
	separator byte
	limited   io.LimitedReader
	strict    *csv.Reader
	// looseCell matches a cell of a row that has stray quotes, and the separator after it.
	looseCell *regexp.Regexp

	line  int
	cells []string
	// afterGap means that empty lines came before the row.
	afterGap bool
	err      error
}

func newRowReader(text string, separator byte) *rowReader {
	text = withoutEqualsSigns(text, separator)
	r := &rowReader{text: text, separator: separator, limited: io.LimitedReader{R: strings.NewReader(text)}}
	r.strict = csv.NewReader(&r.limited)
	r.strict.Comma, r.strict.FieldsPerRecord, r.strict.ReuseRecord = rune(separator), -1, true
	// Tabs are spaces to encoding/csv, so trimming would drop the empty cells between them.
	r.strict.TrimLeadingSpace = separator != '\t'
	return r
}

// withoutEqualsSigns turns each cell such as ="0012" into "0012". encoding/csv would take its
// quotes for stray ones, and end the row at the next line break, even one inside a quoted cell.
func withoutEqualsSigns(text string, separator byte) string {
	var out strings.Builder
	copied := 0
	for at := 0; ; at++ {
		found := strings.Index(text[at:], `="`)
		if at += found; found < 0 || at+2 == len(text) {
			break
		}
		startsCell := at == 0 || text[at-1] == '\n' || text[at-1] == separator
		// Within a quoted cell, a quote is followed by another, or by the end of the cell.
		if next := text[at+2]; startsCell && next != '"' && next != '\n' && next != ' ' && next != separator {
			out.WriteString(text[copied:at])
			copied = at + 1
		}
	}
	return out.String() + text[copied:]
}

func (r *rowReader) next() bool {
	from := r.strict.InputOffset()
	r.limited.N = maxLine
	r.cells, r.err = r.strict.Read()
	written := r.text[from:r.strict.InputOffset()]
	r.afterGap = strings.HasPrefix(written, "\n")
	stray, isStray := errors.AsType[*csv.ParseError](r.err)
	switch {
	case isStray && stray.Line > stray.StartLine && errors.Is(stray, csv.ErrQuote):
		r.err = unclosedQuote(stray.StartLine)
	case r.limited.N == 0:
		r.err = tooLarge("has a row of more than %d KiB after line %d", maxLine>>10, r.line)
	case isStray:
		r.line = stray.StartLine
		r.cells, r.err = r.splitLoosely(strings.Trim(written, "\n"))
	case r.err == nil:
		r.line, _ = r.strict.FieldPos(0)
	case errors.Is(r.err, io.EOF):
		r.err = nil
		return false
	}
	for i, cell := range r.cells {
		// ="0012" is how a number is kept from being rounded by a spreadsheet.
		if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
			r.cells[i] = cell[2 : len(cell)-1]
		}
	}
	return r.err == nil
}

// splitLoosely reads one row that has stray quotes, or spaces or an equals sign outside its quotes.
// LazyQuotes would run such a cell into the next, and let an unclosed quote swallow the rows after it.
func (r *rowReader) splitLoosely(row string) (cells []string, err error) {
	if r.looseCell == nil {
		r.looseCell = regexp.MustCompile(fmt.Sprintf(` *(?:=?"((?:[^"]|"")*)" *|([^\x%02x]*))\x%02[1]x`, r.separator))
	}
	for _, match := range r.looseCell.FindAllStringSubmatch(row+string(rune(r.separator)), -1) {
		quoted, bare := match[1], match[2]
		if strings.LastIndexByte(bare, '"') == 0 {
			return nil, unclosedQuote(r.line)
		}
		cells = append(cells, strings.ReplaceAll(quoted, `""`, `"`)+bare)
	}
	return cells, nil
}

func unclosedQuote(line int) error {
	return Refuse("has a quotation mark on line %d that is never closed", line)
}
