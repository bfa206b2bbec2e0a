package statement

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mtPreamble is the rows above a report's first table.
func mtPreamble(table *tabular.Table) []tabular.Row {
	sections := mtSections(table)
	if len(sections) == 0 {
		return nil
	}
	end := slices.IndexFunc(table.Rows, func(row tabular.Row) bool {
		return row.Line == sections[0].Line && slices.Equal(row.Cells, sections[0].Cells)
	})
	return table.Rows[:max(end, 0)]
}

// mtCurrency matches "Currency: USD", a "USD" of its own, and MetaTrader 5's "1234 (USD, Server, demo, Hedge)".
var mtCurrency = regexp.MustCompile(`(?:^|[:：] ?)([A-Z]{3,5})$|\d \(([A-Z]{3,5})[,;]|(?i:currency): ?([A-Z]{3,5})\b`)

var (
	// mtMode matches the kind of account in MetaTrader 5's "(USD, Server, demo, Hedge)".
	mtMode = regexp.MustCompile(`[,;] ?(demo|contest|real)[,;)]`)
	// mtDemo matches a demo account's name in the terminal's languages. MetaTrader 4 has no other mark of one.
	mtDemo = regexp.MustCompile(`(?i)(?:^|\PL)(?:d[eé]mo(?:konto|account|stración|stracion|nstração|nstration)?|демо(?:счет|счёт)?)(?:$|\PL)|模拟|模擬|デモ|데모`)
)

func readMTAccount(r *reading) {
	heading := []string{r.table.Name, r.table.Preface}
	for _, row := range mtPreamble(r.table) {
		for _, cell := range row.Filled() {
			// Only a code that is known may stand alone, where it could also be a name or a symbol.
			if match := mtCurrency.FindStringSubmatch(cell); match != nil && (match[1] == "" || tabular.IsCurrency(match[1])) {
				r.currency = match[1] + match[2] + match[3]
			}
			heading = append(heading, cell)
		}
	}
	text := strings.Join(heading, "\n")
	if mode := mtMode.FindStringSubmatch(text); mode != nil && mode[1] != "real" || mode == nil && mtDemo.MatchString(text) {
		r.out.Provenance = ledger.Paper
	}
}

// mtNetProfit finds a report's net profit by its label or else, in any language, as the
// first of three labelled figures that is the sum of the next two: the gross profit and the gross loss.
func mtNetProfit(rows []tabular.Row) (decimal.Decimal, bool) {
	if net, stated := statedNumber(labelled(rows, "totalnetprofit", "closedtradepl")); stated {
		return net, true
	}
	addsUp := func(figures []decimal.Decimal) bool {
		return len(figures) == 3 && figures[1].Sign() >= 0 && figures[2].Sign() <= 0 &&
			!figures[1].Equal(figures[2]) && figures[0].Equal(figures[1].Add(figures[2]))
	}
	var down []decimal.Decimal
	for _, row := range rows {
		var across []decimal.Decimal
		for pair := range slices.Chunk(row.Filled(), 2) {
			figure, stated := statedNumber(pair[len(pair)-1])
			if !stated || tabular.IsNumber(pair[0]) || tabular.IsDate(pair[0]) {
				break
			}
			across = append(across, figure)
		}
		if addsUp(across) {
			return across[0], true
		}
		if len(across) > 0 {
			if down = append(down[max(len(down)-2, 0):], across[0]); addsUp(down) {
				return down[0], true
			}
		}
	}
	return decimal.Zero, false
}

// checkMTNetProfit compares the report's net profit with the trades' P&L plus unclosed, which is what it has
// booked on positions that are still open.
func checkMTNetProfit(r *reading, unclosed decimal.Decimal, tolerance decimal.Decimal) {
	if net, stated := mtNetProfit(r.table.Rows); stated {
		r.check("the total net profit", net, r.netPnL().Add(unclosed), tolerance)
	}
}

// mtPeriod matches a tester's "H4 (2019.01.01 - 2023.10.17)".
var mtPeriod = regexp.MustCompile(`\(\d{4}\.\d\d\.\d\d - \d{4}\.\d\d\.\d\d\)`)

func isMTTester(table *tabular.Table) bool {
	marks := func(text string) bool { return strings.Contains(text, "Strategy Tester") || mtPeriod.MatchString(text) }
	return marks(table.Name) || slices.ContainsFunc(mtPreamble(table), func(row tabular.Row) bool { return slices.ContainsFunc(row.Cells, marks) })
}
