package statement

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mt5Statement reads MetaTrader 5's trade history report, and its report of open positions. The history's
// positions, orders and deals tell of the same trades, so the deals are read only if it lists no positions.
type mt5Statement struct{}

func (mt5Statement) name() string { return "mt5_statement" }

func mt5Positions(s mtSection) mtPositions {
	p := mtPositions{
		mtSection: s, entryAt: s.column(0, "time", "open time"), id: s.column(1, "position"), symbol: s.column(2, "symbol"),
		kind: s.column(3, "type"), size: s.column(4, "volume"), entryPrice: s.column(5, "price"), stop: s.column(6, "s/l"),
		exitAt: max(s.column(8, "close time"), s.second(8, "time")), exitPrice: s.second(9, "price"),
		costs: s.costs(10, -1), pnl: s.column(-1, "profit"),
	}
	switch {
	case s.english && s.Has("market price"):
		p.id = s.Column("position", "ticket")
	case !s.english && len(s.Rows) > 0 && tabular.IsDate(s.Rows[0].Cell(p.symbol)):
		// The report of open positions starts with the symbol, where the history starts with the time.
		p.symbol, p.entryAt = p.entryAt, p.symbol
	}
	return p
}

const mt5OpenHeadings = 12

// mt5Open reports whether a section lists open positions, whose profit is not yet a result.
func mt5Open(s mtSection) bool {
	fits := s.english && s.Has("market price") || !s.english && len(s.places) == mt5OpenHeadings
	return fits && s.Has("s/l", "t/p") && s.hasRow(mt5Positions(s).isOpen)
}

func mt5Closed(s mtSection) bool {
	const headings = 13
	return (s.english || len(s.places) == headings) && mt5Positions(s).areClosed()
}

func (mt5Statement) recognises(_ *reading, table *tabular.Table) bool {
	_, hasDeals := mt5DealsIn(table)
	return hasDeals || slices.ContainsFunc(mtSections(table), func(s mtSection) bool { return mt5Closed(s) || mt5Open(s) })
}

func (mt5Statement) read(r *reading) error {
	readMTAccount(r)
	defer valueMTHoldings(r)
	sections := mtSections(r.table)
	deals, hasDeals := mt5DealsIn(r.table)
	stillOpen := map[string]bool{}
	for _, s := range sections {
		if !mt5Closed(s) {
			if err := mt5Positions(s).readOpen(r, stillOpen); err != nil {
				return err
			}
		}
	}
	if !slices.ContainsFunc(sections, mt5Closed) {
		if !hasDeals {
			return nil
		}
		if err := deals.read(r); err != nil {
			return err
		}
		return deals.readCash(r)
	}
	var unclosed decimal.Decimal
	for _, s := range sections {
		if mt5Closed(s) {
			partial, err := mt5Positions(s).readClosed(r, stillOpen)
			if err != nil {
				return err
			}
			unclosed = unclosed.Add(partial)
			for _, row := range s.Rows {
				delete(stillOpen, row.Cell(mt5Positions(s).id))
			}
		}
	}
	if hasDeals {
		// A position has the number of the order that opened it, and its commission is booked at once.
		err := r.each(deals.Section, spelling{numbers: deals.costs}, func(row *row) {
			if stillOpen[row.Cell(deals.order)] {
				unclosed = unclosed.Add(row.sum(deals.costs...))
			}
			if row.passed = isSide(row.Cell(deals.kind)) || !tabular.IsDate(row.Cell(deals.when)); !row.passed {
				row.skip("it is of the type %s, not a trade", tabular.Quote(row.Cell(deals.kind)))
			}
		})
		if err != nil {
			return err
		}
	}
	mt5Orders(r).describe(r)
	checkMTNetProfit(r, unclosed, decimal.Zero)
	if hasDeals {
		return deals.readCash(r)
	}
	return nil
}

// mt5Tester reads MetaTrader 5's Strategy Tester report, which has deals and no positions.
type mt5Tester struct{}

func (mt5Tester) name() string { return "mt5_tester" }

func (mt5Tester) recognises(_ *reading, table *tabular.Table) bool {
	_, hasDeals := mt5DealsIn(table)
	return hasDeals && isMTTester(table)
}

func (mt5Tester) read(r *reading) error {
	readMTAccount(r)
	r.out.Provenance = ledger.Backtest
	for _, row := range mtPreamble(r.table) {
		cells := row.Filled()
		if len(cells) != 2 || !strings.HasSuffix(cells[0], ":") {
			continue
		}
		// The first setting names the expert. A later one, the currency, shows whether the profits are in pips.
		if r.strategy == "" {
			r.strategy = cells[1]
		} else if value := strings.ToLower(cells[1]); strings.HasSuffix(value, " pips") || strings.HasSuffix(value, " пипсах") {
			return tabular.Refuse("gives its profits in pips: run the test again with that setting off")
		}
	}
	deals, _ := mt5DealsIn(r.table)
	if err := deals.read(r); err != nil {
		return err
	}
	if count, stated := statedNumber(labelled(r.table.Rows, "totaltrades")); stated {
		r.checkTradeCount(count)
	}
	return nil
}
