package statement

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// shapeRows are enough of a section to show its shape, even after a long run of deposits or cancelled orders.
const shapeRows = 2000

func firstRows(s tabular.Section) []tabular.Row { return s.Rows[:min(len(s.Rows), shapeRows)] }

// isUnits reports whether a row of words only repeats itself, as a row of units under the headings does.
func isUnits(h tabular.Header) bool {
	words := h.Filled()
	count := len(words)
	slices.Sort(words)
	return len(slices.Compact(words))*2 <= count
}

// labelled is the cell after the first that has one of the labels, which are folded.
func labelled(rows []tabular.Row, labels ...string) string {
	for _, row := range rows {
		if len(row.Cells) == 0 || row.Cells[0] != "" && row.Cells[0][0] <= '9' {
			// A report's trades start with a ticket or a date, and are most of its rows.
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

// checkRealized compares a platform's realised P&L before fees, by symbol, with the pairing of the fills.
// Platforms differ on which lot a sale closes, so only a symbol that starts and ends flat can be compared.
func (r *reading) checkRealized(realized map[string]decimal.Decimal) {
	r.putInOrder()
	pairing := imports.Pair(r.out.Fills)
	for _, fill := range slices.Concat(pairing.Open, pairing.Unmatched) {
		delete(realized, fill.Symbol)
	}
	var stated, found decimal.Decimal
	count := 0
	for _, amount := range realized {
		stated = stated.Add(amount)
	}
	for _, trade := range pairing.Trades {
		if _, flat := realized[trade.Symbol]; flat {
			found, count = found.Add(trade.PnL).Add(*trade.Fees), count+1
		}
	}
	if count > 0 {
		r.check("the realised P&L before fees of the symbols that end flat", stated, found, imports.Rounding(count))
	}
}
