package statement

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// shapeRows are enough of a section to show its shape, even after a long run of deposits or cancelled orders.
const shapeRows = 2000

func firstRows(s tabular.Section) []tabular.Row { return s.Rows[:min(len(s.Rows), shapeRows)] }

// isUnits reports whether at most half of a row's words are distinct, as in a row of units under the headings.
func isUnits(h tabular.Header) bool {
	words := h.Filled()
	count := len(words)
	slices.Sort(words)
	return len(slices.Compact(words))*2 <= count
}

// labelled returns the cell that follows the first cell with one of the labels. The labels must already be folded.
func labelled(rows []tabular.Row, labels ...string) string {
	for _, row := range rows {
		if len(row.Cells) == 0 || row.Cells[0] != "" && row.Cells[0][0] <= '9' {
			// Skip rows that start with a ticket or a date. They are the trades, which make up most of a report.
			continue
		}
		cells := row.Filled()
		for i := range len(cells) - 1 {
			if oneOf(cells[i], labels...) {
				return cells[i+1]
			}
		}
	}
	return ""
}

// statedNumber reads one of a report's own totals, which stands in no column.
func statedNumber(cell string) (decimal.Decimal, bool) {
	number, err := tabular.ParseNumber(cell, imports.Point)
	if err != nil {
		number, err = tabular.ParseNumber(cell, imports.Comma)
	}
	return number.Value, err == nil && number.Unit != "%"
}
