// Package barfile finds OHLCV bars in files as platforms export them and people save them.
// It knows where the columns are and what they mean; whether the bars are sound is for package market to judge.
package barfile

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// Reader reads every table of a file that holds bars.
type Reader struct{}

// ReadBars gives at least one row, and refuses a file of which most rows cannot be read.
func (Reader) ReadBars(ctx context.Context, content []byte, hints market.Hints) (*market.File, error) {
	zone, err := hints.Zone()
	if err != nil {
		return nil, err
	}
	opened, err := tabular.Open(ctx, content, hints.Encoding)
	if err != nil {
		return nil, err
	}
	r := &reading{File: &market.File{Warnings: opened.Warnings}, hints: hints, givenZone: zone}
	sheets, err := r.findSheets(ctx, opened.Tables)
	if err != nil {
		return nil, err
	}
	if err := r.chooseSymbol(sheets); err != nil {
		return nil, err
	}
	for _, s := range sheets {
		if err := r.read(ctx, s); err != nil {
			return nil, err
		}
	}
	switch {
	case r.unreadable > len(r.Rows):
		return nil, tabular.Refuse("has %d rows that cannot be read and %d that can, first %s", r.unreadable, len(r.Rows), r.firstUnreadable)
	case len(r.Rows) == 0:
		return nil, tabular.Refuse("has headings but no bars")
	}
	return r.File, nil
}

// sheet is some rows that have one layout.
type sheet struct {
	tabular.Section
	layout
	// part names the table, if the file has several with bars.
	part string
}

func (r *reading) findSheets(ctx context.Context, tables []*tabular.Table) ([]*sheet, error) {
	var sheets []*sheet
	var others []*tabular.Table
	var refusal error
	for _, table := range tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		found, err := sheetsOf(table, r.hints.Filename)
		if len(found) == 0 {
			others, refusal = append(others, table), cmp.Or(refusal, err)
		}
		sheets = append(sheets, found...)
	}
	if len(sheets) == 0 {
		return nil, cmp.Or(refusal, tabular.Refuse("has no bars: it needs columns for the time, open, high, low and close, under those headings or in that order. It starts with %s",
			tabular.Quote(tables[0].Rows[0].Cell(0))))
	}
	if len(tables)-len(others) > 1 {
		for _, s := range sheets {
			s.part = s.Table.Label()
		}
	}
	for _, table := range others {
		// Do not warn about tiny tables: JSON and XML wrap their records in elements that hold no data.
		if len(table.Rows) > 2 {
			r.Warn("%s has no bars, and was not read.", tabular.Quote(table.Label()))
		}
	}
	return sheets, nil
}

// sheetsOf splits a table at its headings. Every row that could be a bar ends
// up in a sheet, even one above the first headings.
func sheetsOf(table *tabular.Table, filename string) ([]*sheet, error) {
	sections := table.Sections(func(h tabular.Header) bool { return len(missingPrices(h)) <= 2 })
	if len(sections) == 0 {
		return headlessSheet(table, filename)
	}
	var sheets []*sheet
	rest := withoutTitles(table.Rows)
	for i, section := range sections {
		end := len(rest)
		if i+1 < len(sections) {
			end = max(0, slices.IndexFunc(rest, func(row tabular.Row) bool { return slices.Equal(row.Cells, sections[i+1].Cells) }))
		}
		section.Rows, rest = rest[:end], rest[end:]
		if i > 0 {
			section.Rows = withoutTitles(section.Rows)
		}
		if len(section.Rows) == 0 && len(sections) > 1 {
			continue
		}
		columns, err := headedLayout(section)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, &sheet{Section: section, layout: columns})
	}
	return sheets, nil
}

// withoutTitles drops the titles and headings at the top: a row that has a time and a price is neither.
func withoutTitles(rows []tabular.Row) []tabular.Row {
	for len(rows) > 0 && (rows[0].Line == 0 || rows[0].IsWords() || len(rows[0].Filled()) < 2 || len(rows[0].Filled()) < leastCells && !isTime(rows[0].Cell(0))) {
		rows = rows[1:]
	}
	return rows
}

func (r *reading) decimalMark(s *sheet) imports.DecimalMark {
	if s.Table.Kind == tabular.JSON {
		return cmp.Or(r.hints.DecimalMark, imports.Point)
	}
	return r.hints.DecimalMark
}
