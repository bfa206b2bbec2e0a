package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// tradingView reads the Strategy Tester's list of trades, and a paper account's trade history. Each has a row for each entry and each exit.
type tradingView struct{}

func (tradingView) name() string { return "tradingview" }

func tvSections(table *tabular.Table) []tabular.Section {
	return slices.DeleteFunc(table.Sections(func(h tabular.Header) bool { return len(h.Filled()) >= 5 && !isUnits(h) }), func(s tabular.Section) bool {
		_, found := tvColumnsOf(s)
		return !found
	})
}

func (tradingView) recognises(_ *reading, table *tabular.Table) bool {
	return len(tvSections(table)) > 0
}

// tvRow is an entry or exit that waits for the other.
type tvRow struct {
	row
	direction ledger.Direction
	isExit    bool
	when      time.Time
	price     decimal.Decimal
	open      bool
}

func (f tradingView) read(r *reading) error {
	r.out.Provenance = ledger.Backtest
	r.symbol = f.symbol(r)
	for _, s := range tvSections(r.table) {
		c, _ := tvColumnsOf(s)
		r.currency = s.Currency(c.pnl)
		if c.symbol != none && c.order != none {
			r.out.Provenance = ledger.Paper
		}
		waiting := map[[2]string]*tvRow{}
		var totals tvTotals
		numbers := map[int64]bool{}
		spelled := spelling{numbers: []int{c.price, c.size, c.pnl, c.cumulative, c.fees, c.adverse}, dates: []int{c.when}}
		err := r.each(s, spelled, func(row *row) {
			this := c.readRow(row)
			if number := row.extra(c.number); number != nil {
				numbers[number.IntPart()] = true
			}
			id := [2]string{row.Cell(c.symbol), row.Cell(c.number)}
			other := waiting[id]
			switch {
			case !row.ok():
			case other == nil:
				waiting[id] = this
			case other.isExit == this.isExit || other.direction != this.direction:
				row.fail("it does not match the other row of its trade, on line %d", other.Line)
			default:
				delete(waiting, id)
				if this.isExit {
					this, other = other, this
				}
				c.addTrade(r, this, other, &totals)
				r.account(&other.row)
			}
		})
		if err != nil {
			return err
		}
		for _, lone := range waiting {
			lone.fail("the other row of its trade is missing")
			r.account(&lone.row)
		}
		slices.SortFunc(r.unreadable, func(a, b imports.Skipped) int { return a.Line - b.Line })
		if totals.count > 0 {
			r.check("the cumulative P&L", totals.last.Sub(totals.before), totals.sum, imports.Rounding(totals.count+1))
			r.checkTradeCount(decimal.NewFromInt(int64(len(numbers) - len(r.out.Open))))
		}
	}
	return nil
}

func (c tvColumns) readRow(row *row) *tvRow {
	direction, isExit, known := tvLeg(row.Cell(c.kind))
	if !known {
		row.failAt(c.kind, tabular.Quote(row.Cell(c.kind))+" is neither an entry nor an exit")
	}
	this := &tvRow{direction: direction, isExit: isExit}
	this.open = isExit && (oneOf(row.Cell(c.signal), tvOpen...) || oneOf(row.Cell(c.when), tvOpen...) || !tabular.IsDate(row.Cell(c.when)) && row.blank(c.price))
	if !this.open {
		this.when, this.price = row.time(at(c.when)), row.number(c.price)
	}
	this.row = *row
	return this
}

func (c tvColumns) addTrade(r *reading, entry, exit *tvRow, totals *tvTotals) {
	symbol := withoutExchange(exit.Cell(c.symbol))
	if exit.open {
		r.addOpen(&exit.row, symbol, entry.direction, *cmp.Or(entry.extra(c.size), &decimal.Zero))
		return
	}
	trade := imports.Trade{Facts: ledger.Facts{
		Symbol: symbol, Direction: entry.direction, EntryPrice: entry.price, ExitPrice: exit.price, EntryAt: new(entry.when), ExitAt: new(exit.when),
		PnL: exit.number(c.pnl), LotSize: cmp.Or(exit.extra(c.size), entry.extra(c.size)), Fees: exit.extra(c.fees),
		MaxAdverseExcursion: exit.extra(c.adverse), MarketContext: entry.Cell(c.signal), Tags: tags(exit.Cell(c.signal)),
	}}
	r.addTrade(&exit.row, trade)
	if number, cumulative := exit.extra(c.number), exit.extra(c.cumulative); exit.ok() && number != nil && cumulative != nil {
		totals.add(number.IntPart(), trade.PnL, *cumulative)
	}
}

// tvTotals follows the running total from before the lowest-numbered trade to the highest.
type tvTotals struct {
	count             int
	lowest, highest   int64
	before, last, sum decimal.Decimal
}

func (t *tvTotals) add(number int64, pnl, cumulative decimal.Decimal) {
	if t.count == 0 || number < t.lowest {
		t.lowest, t.before = number, cumulative.Sub(pnl)
		if number == 1 {
			t.before = decimal.Zero
		}
	}
	if t.count == 0 || number > t.highest {
		t.highest, t.last = number, cumulative
	}
	t.count, t.sum = t.count+1, t.sum.Add(pnl)
}

// tvFilename matches the end of a download's name, Strategy_EXCHANGE_SYMBOL_2026-03-01.csv.
var tvFilename = regexp.MustCompile(`_[A-Z]{2,}_([A-Z0-9.!]+)_\d{4}-\d\d-\d\d`)

func (tradingView) symbol(r *reading) string {
	if properties := r.sibling("Properties"); properties != nil {
		return withoutExchange(labelled(properties.Rows, "symbol"))
	}
	if match := tvFilename.FindStringSubmatch(r.Filename); match != nil {
		r.warn("The file does not say what was traded. Its name suggests %s, which is used unless symbol is given.", match[1])
		return match[1]
	}
	return ""
}

func withoutExchange(symbol string) string { return symbol[strings.LastIndex(symbol, ":")+1:] }
