package statement

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// mtSection is a table of a MetaTrader report. A terminal translates its headings but keeps
// their order, so a column is found by its name in English, and by its place in any other language.
type mtSection struct {
	tabular.Section
	english bool
	// places has the column of each heading.
	places []int
}

func mtSections(table *tabular.Table) []mtSection {
	const fewestHeadings = 7
	var sections []mtSection
	for _, s := range table.Sections(func(h tabular.Header) bool { return len(h.Filled()) >= fewestHeadings && !isUnits(h) }) {
		section := mtSection{Section: s, english: s.Has("type", "price")}
		// Places mean something only in a report. A bare table of the same width may hold anything.
		if table.Kind == tabular.HTML || s.Line != table.Rows[0].Line {
			for column, heading := range s.Cells {
				if heading != "" {
					section.places = append(section.places, column)
				}
			}
		}
		sections = append(sections, section)
	}
	return sections
}

// column counts a negative place from the end.
func (s mtSection) column(place int, names ...string) int {
	if place < 0 {
		place += len(s.places)
	}
	switch {
	case s.english:
		return s.Column(names...)
	case place < 0 || place >= len(s.places):
		return none
	}
	return s.places[place]
}

// second is the later of two columns that share a name.
func (s mtSection) second(place int, name string) int {
	if !s.english {
		return s.column(place)
	}
	if columns := s.Columns(name); len(columns) == 2 {
		return columns[1]
	}
	return none
}

// costs are the columns between two places, all of which add to the profit.
func (s mtSection) costs(from, to int) []int {
	if s.english {
		return []int{s.Column("commission", "commis", "comm"), s.Column("taxes"), s.Column("fee"), s.Column("swap")}
	}
	if to += len(s.places); from > to {
		return nil
	}
	return s.places[from:to]
}

func (s mtSection) hasRow(matches func(tabular.Row) bool) bool {
	return slices.ContainsFunc(firstRows(s.Section), matches)
}

// mtPositions is the layout of a list of positions, closed or open.
type mtPositions struct {
	mtSection
	id, symbol, kind, size                      int
	entryAt, entryPrice, exitAt, exitPrice, pnl int
	costs                                       []int
}

func (p mtPositions) isPosition(row tabular.Row) bool {
	return isSide(row.Cell(p.kind)) && tabular.IsDate(row.Cell(p.entryAt)) && tabular.IsNumber(row.Cell(p.id))
}

func (p mtPositions) areClosed() bool {
	return p.pnl != none && p.size != none && p.hasRow(func(row tabular.Row) bool {
		return p.isPosition(row) && tabular.IsDate(row.Cell(p.exitAt)) && tabular.IsNumber(row.Cell(p.exitPrice))
	})
}

func (p mtPositions) spelling() spelling {
	return spelling{numbers: append([]int{p.size, p.entryPrice, p.exitPrice, p.pnl}, p.costs...), dates: []int{p.entryAt, p.exitAt}}
}

// readClosed adds a trade for each position but those that are partly closed, and returns what those have made so far.
// One would be counted twice if it were added now and again when it closed.
func (p mtPositions) readClosed(r *reading, stillOpen map[string]bool) (partial decimal.Decimal, err error) {
	err = r.each(p.Section, p.spelling(), func(row *row) {
		if !isSide(row.Cell(p.kind)) {
			if row.passed = !tabular.IsDate(row.Cell(p.entryAt)); !row.passed {
				row.skip("it is of the type %s, not a trade", tabular.Quote(row.Cell(p.kind)))
			}
			return
		}
		costs := row.sum(p.costs...)
		net := row.number(p.pnl).Add(costs)
		size, whole, divided := strings.Cut(row.Cell(p.size), " / ")
		if stillOpen[row.Cell(p.id)] || divided && size != whole {
			partial = partial.Add(net)
			row.skip("the position is only partly closed: a report from after it closes will add it")
		}
		lots, err := tabular.ParseNumber(size, row.numbers.Mark(p.size))
		if err != nil {
			row.failAt(p.size, err)
		}
		r.addTrade(row, imports.Trade{Ref: r.ref(row.Cell(p.id)), Facts: memory.Facts{
			Symbol: row.Cell(p.symbol), Direction: row.side(p.kind).direction, LotSize: &lots.Value, PnL: net, Fees: new(costs.Neg()),
			EntryPrice: row.number(p.entryPrice), EntryAt: new(row.time(at(p.entryAt))),
			ExitPrice: row.number(p.exitPrice), ExitAt: new(row.time(at(p.exitAt))),
		}})
	})
	return partial, err
}

// readOpen notes the open positions, whose market price stands about where a closed one has its exit, and adds their ids.
func (p mtPositions) readOpen(r *reading, ids map[string]bool) error {
	isOpen := func(row tabular.Row) bool {
		return p.isPosition(row) && tabular.IsNumber(row.Cell(p.size)) && !tabular.IsDate(row.Cell(p.exitAt))
	}
	if p.pnl == none || !p.hasRow(isOpen) {
		return nil
	}
	return r.each(p.Section, spelling{numbers: []int{p.size}}, func(row *row) {
		if row.passed = !isOpen(row.Row); !row.passed {
			ids[row.Cell(p.id)] = true
			r.addOpen(row, row.Cell(p.symbol), row.side(p.kind).direction, row.size(p.size))
		}
	})
}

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
var mtCurrency = regexp.MustCompile(`(?:^|[:：] ?)([A-Z]{3,5})$|\d \(([A-Z]{3,5}),|(?i:currency): ?([A-Z]{3,5})\b`)

func readMTAccount(r *reading) {
	for _, row := range mtPreamble(r.table) {
		for _, cell := range row.Filled() {
			// Only a code that is known may stand alone, where it could also be a name or a symbol.
			if match := mtCurrency.FindStringSubmatch(cell); match != nil && (match[1] == "" || tabular.IsCurrency(match[1])) {
				r.currency = match[1] + match[2] + match[3]
			}
			if strings.Contains(cell, ", demo,") || strings.Contains(cell, ", demo)") {
				r.out.Provenance = memory.Paper
			}
		}
	}
}

// mtNetProfit finds a report's net profit by its label or else, in any language, as the
// first of three labelled figures that is the sum of the next two: the gross profit and the gross loss.
func mtNetProfit(rows []tabular.Row) (decimal.Decimal, bool) {
	if net, stated := statedNumber(labelled(rows, "totalnetprofit")); stated {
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

// checkMTNetProfit counts, beside the trades, what the report has booked on positions that are still open.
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
