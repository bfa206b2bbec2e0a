package tabular

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// sampleRows are enough to get past any title and show the separator.
	sampleRows = 200
	// oneColumn is a separator that no text has.
	oneColumn = '\x1f'
)

var (
	separatorLine = regexp.MustCompile(`^"?sep=([^\w"\n\x00])"?[ ,;]*\n`)
	// lineEnds makes old Macintosh line ends, a bare carriage return, into line feeds.
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// wrappedLine matches a whole row in the quotes of one cell, and padding the empty cells that a spreadsheet adds after it.
	wrappedLine = regexp.MustCompile(`(?m)^"((?:[^"\n]|"")*"",(?:[^"\n]|"")*)";*$`)
	padding     = regexp.MustCompile(`(?m);+$`)
	commaNumber = regexp.MustCompile(`^[-+]?\d+,\d+ ?%?$`)
)

func (l *loader) loadDelimited(text string) error {
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if sample := text[:min(len(text), maxLine/2)]; strings.Contains(sample, `"",`) && wrappedLine.MatchString(sample) {
		text = unwrap(text)
	}
	// A spreadsheet may write empty lines down to its own last row.
	text = text[:min(len(text), len(strings.TrimRight(text, "\n"))+1)]
	lines := strings.Count(text, "\n")
	if lines > 2*MaxRows || lines > MaxRows && filledLines(text) > MaxRows {
		return tooManyRows()
	}
	table, err := l.newTable(Text, "")
	if err != nil {
		return err
	}
	// Allocate the rows at once, since growing a slice to a million leaves several times its size as garbage. The
	// estimate is capped by the text's length, so that a file of empty lines cannot reserve much.
	const shortRow = 32
	table.Rows = make([]Row, 0, min(lines+1, len(text)/shortRow, l.rows.limit, MaxRows))
	if hint := separatorLine.FindStringSubmatch(text[:min(len(text), 64)]); hint != nil && len(hint[1]) == 1 {
		table.separator, text = hint[1][0], text[len(hint[0])-1:]
	} else {
		table.separator = findSeparator(text[:min(len(text), maxLine/2)])
	}
	rows := newRowReader(text, table.separator)
	for rows.next() {
		l.gap = l.gap || rows.afterGap
		if err := l.add(table, rows.line, rows.cells); err != nil {
			return err
		}
	}
	return rows.err
}

// unwrap undoes what a spreadsheet that expects semicolons does to a file of commas: it saves each row as one cell.
func unwrap(text string) string {
	text = wrappedLine.ReplaceAllStringFunc(text, func(line string) string {
		return strings.ReplaceAll(line[1:strings.LastIndexByte(line, '"')], `""`, `"`)
	})
	return padding.ReplaceAllString(text, "")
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

// findSeparator picks the separator that gives neighbouring rows the same number of cells.
func findSeparator(text string) byte {
	commas, numbersOnly := evenRows(text, ',')
	for _, separator := range []byte{'\t', ';', '|'} {
		// Decimal commas also split rows evenly, so prefer any other separator that does at least half as well.
		if even, _ := evenRows(text, separator); even > 0 && even*2 >= commas {
			return separator
		}
	}
	if numbersOnly {
		return oneColumn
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
	rows := newRowReader(text, separator)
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
