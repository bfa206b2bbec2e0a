package statement

import (
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mt5Deals is a list of deals, as the terminal reports them or the broker mails them. Each
// closing ("out") deal is a trade, with the profit that the report gives it.
type mt5Deals struct {
	mtSection
	when, id, symbol, kind, way, size, price, order, pnl int
	costs                                                []int
}

func mt5DealsIn(table *tabular.Table) (mt5Deals, bool) {
	// There are 13 headings, one more with Fee, and another if the hidden Cost is shown.
	const fewest, withCost = 13, 15
	for _, s := range mtSections(table) {
		firstCost := 8
		if len(s.places) == withCost {
			firstCost++
		}
		d := mt5Deals{
			mtSection: s, when: s.column(0, "time", "open time"), id: s.column(1, "deal", "ticket"), symbol: s.column(2, "symbol", "item"), kind: s.column(3, "type"),
			way: s.column(4, "direction", "entry"), size: s.column(5, "volume", "size"), price: s.column(6, "price"), order: s.column(7, "order"),
			costs: s.costs(firstCost, -3), pnl: s.column(-3, "profit", "trade p/l"),
		}
		fits := s.english && !slices.Contains([]int{d.pnl, d.when, d.size}, none) || len(s.places) >= fewest && len(s.places) <= withCost && !s.english
		if fits && s.hasRow(func(row tabular.Row) bool { return row.Cell(d.way) == "in" || row.Cell(d.way) == "out" }) {
			return d, true
		}
	}
	return mt5Deals{}, false
}

// mt5Entry is the part of an opening ("in") deal that is still open. Its costs are negative, as in the report.
type mt5Entry struct {
	when               time.Time
	price, size, costs decimal.Decimal
	order              mtOrder
}

type mt5Side struct {
	symbol    string
	direction ledger.Direction
}

func (d mt5Deals) read(r *reading) error {
	if err := d.require(map[string]int{"Symbol": d.symbol}); err != nil {
		return err
	}
	held, orders := map[mt5Side][]mt5Entry{}, mt5Orders(r)
	spelled := spelling{numbers: append([]int{d.size, d.price, d.pnl}, d.costs...), dates: []int{d.when}}
	err := r.each(d.Section, spelled, func(row *row) {
		if !isSide(row.Cell(d.kind)) {
			if row.passed = !tabular.IsDate(row.Cell(d.when)); !row.passed {
				row.skip("it is of the type %s, not a trade", tabular.Quote(row.Cell(d.kind)))
			}
			return
		}
		way, own := tabular.Fold(row.Cell(d.way)), mt5Side{row.Cell(d.symbol), row.side(d.kind).direction}
		deal := mt5Entry{row.time(at(d.when)), row.number(d.price), row.size(d.size), row.sum(d.costs...), orders[row.Cell(d.order)]}
		if !slices.Contains([]string{"in", "out", "outby", "inout"}, way) || deal.size.IsZero() {
			row.failAt(d.way, "the deal is neither in nor out, or has no volume")
		}
		if !row.ok() {
			return
		}
		if way != "in" {
			other := mt5Side{own.symbol, own.direction.Opposite()}
			held[other] = d.close(r, row, &deal, held[other], way == "inout")
		}
		if deal.size.IsPositive() {
			held[own] = append(held[own], deal)
		}
	})

	var unclosed decimal.Decimal
	listed := len(r.out.Open) > 0
	for _, side := range slices.SortedFunc(maps.Keys(held), compareSides) {
		for _, entry := range held[side] {
			if unclosed = unclosed.Add(entry.costs); !listed {
				r.out.Open = append(r.out.Open, imports.Position{Symbol: ledger.NormalSymbol(side.symbol), Quantity: side.direction.Signed(entry.size)})
			}
		}
	}
	r.strategyIn = func(trade *imports.Trade) string { return trade.MarketContext }
	checkMTNetProfit(r, unclosed, decimal.Zero)
	return err
}

func compareSides(a, b mt5Side) int {
	return slices.Compare([]string{a.symbol, string(a.direction)}, []string{b.symbol, string(b.direction)})
}

// close adds the trade for a closing deal, and returns the entries that remain open. A
// reversal closes them all, and opens the rest of its size the other way.
func (d mt5Deals) close(r *reading, row *row, deal *mt5Entry, entries []mt5Entry, reverses bool) []mt5Entry {
	trade := imports.Trade{Facts: ledger.Facts{
		Symbol: row.Cell(d.symbol), Direction: row.side(d.kind).direction.Opposite(), ExitPrice: deal.price, ExitAt: new(deal.when), PnL: row.number(d.pnl),
	}}
	if r.out.Provenance != ledger.Backtest {
		trade.Ref = r.ref(row.Cell(d.id))
	}
	// The stop and the comment are taken only if there is a single entry that the deal can close.
	var stop *decimal.Decimal
	if len(entries) == 1 {
		stop, trade.MarketContext = entries[0].order.stop, entries[0].order.comment
	}
	if len(entries) > 1 && !reverses {
		r.warn("The report does not say which entry each exit closes. Where positions overlap, an entry's price and time are those of the likeliest; the profit is the report's own.")
		likeliestFirst(entries, deal, trade)
	}
	var size, cost, costs decimal.Decimal
	for len(entries) > 0 && size.LessThan(deal.size) {
		entry := &entries[0]
		if trade.EntryAt == nil {
			trade.EntryAt = new(entry.when)
		}
		part := decimal.Min(entry.size, deal.size.Sub(size))
		share := imports.Share(entry.costs, part, entry.size)
		size, cost, costs = size.Add(part), cost.Add(part.Mul(entry.price)), costs.Add(share)
		if entry.size, entry.costs = entry.size.Sub(part), entry.costs.Sub(share); entry.size.IsZero() {
			entries = entries[1:]
		}
	}
	if size.IsPositive() {
		trade.EntryPrice = imports.Share(cost, one, size)
	} else {
		r.warn("Some positions were opened before the report starts, so their entry price is unknown and stored as 0.")
	}
	if !reverses || size.IsZero() {
		size = deal.size
	}
	costs = costs.Add(deal.costs)
	deal.size, deal.costs = deal.size.Sub(size), decimal.Zero
	trade.LotSize, trade.Fees, trade.PnL = &size, new(costs.Neg()), trade.PnL.Add(costs)
	followStop(&trade, stop)
	r.addTrade(row, trade)
	return entries
}

// likeliestFirst moves to the front the oldest entry that has the deal's size,
// and a price that agrees with the sign of its profit.
func likeliestFirst(entries []mt5Entry, deal *mt5Entry, trade imports.Trade) {
	// No account holds more positions of one side than this, and the bound keeps the work linear.
	const most = 1000
	for i, entry := range entries[:min(len(entries), most)] {
		if entry.size.Equal(deal.size) && trade.Direction.Signed(deal.price.Sub(entry.price)).Sign() == trade.PnL.Sign() {
			copy(entries[1:i+1], entries[:i])
			entries[0] = entry
			return
		}
	}
}
