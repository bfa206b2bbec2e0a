// Package returns finds the one column of returns, equity or prices in a table, and its dates if it has any.
package returns

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

const (
	// mostUnreadable is the share of rows that may be garbled, beyond a footer or two, before the rest cannot be trusted either.
	mostUnreadable, footerRows = 0.05, 3
	// leastUsualPercent is the typical move below which numbers headed "%" may really be
	// fractions, since a spreadsheet shows 1% but stores 0.01.
	leastUsualPercent = 0.05
)

// Reader implements [validation.ColumnReader].
type Reader struct{}

// ReadColumn reads the column that the options name, or else the one that the headings point to.
func (Reader) ReadColumn(ctx context.Context, content []byte, options validation.Options) (validation.Column, error) {
	file, err := tabular.Open(ctx, content, options.Encoding)
	if err != nil {
		return validation.Column{}, err
	}
	l, err := chooseTable(ctx, file.Tables, options.Part)
	if err != nil {
		return validation.Column{}, err
	}
	at, err := l.chooseColumn(options.Column)
	if err != nil {
		return validation.Column{}, err
	}
	column, err := l.read(ctx, at, options)
	column.Warnings = file.Warnings
	return column, err
}

func chooseTable(ctx context.Context, tables []*tabular.Table, part string) (layout, error) {
	var found []layout
	var labels []string
	for _, table := range tables {
		if err := ctx.Err(); err != nil {
			return layout{}, err
		}
		l := layOut(table)
		if len(l.numeric) == 0 {
			continue
		}
		if part != "" && strings.EqualFold(table.Label(), part) {
			return l, nil
		}
		found, labels = append(found, l), append(labels, tabular.Quote(table.Label()))
	}
	switch {
	case len(found) == 0:
		return layout{}, tabular.Refuse("is not a trade log that Ballast knows, and has no column of numbers: send a date and a return on each line, such as 2026-03-02,0.004")
	case len(found) > 1, part != "" && found[0].Table.Label() != "":
		return layout{}, op.Invalid(string(imports.AskPart), "must name the table to read: %s", list(labels))
	}
	return found[0], nil
}

func (l layout) read(ctx context.Context, at int, options validation.Options) (validation.Column, error) {
	cells, err := l.newCellReader(at, options.Spelling)
	if err != nil {
		return validation.Column{}, err
	}
	column := validation.Column{Name: l.name(at), Dated: l.date != tabular.None, Skipped: l.above}
	var garbled []imports.Skipped
	for _, row := range l.Rows {
		if err := cmp.Or(ctx.Err(), l.checkWidth(row)); err != nil {
			return validation.Column{}, err
		}
		read, err := cells.read(row)
		if err == nil {
			column.Rows = append(column.Rows, read)
			continue
		}
		skipped := imports.Skipped{Line: row.Line, Reason: err.Error()}
		if column.Skipped = append(column.Skipped, skipped); !tabular.IsMissing(row.Cell(at)) {
			garbled = append(garbled, skipped)
		}
	}
	if len(column.Rows) == 0 && len(garbled) == 0 {
		return validation.Column{}, tabular.Refuse("has no number in column %s", column.Name)
	}
	if len(column.Rows) == 0 || float64(len(garbled)) > footerRows+mostUnreadable*float64(len(l.Rows)) {
		return validation.Column{}, tabular.Refuse("has %d of %d rows that cannot be read, such as line %d: %s", len(garbled), len(l.Rows), garbled[0].Line, garbled[0].Reason)
	}
	return column, cells.interpret(&column, l.Cell(at), options.Values)
}

// checkWidth catches a number that was split in two at a decimal comma. Its
// first half would otherwise pass as the whole value.
func (l layout) checkWidth(row tabular.Row) error {
	if extra := row.Cell(len(l.Cells)); len(l.Cells) > 0 && tabular.IsNumber(extra) {
		return tabular.Refuse("has a number under no heading on line %d: head every column, and put numbers with commas in quotes", row.Line)
	}
	return nil
}

// cellReader reads one column's rows, and remembers the units that they were written with.
type cellReader struct {
	layout
	at      int
	numbers tabular.Numbers
	dates   *tabular.Dates
	// zone is nil unless the caller named one.
	zone *time.Location

	// The first line of each way to write a number other than zero, or 0 if there is none.
	percentLine, moneyLine, bareLine int
}

func (l layout) newCellReader(at int, spelling imports.Spelling) (*cellReader, error) {
	c := &cellReader{layout: l, at: at}
	var err error
	if c.zone, err = spelling.Zone(); err != nil {
		return nil, err
	}
	if c.numbers, err = l.Numbers(spelling.DecimalMark, at); err != nil {
		return nil, err
	}
	c.dates, err = l.Dates(tabular.DateRules{Given: spelling.DateOrder, Zone: cmp.Or(c.zone, time.UTC)}, l.date)
	return c, err
}

func (c *cellReader) read(row tabular.Row) (validation.Row, error) {
	if tabular.IsMissing(row.Cell(c.at)) {
		return validation.Row{}, fmt.Errorf("column %s has no value", c.name(c.at))
	}
	number, err := c.numbers.Read(row, c.at)
	if err != nil {
		return validation.Row{}, err
	}
	read := validation.Row{Line: row.Line, Value: number.Value.InexactFloat64()}
	if c.date != tabular.None {
		if read.Time, err = c.dates.Read(row, c.date, c.clock); err != nil {
			return validation.Row{}, err
		}
		// Midnight in Tokyo is the day before in UTC, and the row is about the day that it shows.
		read.Time = read.Time.In(cmp.Or(c.zone, tabular.WrittenZone(row.Cell(c.date)), c.HeadedZone(c.date), time.UTC))
	}
	switch {
	case read.Value == 0:
	case number.Unit == "%":
		c.percentLine = cmp.Or(c.percentLine, row.Line)
	case number.Unit != "":
		c.moneyLine = cmp.Or(c.moneyLine, row.Line)
	default:
		c.bareLine = cmp.Or(c.bareLine, row.Line)
	}
	return read, nil
}

// interpret says what the column holds, from its heading and its units.
func (c *cellReader) interpret(column *validation.Column, heading string, stated validation.Values) error {
	column.Values = valuesOf(heading)
	values := cmp.Or(stated, column.Values)
	inMoney := values == validation.Equity || values == validation.Amounts
	switch {
	case c.percentLine > 0 && c.bareLine+c.moneyLine > 0:
		return tabular.Refuse("has a percent sign on line %d and none on line %d: write them all alike", c.percentLine, cmp.Or(c.bareLine, c.moneyLine))
	case stated == validation.Amounts && cumulativeWords.MatchString(tabular.Fold(heading)):
		return op.Invalid("values", "cannot be pnl, since column %s is a running total: send each row's own P&L, or add the starting equity to every row and give equity", column.Name)
	case c.moneyLine > 0 && !inMoney:
		return op.Invalid("values", "must be equity or pnl, because line %d has an amount of money, which is not a fractional return", c.moneyLine)
	case c.percentLine > 0:
		column.InPercent = true
		if column.Values == validation.Equity {
			column.Values = "" // a percentage under "Portfolio value" is its change
		}
	case stated == "" && moneyWords.MatchString(tabular.Fold(heading)):
		return op.Invalid("values", "must say what column %s holds: pnl for amounts of money, or fraction or percent for returns", column.Name)
	case saysPercent(heading) && !inMoney && stated != validation.Fractions:
		column.InPercent = true
		if stated == "" && usualSize(column.Rows) < leastUsualPercent {
			return op.Invalid("values", "must say whether column %s holds percent or fraction: it is headed as percent, but its numbers are as small as fractions", column.Name)
		}
	}
	if column.Values == validation.Cumulative && startsFromOne(*column) {
		column.Values = validation.Equity
	}
	return nil
}

// usualSize is the median of the values that are not zero, without their signs.
func usualSize(rows []validation.Row) float64 {
	var sizes []float64
	for _, row := range rows {
		if row.Value != 0 {
			sizes = append(sizes, math.Abs(row.Value))
		}
	}
	if len(sizes) == 0 {
		return math.Inf(1)
	}
	return stats.Quantile(sizes, 0.5)
}

// startsFromOne reports whether a cumulative column is the growth of 1 (or of 100). The same
// headings are used for a cumulative return, which starts from 0.
func startsFromOne(column validation.Column) bool {
	halfway := 0.5
	if column.InPercent {
		halfway = 50
	}
	return slices.MinFunc(column.Rows, func(a, b validation.Row) int { return a.Time.Compare(b.Time) }).Value > halfway
}

// list joins the first few names for a message.
func list(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
