package statement

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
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
		// Find columns by position only in a real report. A bare table of the same width could hold anything.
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

// require refuses a section in which any of the named columns was not found.
func (s mtSection) require(columns map[string]int) error {
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if columns[name] == none {
			return tabular.Refuse("is a MetaTrader report whose headings on line %d lack %s: restore the heading, or export the report again", s.Line, name)
		}
	}
	return nil
}

func (s mtSection) hasRow(matches func(tabular.Row) bool) bool {
	return slices.ContainsFunc(firstRows(s.Section), matches)
}

// mtPositions is the layout of a list of positions, closed or open.
type mtPositions struct {
	mtSection
	id, symbol, kind, size, stop                int
	entryAt, entryPrice, exitAt, exitPrice, pnl int
	costs                                       []int
}

func (p mtPositions) isPosition(row tabular.Row) bool {
	return isSide(row.Cell(p.kind)) && tabular.IsDate(row.Cell(p.entryAt)) && tabular.IsNumber(row.Cell(p.id))
}

func (p mtPositions) areClosed() bool {
	// A journal can have the same width with other columns. In a report, both prices
	// have the same heading, with the stops between them.
	isReport := p.english || p.Cell(p.entryPrice) == p.Cell(p.exitPrice) || p.Table.Kind == tabular.HTML && p.Has("s/l", "t/p")
	return isReport && p.pnl != none && p.size != none && p.hasRow(func(row tabular.Row) bool {
		return p.isPosition(row) && tabular.IsDate(row.Cell(p.exitAt)) && tabular.IsNumber(row.Cell(p.exitPrice))
	})
}

func (p mtPositions) spelling() spelling {
	return spelling{numbers: append([]int{p.size, p.stop, p.entryPrice, p.exitPrice, p.pnl}, p.costs...), dates: []int{p.entryAt, p.exitAt}}
}

// readClosed adds a trade for each closed position. It skips one that is only partly closed, which would be counted again
// when it closed fully. It returns the P&L of the skipped rows, because the report's total includes it.
func (p mtPositions) readClosed(r *reading, stillOpen map[string]bool) (leftOut decimal.Decimal, err error) {
	if err := p.require(map[string]int{
		"Type": p.kind, "Size or Volume": p.size, "Item or Symbol": p.symbol, "Open Time": p.entryAt, "Close Time": p.exitAt, "a Price": p.exitPrice, "Profit": p.pnl,
	}); err != nil {
		return leftOut, err
	}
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
		r.addTrade(row, imports.Trade{Ref: r.ref(row.Cell(p.id)), Facts: ledger.Facts{
			StopLoss: stopIn(row, p.stop),
			Symbol:   row.Cell(p.symbol), Direction: row.side(p.kind).direction, LotSize: &lots.Value, PnL: net, Fees: new(costs.Neg()),
			EntryPrice: row.number(p.entryPrice), EntryAt: new(row.time(at(p.entryAt))),
			ExitPrice: row.number(p.exitPrice), ExitAt: new(row.time(at(p.exitAt))),
		}})
	})
	return leftOut, err
}

// isOpen tells an open position by its market price, which is in about the column where a closed one has its exit time.
func (p mtPositions) isOpen(row tabular.Row) bool {
	return p.isPosition(row) && tabular.IsNumber(row.Cell(p.size)) && !tabular.IsDate(row.Cell(p.exitAt))
}

// readOpen notes the open positions, and adds their ids to the set.
func (p mtPositions) readOpen(r *reading, ids map[string]bool) error {
	if p.pnl == none || !p.hasRow(p.isOpen) {
		return nil
	}
	// MetaTrader 5 has the market price where a closed position has its exit time, and MetaTrader 4 where it has its exit price.
	market := p.exitPrice
	if p.english && p.Has("market price") || !p.english && len(p.places) == mt5OpenHeadings {
		market = p.column(8, "market price")
	}
	return r.each(p.Section, spelling{numbers: []int{p.size, p.entryPrice, p.stop, market, p.pnl}, dates: []int{p.entryAt}}, func(row *row) {
		isListed := tabular.IsDate(row.Cell(p.entryAt)) && !tabular.IsDate(row.Cell(p.exitAt))
		if row.passed = !isListed || pendingOrder.MatchString(row.Cell(p.kind)); !row.passed {
			ids[row.Cell(p.id)] = true
			direction := row.side(p.kind).direction
			held := imports.Fill{
				Ref: r.ref(row.Cell(p.id)), Symbol: row.Cell(p.symbol), Quantity: direction.Signed(row.size(p.size)), Price: row.number(p.entryPrice),
				Since: new(row.time(at(p.entryAt))), Stop: stopIn(row, p.stop), Mark: row.extra(market), Realized: row.extra(p.pnl),
			}
			r.addHeld(row, held)
		}
	})
}

// valueMTHoldings sets the multiplier of each open position: what a move of 1 is worth for one lot, in the
// account's currency. Lot sizes vary by broker, so it is derived from the symbol's largest profit or loss, which
// rounding affects least. Each position comes in with its open profit in Realized, which is then cleared.
func valueMTHoldings(r *reading) {
	type sample struct{ profit, move decimal.Decimal }
	largest := map[string]sample{}
	note := func(symbol string, profit, move decimal.Decimal) {
		if profit.Sign() == move.Sign() && profit.Abs().GreaterThan(largest[symbol].profit.Abs()) {
			largest[symbol] = sample{profit, move}
		}
	}
	for i := range r.out.Trades {
		if t := &r.out.Trades[i]; !t.EntryPrice.IsZero() {
			note(t.Symbol, t.PnL.Add(*t.Fees), t.Direction.Signed(t.ExitPrice.Sub(t.EntryPrice)).Mul(*t.LotSize))
		}
	}
	for i := range r.out.Fills {
		if held := &r.out.Fills[i]; held.Mark != nil && held.Realized != nil {
			note(held.Symbol, *held.Realized, held.Mark.Sub(held.Price).Mul(held.Quantity))
		}
	}
	for i := range r.out.Fills {
		held := &r.out.Fills[i]
		held.Realized, held.Multiplier = nil, imports.Share(largest[held.Symbol].profit, one, largest[held.Symbol].move)
	}
	r.dateHoldings()
}
