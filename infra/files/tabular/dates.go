package tabular

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

// DateRules is what the caller or the format knows about a file's dates.
type DateRules struct {
	// Given is the caller's answer, and Usual the platform's fixed order. Either may be blank.
	Given, Usual imports.DateOrder
	// Zone applies to a time when neither its cell nor its heading names a zone.
	Zone *time.Location
	// ZoneOf, if it is set, gives the cell that names a row's own zone.
	ZoneOf func(Row) string
}

// Dates reads the dates of a section's columns.
type Dates struct {
	header Header
	order  imports.DateOrder
	zone   *time.Location
	zoneOf func(Row) string
	// ZoneAssumed is set once a time has been read in the rules' zone.
	ZoneAssumed bool
	// Clock is the zone of the latest time that was written with no offset, or nil.
	Clock *time.Location
}

// Read reads a row's date, with its time from the same cell or else the clock column, which may be [None].
// The result is in UTC, to the microsecond.
func (d *Dates) Read(row Row, date, clock int) (time.Time, error) {
	cell := row.Cell(date)
	written, ok := parseDate(cell)
	if text := row.Cell(clock); ok && text != "" && clock != date {
		written, ok = written.withClock(text)
		cell += " " + text
	}
	day, exists := written.date(cmp.Or(written.order, d.order))
	if !ok || !exists {
		return time.Time{}, fmt.Errorf("%s is not a date", Quote(cell))
	}
	wall := day.Add(written.clock).Truncate(time.Microsecond)
	if written.zoned && written.place == nil {
		return wall.Add(-time.Duration(written.offset) * time.Second), nil
	}
	zone := cmp.Or(written.place, d.header.zones[clock], d.header.zones[date])
	if zone == nil && d.zoneOf != nil && !IsBlank(d.zoneOf(row)) {
		if zone = zoneNamed(d.zoneOf(row)); zone == nil {
			return time.Time{}, fmt.Errorf("%s is not a time zone such as America/New_York or +02:00", Quote(d.zoneOf(row)))
		}
	}
	if zone == nil {
		zone, d.ZoneAssumed = d.zone, true
	}
	d.Clock = zone
	return op.InZone(wall, zone).UTC(), nil
}

// withClock takes the time of day from another cell. If that cell has a date too, its date replaces d's.
func (d writtenDate) withClock(text string) (writtenDate, bool) {
	if allDigits(text) && (len(text) == 5 || len(text) == 6) {
		// A spreadsheet drops the zero that starts 093000.
		text = fmt.Sprintf("%06s", text)
		text = text[:2] + ":" + text[2:4] + ":" + text[4:]
	}
	if !IsClock(text) {
		return parseDate(text)
	}
	clock, _ := scanDate(text)
	d.clock, d.hasClock = clock.clock, true
	if clock.zoned {
		d.offset, d.place, d.zoned = clock.offset, clock.place, true
	}
	return d, true
}

// orderSet has a bit for each of dateOrders.
type orderSet uint8

var dateOrders = []imports.DateOrder{imports.DayFirst, imports.MonthFirst, imports.YearFirst}

const everyOrder orderSet = 1<<3 - 1

func setOf(order imports.DateOrder) orderSet {
	for i, known := range dateOrders {
		if known == order {
			return 1 << i
		}
	}
	return 0
}

// only returns the set's order if it has exactly one, and otherwise "".
func (o orderSet) only() imports.DateOrder {
	for _, order := range dateOrders {
		if o == setOf(order) {
			return order
		}
	}
	return ""
}

// orders returns the orders of day, month and year in which this is a real date.
func (d *writtenDate) orders() (set orderSet) {
	for i, order := range dateOrders {
		if d.order == "" || d.order == order {
			if _, exists := d.date(order); exists {
				set |= 1 << i
			}
		}
	}
	return set
}

// orderEvidence collects what a table's ambiguous dates show about the order of day and month.
type orderEvidence struct {
	possible orderSet
	// first is the first such date, and narrowed the last that ruled an order out.
	first, narrowed example
	separator       byte
	// differs is a date whose day and month are not the same.
	differs example
}

func (o *orderEvidence) see(line int, cell string) {
	if len(cell) < len("1/1/26") || allDigits(cell[:4]) {
		return
	}
	written, ok := scanDate(cell)
	if !ok || written.order != "" || written.orders() == 0 {
		return
	}
	if !o.first.found() {
		o.first, o.separator = example{line, cell}, written.separator
	}
	if narrower := o.possible & written.orders(); narrower != o.possible && o.possible != 0 {
		o.possible, o.narrowed = narrower, example{line, cell}
	}
	if written.parts[0] != written.parts[1] {
		o.differs = cmp.Or(o.differs, example{line, cell})
	}
}

// Dates decides whether days or months come first: from the columns, else the given order, the table's
// other dates, or the platform's order. If it is still open, it asks.
func (s Section) Dates(rules DateRules, columns ...int) (*Dates, error) {
	evidence := orderEvidence{possible: everyOrder}
	for _, row := range s.Rows {
		for _, column := range columns {
			evidence.see(row.Line, row.Cell(column))
		}
	}
	dates := &Dates{header: s.Header, zone: rules.Zone, zoneOf: rules.ZoneOf, order: rules.Given}
	switch {
	case !evidence.first.found():
		return dates, nil
	case evidence.possible == 0:
		return nil, Refuse("writes some dates with the day first and some with the month first, such as %s: make them all alike", evidence.narrowed)
	case rules.Given != "" && evidence.possible&setOf(rules.Given) == 0:
		return nil, op.Invalid(string(imports.AskDateOrder), "cannot be %s, because the file has %s", rules.Given, evidence.narrowed)
	case rules.Given != "":
		return dates, nil
	}
	// Only dashes are used with a short year first.
	if others := evidence.possible &^ setOf(imports.YearFirst); evidence.separator != '-' && others != 0 {
		evidence.possible = others
	}
	if dates.order = evidence.possible.only(); dates.order == "" {
		dates.order = s.Table.orderElsewhere(evidence)
	}
	if dates.order == "" {
		dates.order = evidence.conventional(rules.Usual)
	}
	if dates.order == "" {
		return nil, evidence.ask()
	}
	return dates, nil
}

// orderElsewhere infers the order from the rest of the table. It first uses every cell that is written like the
// ambiguous dates. Then it prefers the order that puts them near an unambiguous date in the same row.
func (t *Table) orderElsewhere(evidence orderEvidence) imports.DateOrder {
	// A trade's date and its settlement are this close.
	const near = 5 * 24 * time.Hour
	possible, beside := evidence.possible, evidence.possible
	for _, row := range t.Rows {
		var certain time.Time
		var ambiguous *writtenDate
		for _, cell := range row.Cells {
			written, ok := scanDate(cell)
			switch {
			case !ok || written.orders() == 0 || allDigits(cell):
			case written.order != "":
				certain, _ = written.date(written.order)
			case written.separator == evidence.separator:
				possible &= written.orders()
				ambiguous = &written
			}
		}
		if ambiguous == nil || certain.IsZero() {
			continue
		}
		for _, order := range dateOrders {
			if date, _ := ambiguous.date(order); date.Sub(certain).Abs() > near {
				beside &^= setOf(order)
			}
		}
	}
	return cmp.Or(possible.only(), (possible & beside).only())
}

func (o *orderEvidence) conventional(usual imports.DateOrder) imports.DateOrder {
	dayOrMonth := setOf(imports.DayFirst) | setOf(imports.MonthFirst)
	switch {
	case o.possible == dayOrMonth && (!o.differs.found() || o.separator == '.'):
		// Either the order makes no difference, or the dots show it: no country writes 12.31.2026.
		return imports.DayFirst
	case o.possible&setOf(usual) != 0:
		return usual
	}
	return ""
}

func (o *orderEvidence) ask() error {
	shown := cmp.Or(o.differs, o.first)
	written, _ := scanDate(shown.cell)
	question := imports.Question{Parameter: imports.AskDateOrder}
	var readings []string
	for _, order := range dateOrders {
		if date, _ := written.date(order); o.possible&setOf(order) != 0 {
			label := date.Format("2 January 2006")
			question.Choices = append(question.Choices, imports.Choice{Value: string(order), Label: label})
			readings = append(readings, fmt.Sprintf("%s for %s", order, label))
		}
	}
	question.Text = fmt.Sprintf("The file's dates read more than one way. Which day is %s? Give date_order as %s.", shown, strings.Join(readings, ", or "))
	return imports.Ask(question)
}
