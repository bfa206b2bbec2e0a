package statement

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mt4Statement reads MetaTrader 4's account statement, plain or detailed.
type mt4Statement struct{}

func (mt4Statement) name() string { return "mt4_statement" }

func mt4Positions(s mtSection) mtPositions {
	return mtPositions{
		mtSection: s, id: s.column(0, "ticket", "order"), entryAt: s.column(1, "open time", "time"), kind: s.column(2, "type"),
		size: s.column(3, "size", "lots", "volume"), symbol: s.column(4, "item", "symbol"), entryPrice: s.column(5, "price"), stop: s.column(6, "s/l"),
		exitAt: max(s.column(8, "close time"), s.second(8, "time")), exitPrice: s.second(9, "price"),
		costs: s.costs(10, -1), pnl: s.column(-1, "profit", "trade p/l"),
	}
}

// mt4Closed reports whether a section is Closed Transactions, which has 14 headings, or 13 before there were taxes.
func mt4Closed(s mtSection) bool {
	if s.english && s.Has("ticket", "close time", "profit") && len(s.Columns("price")) == 2 {
		return true
	}
	return (s.english || len(s.places) == 13 || len(s.places) == 14) && mt4Positions(s).areClosed()
}

func (mt4Statement) recognises(_ *reading, table *tabular.Table) bool {
	return slices.ContainsFunc(mtSections(table), mt4Closed)
}

func (mt4Statement) read(r *reading) error {
	readMTAccount(r)
	total := labelled(r.table.Rows, "closedpl", "closedtradepl", "totalnetprofit")
	var leftOut decimal.Decimal
	for _, s := range mtSections(r.table) {
		if !mt4Closed(s) {
			if err := mt4Positions(s).readOpen(r, map[string]bool{}); err != nil {
				return err
			}
			continue
		}
		more, err := mt4Positions(s).readClosed(r, nil)
		if err != nil {
			return err
		}
		leftOut = leftOut.Add(more)
		// In any language, the section ends with a label and its total.
		for _, row := range s.Rows {
			if cells := row.Filled(); total == "" && !s.english && len(cells) == 2 && strings.HasSuffix(cells[0], ":") {
				total = cells[1]
			}
		}
	}
	if net, stated := statedNumber(total); stated {
		r.check("the closed P/L", net, r.netPnL().Add(leftOut), decimal.Zero)
	}
	valueMTHoldings(r)
	mt4Orders(r.table).describe(r)
	return readMT4Cash(r, leftOut)
}
