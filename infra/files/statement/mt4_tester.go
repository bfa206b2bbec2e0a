package statement

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mt4Tester reads MetaTrader 4's Strategy Tester report, which has a row for each thing that happens to an order.
type mt4Tester struct{}

func (mt4Tester) name() string { return "mt4_tester" }

type mt4Events struct {
	mtSection
	when, kind, order, size, price, stop, pnl int
}

func mt4EventsIn(table *tabular.Table) (mt4Events, bool) {
	const headings = 10
	for _, s := range mtSections(table) {
		e := mt4Events{
			mtSection: s, when: s.column(1, "time"), kind: s.column(2, "type"), order: s.column(3, "order"),
			size: s.column(4, "size", "lots", "volume"), price: s.column(5, "price"), stop: s.column(6, "s/l"), pnl: s.column(8, "profit"),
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
	r.out.Provenance = ledger.Backtest
	if _, expert, titled := strings.Cut(r.table.Name, ": "); titled {
		r.strategy = expert
	}
	for _, row := range mtPreamble(r.table) {
		if cells := row.Filled(); len(cells) == 2 && r.symbol == "" && mt4Symbol.MatchString(cells[1]) {
			r.symbol = mt4Symbol.FindStringSubmatch(cells[1])[1]
		}
	}
	e, _ := mt4EventsIn(r.table)
	test := mt4Test{reading: r, mt4Events: e, entries: map[string]mt4Entry{}}
	err := r.each(e.Section, spelling{numbers: []int{e.size, e.price, e.stop, e.pnl}, dates: []int{e.when}}, test.readRow)
	// The tester adds up profits before it rounds them.
	checkMTNetProfit(r, decimal.Zero, imports.Rounding(len(r.out.Trades)))
	if count, stated := statedNumber(labelled(r.table.Rows, "totaltrades")); stated {
		r.checkTradeCount(count)
	}
	return err
}

// mt4Entry is an order that is open.
type mt4Entry struct {
	position    string
	direction   ledger.Direction
	when        time.Time
	price, size decimal.Decimal
	// stop is the first that the position had.
	stop *decimal.Decimal
	// rolled means that a rollover has changed the entry's price, so the stop no longer gives what was risked.
	rolled bool
}

// mt4Test follows the orders of a test. A partial close or a rollover ends an order, and carries its position on under a new number.
type mt4Test struct {
	*reading
	mt4Events
	entries map[string]mt4Entry
	// remainder is what the last close left, and rolling has the orders that a rollover has closed and will open again.
	remainder mt4Entry
	rolling   []mt4Entry
}

func (t *mt4Test) readRow(row *row) {
	kind, order := strings.ToLower(row.Cell(t.kind)), row.Cell(t.order)
	opened, known := t.entries[order]
	switch {
	case isSide(kind), kind == "swap open":
		if entry := t.open(row, kind); row.ok() {
			t.entries[order] = entry
		}
	case row.blank(t.pnl), kind == "modify", kind == "delete", kind == "expiration", strings.HasPrefix(kind, "buy "), strings.HasPrefix(kind, "sell "):
		if known && opened.stop == nil {
			opened.stop = stopIn(row, t.stop)
			t.entries[order] = opened
		}
		row.skip("it places or changes an order, and closes nothing")
	case !known:
		row.fail("it closes an order that the report does not open")
	default:
		delete(t.entries, order)
		t.close(row, kind, opened)
	}
}

func (t *mt4Test) open(row *row, kind string) mt4Entry {
	entry := mt4Entry{when: row.time(at(t.when)), price: row.number(t.price), size: row.size(t.size), stop: stopIn(row, t.stop)}
	if kind == "swap open" {
		if len(t.rolling) == 0 {
			row.fail("it opens again an order that no rollover closed")
			return entry
		}
		entry.position, entry.direction, entry.rolled = t.rolling[0].position, t.rolling[0].direction, true
		t.rolling = t.rolling[1:]
		return entry
	}
	entry.direction = row.side(t.kind).direction
	entry.position = fmt.Sprintf("%d %s %s", entry.when.Unix(), row.Cell(t.order), op.Truncate(t.symbol+" "+t.strategy, maxTag))
	if left := t.remainder; left.direction == entry.direction && left.size.Equal(entry.size) && left.price.Equal(entry.price) {
		entry.position, entry.stop, entry.rolled = left.position, left.stop, left.rolled
	}
	t.remainder = mt4Entry{}
	return entry
}

func (t *mt4Test) close(row *row, kind string, opened mt4Entry) {
	trade := imports.Trade{Facts: ledger.Facts{
		PositionID: opened.position, Direction: opened.direction, EntryPrice: opened.price, EntryAt: &opened.when, LotSize: new(row.size(t.size)),
		ExitPrice: row.number(t.price), ExitAt: new(row.time(at(t.when))), PnL: row.number(t.pnl), Tags: tags(kind),
	}}
	if kind == "swap close" {
		t.rolling = append(t.rolling, opened)
	} else if !opened.rolled {
		followStop(&trade, opened.stop)
	}
	t.remainder = opened
	t.remainder.size = opened.size.Sub(*trade.LotSize)
	t.addTrade(row, trade)
}
