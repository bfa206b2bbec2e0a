package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// tradingView reads the Strategy Tester's list of trades, which has a row for each entry and each exit.
type tradingView struct{}

func (tradingView) name() string { return "tradingview" }

// The words of the Type column, such as "Exit long", in the languages of TradingView.
var (
	tvEntry = foldAll("entry|entrada|entrée|einstieg|entrata|ingresso|wejście|giriş|вход|进场|進場|入场|エントリー|진입")
	tvExit  = foldAll("exit|salida|saída|sortie|ausstieg|uscita|wyjście|çıkış|выход|出场|出場|平仓|決済|청산")
	tvLong  = foldAll("long|larg|compra|dług|uzun|длинн|多|ロング|매수|롱")
	tvShort = foldAll("short|cort|curt|court|venda|krótk|kısa|коротк|空|ショート|매도|숏")
	// tvOpen is the signal of an exit that has not happened.
	tvOpen = foldAll("open|offen|ouvert|abierto|abierta|aberto|aberta|aperto|aperta|открыта|открыть|открытая|开盘价|未平仓|未平倉|持仓中|未決済|오픈")
)

func foldAll(list string) []string {
	words := strings.Split(list, "|")
	for i, word := range words {
		words[i] = tabular.Fold(word)
	}
	return words
}

func tvLeg(cell string) (direction memory.Direction, isExit, known bool) {
	folded := tabular.Fold(cell)
	has := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(folded, word) })
	}
	direction, isExit = memory.Long, has(tvExit)
	isShort := has(tvShort)
	if isShort {
		direction = memory.Short
	}
	return direction, isExit, isExit != has(tvEntry) && isShort != has(tvLong)
}

type tvColumns struct{ number, kind, when, signal, price, size, pnl, cumulative, fees, adverse int }

// tvColumnsOf goes by the English headings, or else by the order that every language shares.
func tvColumnsOf(s tabular.Section) (c tvColumns, found bool) {
	if len(s.Rows) == 0 {
		return c, false
	}
	c = tvColumns{
		number: s.Column("trade #", "trade number", "trade no"), kind: s.Column("type"), when: s.Column("date/time", "date and time", "date"),
		signal: s.Column("signal"), price: s.Column("price"), size: s.Column("size (qty)", "position size (qty)", "contracts", "quantity", "qty"),
		pnl: s.Column("net p&l", "net pnl", "profit", "p&l"), fees: s.Column("commission"), adverse: s.Column("adverse excursion", "drawdown"),
		cumulative: s.Column("cumulative p&l", "cumulative pnl", "cum. profit", "cumulative profit"),
	}
	if slices.Contains([]int{c.number, c.kind, c.when, c.price, c.pnl}, none) {
		// Each amount is followed by its percentage: first the P&L, and last the running total.
		var amounts []int
		for i, heading := range s.Cells {
			if strings.Contains(heading, "%") {
				amounts = append(amounts, i-1)
			}
		}
		if len(amounts) < 2 || amounts[0] < 6 || amounts[0] > 7 {
			return c, false
		}
		c = tvColumns{number: 0, kind: 1, when: 2, signal: 3, price: 4, size: 5, pnl: amounts[0], cumulative: amounts[len(amounts)-1], fees: none, adverse: none}
		if slices.ContainsFunc(firstRows(s), func(row tabular.Row) bool { return tabular.IsDate(row.Cell(3)) }) {
			// The older layout has the signal before the date, and the running total second.
			c.when, c.signal, c.cumulative = 3, 2, amounts[1]
		}
	}
	return c, slices.ContainsFunc(firstRows(s), func(row tabular.Row) bool {
		_, _, known := tvLeg(row.Cell(c.kind))
		return known
	})
}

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
	direction memory.Direction
	isExit    bool
	when      time.Time
	price     decimal.Decimal
	open      bool
}

func (f tradingView) read(r *reading) error {
	r.out.Provenance = memory.Backtest
	r.symbol = f.symbol(r)
	for _, s := range tvSections(r.table) {
		c, _ := tvColumnsOf(s)
		r.currency = s.Currency(c.pnl)
		waiting := map[string]*tvRow{}
		var totals tvTotals
		numbers := map[int64]bool{}
		spelled := spelling{numbers: []int{c.price, c.size, c.pnl, c.cumulative, c.fees, c.adverse}, dates: []int{c.when}}
		err := r.each(s, spelled, func(row *row) {
			this := c.readRow(row)
			if number := row.extra(c.number); number != nil {
				numbers[number.IntPart()] = true
			}
			other := waiting[row.Cell(c.number)]
			switch {
			case !row.ok():
			case other == nil:
				waiting[row.Cell(c.number)] = this
			case other.isExit == this.isExit || other.direction != this.direction:
				row.fail("it does not match the other row of its trade, on line %d", other.Line)
			default:
				delete(waiting, row.Cell(c.number))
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
	this.open = isExit && (oneOf(row.Cell(c.signal), tvOpen...) || oneOf(row.Cell(c.when), tvOpen...) || row.blank(c.when) && row.blank(c.price))
	if !this.open {
		this.when, this.price = row.time(at(c.when)), row.number(c.price)
	}
	this.row = *row
	return this
}

func (c tvColumns) addTrade(r *reading, entry, exit *tvRow, totals *tvTotals) {
	if exit.open {
		r.addOpen(&exit.row, "", entry.direction, *cmp.Or(entry.extra(c.size), &decimal.Zero))
		return
	}
	trade := imports.Trade{Facts: memory.Facts{
		Direction: entry.direction, EntryPrice: entry.price, ExitPrice: exit.price, EntryAt: new(entry.when), ExitAt: new(exit.when),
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
		symbol := labelled(properties.Rows, "symbol")
		return symbol[strings.LastIndex(symbol, ":")+1:]
	}
	if match := tvFilename.FindStringSubmatch(r.Filename); match != nil {
		r.warn("The file does not say what was traded. Its name suggests %s, which is used unless symbol is given.", match[1])
		return match[1]
	}
	return ""
}
