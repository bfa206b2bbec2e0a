package returns

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// sampleRows are enough to show what each column holds.
const sampleRows = 200

// layout is where a table's data lies. Its header has no cells if the table has none.
type layout struct {
	tabular.Section
	// date and clock may be [tabular.None].
	date, clock int
	// numeric are the columns that could hold the values.
	numeric []int
	// above are the rows before the data, other than the header.
	above []imports.Skipped
}

func layOut(table *tabular.Table) layout {
	l := layout{Section: table.Headless(), date: tabular.None, clock: tabular.None}
	l.classifyColumns()
	start := slices.IndexFunc(l.Rows, l.isData)
	if start < 0 {
		return layout{}
	}
	preamble := l.Rows[:start]
	l.Rows = l.Rows[start:]
	l.findHeader(preamble)
	if l.date == tabular.None {
		l.findNumericDate()
	}
	if len(l.numeric) > 1 {
		l.numeric = slices.DeleteFunc(l.numeric, l.countsRows)
	}
	l.completeMonths()
	if len(l.Cells) == 0 && l.date != tabular.None {
		l.headBars()
	}
	return l
}

func (l *layout) sample() []tabular.Row {
	var rows []tabular.Row
	for i := 0; i < len(l.Rows); i += len(l.Rows)/sampleRows + 1 {
		rows = append(rows, l.Rows[i])
	}
	return rows
}

// classifyColumns goes by most of each column's cells, so that a title or a bad row changes nothing.
func (l *layout) classifyColumns() {
	rows, width := l.sample(), 0
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	for column := range width {
		mostly := func(is func(string) bool) bool {
			var found, others int
			for _, row := range rows {
				if cell := row.Cell(column); is(cell) {
					found++
				} else if found > 0 && !tabular.IsMissing(cell) {
					others++
				}
			}
			// A column must be at least a tenth full, so that a stray note beside the table does not count as one.
			return found > 0 && found >= others && found*10 >= len(rows)
		}
		switch {
		case mostly(isDate):
			if l.date == tabular.None {
				l.date = column
			}
		case mostly(tabular.IsClock):
			l.clock = column
		case mostly(tabular.IsNumber):
			l.numeric = append(l.numeric, column)
		}
	}
}

// isData is false for a title such as "Exported, 2026-03-02" or "Account, 1234".
func (l *layout) isData(row tabular.Row) bool {
	hasNumber := slices.ContainsFunc(l.numeric, func(column int) bool { return tabular.IsNumber(row.Cell(column)) })
	if l.date != tabular.None {
		return hasNumber && isDate(row.Cell(l.date))
	}
	return hasNumber && !slices.ContainsFunc(l.numeric, func(column int) bool {
		return !tabular.IsNumber(row.Cell(column)) && !tabular.IsMissing(row.Cell(column))
	})
}

// findHeader picks the last row that gives a numeric column a known heading, or else the last that gives one any heading.
func (l *layout) findHeader(preamble []tabular.Row) {
	header, best := -1, 0
	for i, row := range preamble {
		score := 0
		for _, column := range l.numeric {
			if cell := row.Cell(column); !tabular.IsMissing(cell) && !tabular.IsNumber(cell) && len(row.Cells) > l.date {
				score = max(score, 1)
				if rankOf(cell) != unknown && len(row.Cells) >= len(l.Rows[0].Cells) && len(l.Rows[0].Cells) > 1 {
					score = 2
				}
			}
		}
		if score > 0 && score >= best && row.IsWords() {
			header, best = i, score
		}
	}
	for i, row := range preamble {
		if i == header {
			l.Header = tabular.NewHeader(row)
		} else {
			l.above = append(l.above, imports.Skipped{Line: row.Line, Reason: "it comes before the first row with " + l.needs()})
		}
	}
}

func (l *layout) needs() string {
	if l.date == tabular.None {
		return "a number"
	}
	return "a date and a number"
}

// findNumericDate finds dates such as 20260302 and epochs: by their heading, or in a first column of long numbers in order.
func (l *layout) findNumericDate() {
	// A column headed as dates stays one even if it cannot be read: passing over it would lose the rows' order.
	l.date = l.Column(dateHeadings...)
	if len(l.numeric) == 1 && l.date == l.numeric[0] {
		l.date = tabular.None
	}
	if first := l.numeric[0]; l.date == tabular.None && len(l.numeric) > 1 && rankOf(l.Cell(first)) == unknown && l.readsAsDates(first) {
		l.date = first
	}
	// A "time" of 0, 1, 2 only numbers the rows.
	if l.date != tabular.None && l.countsRows(l.date) && !l.readsAsDates(l.date) {
		l.date = tabular.None
	}
	l.numeric = slices.DeleteFunc(l.numeric, func(column int) bool { return column == l.date })
}

func (l *layout) readsAsDates(column int) bool {
	dates, err := l.Dates(tabular.DateRules{Zone: time.UTC}, column)
	if err != nil {
		return false
	}
	var times []time.Time
	for _, row := range l.sample() {
		t, err := dates.Read(row, column, tabular.None)
		// A shorter number could be a spreadsheet's serial day, but is just as likely an account's value.
		if err != nil || len(row.Cell(column)) < len("20260302") || !wholeNumber.MatchString(row.Cell(column)) {
			return false
		}
		times = append(times, t)
	}
	return slices.IsSortedFunc(times, time.Time.Compare) || slices.IsSortedFunc(times, func(a, b time.Time) int { return b.Compare(a) })
}

// headBars recognises bars without a header, as in an exchange's archives, and names their close column. Such rows
// have a time and then four prices, of which the second and third enclose the others.
func (l *layout) headBars() {
	const prices = 4
	if len(l.numeric) < prices {
		return
	}
	for _, row := range l.sample() {
		var bar [prices]float64
		for i := range bar {
			number, err := tabular.ParseNumber(row.Cell(l.numeric[i]), imports.Point)
			if err != nil {
				return
			}
			bar[i] = number.Value.InexactFloat64()
		}
		if slices.Max(bar[:]) != bar[1] || slices.Min(bar[:]) != bar[2] || bar[2] <= 0 {
			return
		}
	}
	headings := make([]string, slices.Max(l.numeric)+1)
	headings[l.numeric[prices-1]] = "close"
	l.Header = tabular.NewHeader(tabular.Row{Cells: headings})
}

// countsRows reports whether a column only numbers the rows.
func (l *layout) countsRows(column int) bool {
	first, err := strconv.Atoi(l.Rows[0].Cell(column))
	for i, row := range l.Rows[:min(len(l.Rows), sampleRows)] {
		if row.Cell(column) != strconv.Itoa(first+i) {
			return false
		}
	}
	return err == nil && first <= 2
}

var (
	wholeNumber  = regexp.MustCompile(`^\d+(\.0+)?$`)
	yearAndMonth = regexp.MustCompile(`^((?:19|20)\d\d)[-/M]?(0[1-9]|1[0-2])$`)
	monthAndYear = regexp.MustCompile(`^(0?[1-9]|1[0-2])/((?:19|20)\d\d)$`)
	namedMonth   = regexp.MustCompile(`^(\pL{3,})[-. ]+((?:19|20)\d\d)$`)
)

// withDay gives a month, such as 2026-03 or Mar 2026, its first day.
func withDay(cell string) string {
	cell = yearAndMonth.ReplaceAllString(cell, "$1-$2-01")
	cell = monthAndYear.ReplaceAllString(cell, "$2-$1-01")
	return namedMonth.ReplaceAllString(cell, "1 $1 $2")
}

func isDate(cell string) bool {
	return tabular.IsDate(cell) || !wholeNumber.MatchString(cell) && tabular.IsDate(withDay(cell))
}

func (l *layout) completeMonths() {
	if first := l.Rows[0].Cell(l.date); withDay(first) == first {
		return
	}
	for _, row := range l.Rows {
		if l.date < len(row.Cells) {
			row.Cells[l.date] = withDay(row.Cells[l.date])
		}
	}
}
