package tabular

import (
	"regexp"
	"slices"
	"strings"
)

// sampleRows are enough to get past any title and show the separator.
const sampleRows = 200

var (
	separatorLine = regexp.MustCompile(`^"?sep=([^\w"\n])"?[ ,;]*\n`)
	commaNumber   = regexp.MustCompile(`^[-+]?\d+,\d+ ?%?$`)
)

func (l *loader) loadDelimited(text string) error {
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	lines := strings.Count(text, "\n")
	if lines > 2*MaxRows || lines > MaxRows && filledLines(text) > MaxRows {
		return tooManyRows()
	}
	table, err := l.newTable(Text, "")
	if err != nil {
		return err
	}
	// Growing to a million rows would leave several times their size as garbage. Empty lines must not reserve much.
	const shortRow = 32
	table.Rows = make([]Row, 0, min(lines+1, len(text)/shortRow, MaxRows))
	if hint := separatorLine.FindStringSubmatch(text[:min(len(text), 64)]); hint != nil && len(hint[1]) == 1 {
		table.separator, text = hint[1][0], text[len(hint[0])-1:]
	} else {
		table.separator = findSeparator(text)
	}
	rows := splitter{rest: text, separator: table.separator}
	for rows.next() {
		if err := l.add(table, rows.line, rows.cells); err != nil {
			return err
		}
	}
	return rows.err
}

// filledLines counts the lines with more than separators, so that too long a file is refused before any row is stored.
func filledLines(text string) (count int) {
	for line := range strings.Lines(text) {
		if strings.TrimLeft(line, ",;|\t \n") != "" {
			count++
		}
	}
	return count
}

// findSeparator picks the separator that splits neighbouring rows alike. A line feed means one column.
func findSeparator(text string) byte {
	commas, numbersOnly := evenRows(text, ',')
	for _, separator := range []byte{'\t', ';', '|'} {
		// Decimal commas split rows alike too, so any other separator that does about as well wins.
		if even, _ := evenRows(text, separator); even > 0 && even*2 >= commas {
			return separator
		}
	}
	if numbersOnly {
		return '\n'
	}
	if commas > 0 {
		return ','
	}
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if even, _ := evenRows(text, ' '); even > 0 && strings.Contains(first, " ") {
		return ' '
	}
	if at := strings.IndexAny(first, "\t;|"); at >= 0 {
		return first[at]
	}
	return ','
}

// evenRows counts the rows that have as many cells as the one before. It also reports
// whether the text is one column of numbers with decimal commas, under at most a heading.
func evenRows(text string, separator byte) (even int, numbersOnly bool) {
	// A cell with this many commas is more likely the rest of a row than a number or a note.
	const manyCommas = 3
	rows := splitter{rest: text, separator: separator}
	previous := 0
	for count := 0; count < sampleRows && rows.next(); {
		width := len(rows.cells)
		if width == 1 && strings.TrimSpace(rows.cells[0]) == "" {
			continue
		}
		number := width == 2 && commaNumber.MatchString(strings.TrimSpace(rows.cells[0]+","+rows.cells[1]))
		if count == 0 {
			numbersOnly = number || width == 1
		} else {
			numbersOnly = numbersOnly && number
		}
		count++
		if separator != ',' && slices.ContainsFunc(rows.cells, func(cell string) bool { return strings.Count(cell, ",") >= manyCommas }) {
			width = 0
		}
		if width > 1 && width == previous {
			even++
		}
		previous = width
	}
	return even, numbersOnly
}

// splitter reads delimited rows. Unlike encoding/csv it takes the stray quotes and spaces of real
// exports without letting an unclosed quote swallow the rows after it, and it copies no text.
type splitter struct {
	rest      string
	separator byte

	line, lines int
	cells       []string
	err         error
}

func (s *splitter) next() bool {
	if s.rest == "" {
		return false
	}
	s.lines++
	s.line, s.cells = s.lines, s.cells[:0]
	for s.err == nil {
		s.cells = append(s.cells, s.cell())
		if s.rest == "" {
			break
		}
		end := s.rest[0]
		s.rest = s.rest[1:]
		if end == '\n' {
			break
		}
		// A spreadsheet may pad its rows with separators to its own full width.
		if len(s.cells) > 20*MaxColumns {
			s.err = tooWide()
		}
	}
	return s.err == nil
}

// cell reads up to the next separator or line end.
func (s *splitter) cell() string {
	s.rest = strings.TrimLeft(s.rest, " ")
	// ="0012" is how a number is kept from being rounded by a spreadsheet.
	if strings.HasPrefix(s.rest, `="`) {
		s.rest = s.rest[1:]
	}
	if strings.HasPrefix(s.rest, `"`) {
		if cell, closed := s.quoted(); closed || s.err != nil {
			return cell
		}
	}
	end := 0
	for end < len(s.rest) && s.rest[end] != s.separator && s.rest[end] != '\n' {
		end++
	}
	cell := s.rest[:end]
	s.rest = s.rest[end:]
	return cell
}

// quoted reads a cell in quotes. It reads nothing if text follows the closing quote.
func (s *splitter) quoted() (cell string, closed bool) {
	end := 1
	for {
		at := strings.IndexByte(s.rest[end:], '"')
		if at < 0 {
			s.err = s.unclosed()
			return "", false
		}
		end += at + 1
		if !strings.HasPrefix(s.rest[end:], `"`) {
			break
		}
		end++
	}
	cell, after := s.rest[1:end-1], s.rest[end:]
	if s.separator != ' ' {
		after = strings.TrimLeft(after, " ")
	}
	breaks := strings.Count(cell, "\n")
	if after != "" && after[0] != s.separator && after[0] != '\n' {
		if breaks > 0 {
			s.err = s.unclosed()
		}
		return "", false
	}
	s.rest = after
	s.lines += breaks
	cell = strings.ReplaceAll(cell, `""`, `"`)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		cell = cell[2 : len(cell)-1]
	}
	return cell, true
}

func (s *splitter) unclosed() error {
	return Refuse("has a quotation mark on line %d that is never closed", s.lines)
}
