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
	if lines[0].tokens.has(number|date|openBrace|colon) || !lines[0].tokens.has(separator) {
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
		if !slices.ContainsFunc(rows, labelsItself) && header.tokens.has(anyLabel) {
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
		if !strings.ContainsFunc(l.text, isAlphanumeric) {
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

// labelsItself reports whether a row is a label and its values.
func labelsItself(r row) bool { return r.cells[0].has(anyLabel) }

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
	names := slices.Clone(header.cells[1:])
	for column := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return isValue(r.cells[column+1]) }) {
			names[column] = tokens{{roles: metric}} // remarks are nobody's figures
		}
	}
	chosen, about := subjects(names)
	for _, row := range rows {
		if !labelsItself(row) || len(row.cells[0]) > reach || row.cells[0].has(number) || slices.Concat(row.cells[1:]...).has(anyLabel) {
			r.prose(row.tokens, row.source())
			continue
		}
		for _, i := range chosen {
			r.pair(row.cells[0], row.cells[i+1], about|names[i].roles()&(percentUnit|moneyUnit), row.source())
		}
	}
}

// subjects picks, from the names of a table's rows or columns, those that speak
// for the strategy: a total, or else those called its own, or else all that are
// not something else's. Each of several is only a part.
func subjects(names []tokens) (chosen []int, about role) {
	foreign := benchmark | rule | metric | average
	if len(names) > 1 && slices.ContainsFunc(names, func(name tokens) bool { return !name.has(ticker) }) {
		foreign |= ticker
	}
	for _, wanted := range []role{total, own, 0} {
		for i, name := range names {
			// A pair, as in BTC/USDT, is what was traded.
			isForeign := name.has(foreign) && !name.has(own) && (!name.has(moneyUnit) || name.has(benchmark|rule))
			if !isForeign && (wanted == 0 || name.has(wanted)) {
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

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
