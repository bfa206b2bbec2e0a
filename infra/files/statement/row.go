package statement

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

const none = tabular.None

// moment is the column of a date, and that of its time of day if it has its own.
type moment struct{ date, clock int }

func at(date int) moment { return moment{date, none} }

// spelling names the columns of a section whose numbers and dates will be read.
type spelling struct {
	numbers, dates []int
	// usual is the platform's order of day and month, if it has one.
	usual imports.DateOrder
	// looseEnd means that the last column is free text, which may hold separators.
	looseEnd bool
	// lastPass means that nothing reads past the first shapeRows rows again, so the cells of later rows can be freed as they are read.
	lastPass bool
	// zoneOf, if it is set, gives the cell that names a row's zone.
	zoneOf func(tabular.Row) string
}

// row reads one row's cells. It keeps the first failure, so a format reads all that it needs and then adds the result.
type row struct {
	tabular.Row
	header  tabular.Header
	numbers tabular.Numbers
	dates   *tabular.Dates

	reason string
	failed bool
	// passed means that the row does not belong to this section, so finish will list it as unread.
	passed bool
}

// each visits a section's rows, and lists those that were skipped or failed.
func (r *reading) each(section tabular.Section, spelled spelling, visit func(*row)) error {
	numbers, err := section.Numbers(r.DecimalMark, spelled.numbers...)
	if err != nil {
		return err
	}
	rules := tabular.DateRules{Given: r.DateOrder, Usual: spelled.usual, Zone: r.zoneUsed().Location, ZoneOf: spelled.zoneOf}
	dates, err := section.Dates(rules, spelled.dates...)
	if err != nil {
		return err
	}
	r.dates = append(r.dates, dates)
	current, overflows := &row{}, section.Overflows()
	for i, cells := range section.Rows {
		*current = row{Row: cells, header: section.Header, numbers: numbers, dates: dates}
		if !spelled.looseEnd && overflows(cells) && !cells.IsWords() {
			current.fail("it has more cells than the headings, perhaps from a separator within a value")
		}
		if visit(current); current.failed && isTotals(current) {
			current.reason, current.failed = "it is a row of totals", false
		}
		r.account(current)
		if spelled.lastPass && i >= shapeRows {
			section.Rows[i].Cells = nil
		}
		if err := r.ctx.Err(); err != nil {
			return err
		}
	}
	r.zoneAssumed = r.zoneAssumed || dates.ZoneAssumed
	return nil
}

func (r *reading) account(row *row) {
	if row.passed {
		return
	}
	r.accounted.add(row.Line)
	if skipped := (imports.Skipped{Line: row.Line, Reason: row.reason}); row.failed && !row.IsWords() {
		r.unreadable = append(r.unreadable, skipped)
	} else if row.reason != "" {
		r.out.Skipped = append(r.out.Skipped, skipped)
	}
}

func (r *reading) zoneUsed() imports.ZoneUsed {
	switch {
	case r.GivenZone != nil:
		return imports.ZoneUsed{Location: r.GivenZone, Source: imports.ZoneGiven}
	case r.zone != nil:
		return imports.ZoneUsed{Location: r.zone, Source: imports.ZoneOfFile}
	}
	return imports.ZoneUsed{Location: cmp.Or(r.BookZone, time.UTC), Source: imports.ZoneOfBook}
}

func (w *row) ok() bool { return w.reason == "" && !w.passed }

// skip leaves out a row that is valid but is not a trade.
func (w *row) skip(format string, args ...any) {
	if w.ok() {
		w.reason = fmt.Sprintf(format, args...)
	}
}

// fail leaves out a row that should have been a trade.
func (w *row) fail(format string, args ...any) {
	if w.ok() {
		w.reason, w.failed = fmt.Sprintf(format, args...), true
	}
}

func (w *row) failAt(column int, problem any) {
	if column == none {
		w.fail("a column that it needs is missing, or its heading was changed")
	}
	w.fail("%s: %v", columnName(w.header, column), problem)
}

func columnName(header tabular.Header, column int) string {
	return cmp.Or(op.Truncate(header.Cell(column), maxTag), columnNumber(column))
}

func columnNumber(column int) string { return fmt.Sprintf("#%d", column+1) }

func (w *row) blank(column int) bool { return tabular.IsBlank(w.Cell(column)) }

// amount is a number that must be there, with its unit.
func (w *row) amount(column int) tabular.Number {
	number, err := w.numbers.Read(w.Row, column)
	switch {
	case w.blank(column):
		w.failAt(column, "the cell is empty")
	case err != nil:
		w.failAt(column, err)
	case number.Unit == "%":
		w.failAt(column, "a percentage is not an amount")
	}
	return number
}

func (w *row) number(column int) decimal.Decimal { return w.amount(column).Value }

// size is a quantity without its sign.
func (w *row) size(column int) decimal.Decimal { return w.number(column).Abs() }

// optional is nil for an empty cell.
func (w *row) optional(column int) *decimal.Decimal {
	if w.blank(column) {
		return nil
	}
	return new(w.number(column))
}

// sum counts an empty cell as 0.
func (w *row) sum(columns ...int) (total decimal.Decimal) {
	for _, column := range columns {
		if !w.blank(column) {
			total = total.Add(w.number(column))
		}
	}
	return total
}

// extra is a number that the trade can do without, or nil if it cannot be read.
func (w *row) extra(column int) *decimal.Decimal {
	if w.blank(column) {
		return nil
	}
	number, err := w.numbers.Read(w.Row, column)
	if err != nil || number.Unit == "%" {
		return nil
	}
	return &number.Value
}

func (w *row) time(m moment) time.Time {
	t, err := w.dates.Read(w.Row, m.date, m.clock)
	if err != nil {
		w.failAt(m.date, err)
	}
	return t
}

func (w *row) side(column int) side {
	s, known := sideOf(w.Cell(column))
	return w.knownSide(column, s, known)
}

func (w *row) knownSide(column int, s side, known bool) side {
	if !known {
		w.failAt(column, tabular.Quote(w.Cell(column))+" is neither a buy nor a sell")
	}
	return s
}

// lineSet is a set of line numbers.
type lineSet map[int]uint64

func (s *lineSet) add(line int) {
	if *s == nil {
		*s = lineSet{}
	}
	(*s)[line/64] |= 1 << (line % 64)
}

func (s *lineSet) has(line int) bool { return (*s)[line/64]&(1<<(line%64)) != 0 }
