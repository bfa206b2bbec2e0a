package statement

import (
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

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
