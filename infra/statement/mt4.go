package statement

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// mt4Statement reads MetaTrader 4's account statement, plain or detailed.
type mt4Statement struct{}

func (mt4Statement) name() string { return "mt4_statement" }

func mt4Positions(s mtSection) mtPositions {
	return mtPositions{
		mtSection: s, id: s.column(0, "ticket", "order"), entryAt: s.column(1, "open time", "time"), kind: s.column(2, "type"),
		size: s.column(3, "size", "lots", "volume"), symbol: s.column(4, "item", "symbol"), entryPrice: s.column(5, "price"),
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
	for _, s := range mtSections(r.table) {
		if !mt4Closed(s) {
			if err := mt4Positions(s).readOpen(r, map[string]bool{}); err != nil {
				return err
			}
			continue
		}
		if _, err := mt4Positions(s).readClosed(r, nil); err != nil {
			return err
		}
		// In any language, the section ends with a label and its total.
		for _, row := range s.Rows {
			if cells := row.Filled(); total == "" && !s.english && len(cells) == 2 && strings.HasSuffix(cells[0], ":") {
				total = cells[1]
			}
		}
	}
	if net, stated := statedNumber(total); stated {
		r.check("the closed P/L", net, r.netPnL(), decimal.Zero)
	}
	return nil
}

// mt4Tester reads MetaTrader 4's Strategy Tester report, which has a row for each thing that happens to an order.
type mt4Tester struct{}

func (mt4Tester) name() string { return "mt4_tester" }

type mt4Events struct {
	mtSection
	when, kind, order, size, price, pnl int
}

func mt4EventsIn(table *tabular.Table) (mt4Events, bool) {
	const headings = 10
	for _, s := range mtSections(table) {
		e := mt4Events{
			mtSection: s, when: s.column(1, "time"), kind: s.column(2, "type"), order: s.column(3, "order"),
			size: s.column(4, "size", "lots", "volume"), price: s.column(5, "price"), pnl: s.column(8, "profit"),
		}
		if len(s.Filled()) == headings && (!s.english || s.Has("balance", "profit", "s/l")) && s.hasRow(func(row tabular.Row) bool {
			return isSide(row.Cell(e.kind)) && tabular.IsDate(row.Cell(e.when)) && tabular.IsNumber(row.Cell(e.order))
		}) {
			return e, s.english || isMTTester(table)
		}
	}
	return mt4Events{}, false
}

func (mt4Tester) recognises(_ *reading, table *tabular.Table) bool {
	_, found := mt4EventsIn(table)
	return found
}

// mt4Symbol matches the "EURUSD (Euro vs US Dollar)" that the report starts with.
var mt4Symbol = regexp.MustCompile(`^(\S+)( \(.*\))?$`)

func (mt4Tester) read(r *reading) error {
	r.out.Provenance = memory.Backtest
	if _, expert, titled := strings.Cut(r.table.Name, ": "); titled {
		r.strategy = expert
	}
	for _, row := range mtPreamble(r.table) {
		if cells := row.Filled(); len(cells) == 2 && r.symbol == "" && mt4Symbol.MatchString(cells[1]) {
			r.symbol = mt4Symbol.FindStringSubmatch(cells[1])[1]
		}
	}
	type entry struct {
		direction   memory.Direction
		when        time.Time
		price, size decimal.Decimal
	}
	entries := map[string]entry{}
	e, _ := mt4EventsIn(r.table)
	err := r.each(e.Section, spelling{numbers: []int{e.size, e.price, e.pnl}, dates: []int{e.when}}, func(row *row) {
		kind := strings.ToLower(row.Cell(e.kind))
		opened, known := entries[row.Cell(e.order)]
		switch {
		case isSide(kind):
			if opened = (entry{row.side(e.kind).direction, row.time(at(e.when)), row.number(e.price), row.size(e.size)}); row.ok() {
				entries[row.Cell(e.order)] = opened
			}
		case row.blank(e.pnl), kind == "modify", kind == "delete", kind == "expiration", strings.HasPrefix(kind, "buy "), strings.HasPrefix(kind, "sell "):
			row.skip("it places or changes an order, and closes nothing")
		case !known:
			row.fail("it closes an order that the report does not open")
		default:
			// What a partial close leaves is opened again under a new number.
			delete(entries, row.Cell(e.order))
			r.addTrade(row, imports.Trade{Facts: memory.Facts{
				Direction: opened.direction, EntryPrice: opened.price, EntryAt: &opened.when, LotSize: new(row.size(e.size)),
				ExitPrice: row.number(e.price), ExitAt: new(row.time(at(e.when))), PnL: row.number(e.pnl), Tags: tags(kind),
			}})
		}
	})
	// The tester adds up profits before it rounds them.
	checkMTNetProfit(r, decimal.Zero, imports.Rounding(len(r.out.Trades)))
	if count, stated := statedNumber(labelled(r.table.Rows, "totaltrades")); stated {
		r.checkTradeCount(count)
	}
	return err
}
