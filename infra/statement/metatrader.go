package statement

import (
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
		return []int{
			s.Column("commission", "commissions", "commis", "comm"), s.Column("taxes", "tax"), s.Column("fee", "fees"),
			s.Column("swap", "swaps", "r/o swap", "storage", "rollover"),
		}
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
	// A journal may put other things in the same places. A report heads both prices alike, and has stops between them.
	isReport := p.english || p.Cell(p.entryPrice) == p.Cell(p.exitPrice) || p.Table.Kind == tabular.HTML && p.Has("s/l", "t/p")
	return isReport && p.pnl != none && p.size != none && p.hasRow(func(row tabular.Row) bool {
		return p.isPosition(row) && tabular.IsDate(row.Cell(p.exitAt)) && tabular.IsNumber(row.Cell(p.exitPrice))
	})
}

func (p mtPositions) spelling() spelling {
	return spelling{numbers: append([]int{p.size, p.entryPrice, p.exitPrice, p.pnl}, p.costs...), dates: []int{p.entryAt, p.exitAt}}
}

// readClosed adds a trade for each closed position, and returns the P&L of the rows that it leaves out, which the report's total has too.
// One that is partly closed would be counted twice if it were added now and again when it closed.
func (p mtPositions) readClosed(r *reading, stillOpen map[string]bool) (leftOut decimal.Decimal, err error) {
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
		switch {
		case stillOpen[row.Cell(p.id)] || divided && size != whole:
			leftOut = leftOut.Add(net)
			row.skip("the position is only partly closed: a report from after it closes will add it")
		case row.number(p.entryPrice).IsZero() && row.number(p.exitPrice).IsZero():
			leftOut = leftOut.Add(net)
			row.skip("it has no prices, as a broker's sum of archived trades has none")
			r.warn("Rows with no prices are sums or adjustments, not trades, so their profit is left out.")
		}
		lots, err := tabular.ParseNumber(size, row.numbers.Mark(p.size))
		if err != nil {
			row.failAt(p.size, err)
		} else if lots.Value.IsZero() && net.IsZero() {
			row.skip("its size is 0, as is that of a position that was closed by another")
		}
		r.addTrade(row, imports.Trade{Ref: r.ref(row.Cell(p.id)), Facts: memory.Facts{
			Symbol: row.Cell(p.symbol), Direction: row.side(p.kind).direction, LotSize: &lots.Value, PnL: net, Fees: new(costs.Neg()),
			EntryPrice: row.number(p.entryPrice), EntryAt: new(row.time(at(p.entryAt))),
			ExitPrice: row.number(p.exitPrice), ExitAt: new(row.time(at(p.exitAt))),
		}})
	})
	return leftOut, err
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
