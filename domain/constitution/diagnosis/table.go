package diagnosis

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// aligned stands for the delimiter of columns that are lined up with spaces.
const aligned = ' '

var (
	delimiters = []rune{'|', '\t', ';', ',', aligned}
	columnGap  = regexp.MustCompile(` {2,}`)
)

// row is a line of a table.
type row struct {
	line
	cells []tokens
}

// table reads the table whose header is the first line, if there is one, and
// says how many lines it took.
func (r *reader) table(lines []line) int {
	if lines[0].ruled() || lines[0].tokens.has(number|date|openBrace|colon) || !lines[0].tokens.has(separator) {
		return 0
	}
	for _, delimiter := range delimiters {
		header := row{line: lines[0], cells: cells(lines[0], delimiter)}
		if len(header.cells) < 2 {
			continue
		}
		rows, used := body(&header, lines[1:], delimiter)
		if len(rows) == 0 {
			continue
		}
		if labelsColumns(header, rows) {
			r.columns(header, rows)
		} else {
			r.rows(header, rows)
		}
		return 1 + used
	}
	return 0
}

// body gathers the rows under a header, over rules and blank lines, up to the
// first line of another shape or without a value.
func body(header *row, lines []line, delimiter rune) (rows []row, used int) {
	for i, l := range lines {
		if l.ruled() {
			continue
		}
		next := row{line: l, cells: cells(l, delimiter)}
		if delimiter == aligned && len(rows) == 0 && len(next.cells) == len(header.cells)+1 {
			header.cells = slices.Insert(header.cells, 0, nil) // a data frame's index has no heading
		}
		hasData := slices.ContainsFunc(next.cells, func(cell tokens) bool { return isValue(cell) || cell.at(0).is(date) })
		isGap := len(rows) > 0 && used == i && len(next.cells) > 1 && !slices.Concat(next.cells[1:]...).has(anyLabel)
		if len(next.cells) != len(header.cells) || !hasData && !isGap {
			break
		}
		rows, used = append(rows, next), i+1
	}
	return rows, used
}

func cells(l line, delimiter rune) []tokens {
	if !strings.ContainsRune(l.text, delimiter) {
		return nil
	}
	var texts []string
	switch text := strings.TrimSpace(l.text); delimiter {
	case aligned:
		texts = columnGap.Split(text, -1)
	case '|':
		texts = strings.Split(strings.TrimSuffix(strings.TrimPrefix(text, "|"), "|"), "|")
	default:
		fields := csv.NewReader(strings.NewReader(l.text))
		fields.Comma, fields.LazyQuotes, fields.TrimLeadingSpace = delimiter, true, delimiter != '\t'
		texts, _ = fields.Read() // a line that is not CSV has no cells
	}
	row := make([]tokens, len(texts))
	for i, text := range texts {
		row[i] = tokenize(text)
	}
	return row
}

// labelsColumns reports whether the header has a label over values.
func labelsColumns(header row, rows []row) bool {
	for column, name := range header.cells {
		if name.has(anyLabel) && hasValues(rows, column) {
			return true
		}
	}
	return false
}

func hasValues(rows []row, column int) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return isValue(r.cells[column]) })
}

// labelColumn is the first column in which some row has a label.
func labelColumn(rows []row) int {
	for column := range rows[0].cells {
		if slices.ContainsFunc(rows, func(r row) bool { return r.cells[column].has(anyLabel) }) {
			return column
		}
	}
	return 0
}

// columns reads a table with labels in its header and a subject in each row.
func (r *reader) columns(header row, rows []row) {
	names := make([]tokens, len(rows))
	for i, row := range rows {
		for _, cell := range row.cells {
			if !isValue(cell) && len(cell) > 0 {
				names[i] = cell
				break
			}
		}
	}
	chosen, about := subjects(names)
	for _, i := range chosen {
		for column, label := range header.cells {
			if value := rows[i].cells[column]; isValue(value) && len(label) <= reach {
				r.pair(label, value, about, rows[i].below(header.line))
			}
		}
	}
}

// rows reads a table with a label in each row and a subject in each column.
func (r *reader) rows(header row, rows []row) {
	labels := labelColumn(rows)
	names := slices.Clone(header.cells)
	for column, name := range names {
		if column == labels || !hasValues(rows, column) || name.at(0).text == "#" {
			names[column] = tokens{{roles: metric}} // labels, remarks and row numbers are nobody's figures
		}
	}
	chosen, about := subjects(names)
	units := make([]role, len(names))
	for i, name := range names {
		units[i] = name.roles() & (percentUnit | moneyUnit)
	}
	for _, row := range rows {
		label := row.cells[labels]
		if !label.has(anyLabel) || len(label) > reach || label.has(number) || slices.Concat(row.cells[labels+1:]...).has(anyLabel) {
			r.prose(row.tokens, row.source())
			continue
		}
		for _, i := range chosen {
			r.pair(label, row.cells[i], about|units[i], row.source())
		}
	}
}

// subjects picks the rows or columns of a table that describe the strategy, by their names. It prefers totals,
// then those named as the strategy's own, then all that do not belong to something else, such as a benchmark. If
// it picks several, each counts as only a part of the run.
func subjects(names []tokens) (chosen []int, about role) {
	foreign := benchmark | rule | denial | metric | average
	if slices.ContainsFunc(names, func(name tokens) bool { return !name.has(foreign | ticker) }) {
		foreign |= ticker
	}
	for _, wanted := range []role{total, own, 0} {
		for i, name := range names {
			if !isOthers(name, foreign) && (wanted == 0 || name.has(wanted)) {
				chosen = append(chosen, i)
			}
		}
		if len(chosen) > 0 {
			break
		}
	}
	if len(chosen) > 1 {
		about = period
	}
	return chosen, about
}

// isOthers reports whether a name has a foreign role. A pair, as in BTC/USDT, is
// what was traded, though it has a ticker and a slash.
func isOthers(name tokens, foreign role) bool {
	if name.has(moneyUnit) {
		foreign &^= ticker | metric
	}
	return name.has(foreign) && !name.has(own)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
