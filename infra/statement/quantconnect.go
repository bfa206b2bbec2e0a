package statement

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// quantConnectTrades reads a backtest's list of trades, whose P&L is before its fees.
type quantConnectTrades struct{}

func (quantConnectTrades) name() string { return "quantconnect_trades" }

func (f quantConnectTrades) sections(r *reading, table *tabular.Table) []tabular.Section {
	return table.Sections(func(h tabular.Header) bool {
		// Anyone's journal may have the first seven headings, with a P&L that is net.
		return h.Has("entry time", "exit time", "direction", "entry price", "exit price", "quantity", "p&l") &&
			(h.Column("symbols", "iswin", "order ids") != none || r.Format == f.name())
	})
}

func (f quantConnectTrades) recognises(r *reading, table *tabular.Table) bool {
	return len(f.sections(r, table)) > 0
}

func (f quantConnectTrades) read(r *reading) error {
	r.out.Provenance, r.zone = memory.Backtest, time.UTC
	for _, s := range f.sections(r, r.table) {
		symbol, direction, size := s.Column("symbols", "symbol"), s.Column("direction"), s.Column("quantity")
		entryAt, entryPrice, exitAt, exitPrice := s.Column("entry time"), s.Column("entry price"), s.Column("exit time"), s.Column("exit price")
		gross, fees, adverse := s.Column("p&l"), s.Column("fees", "total fees"), s.Column("mae")
		if fees == none {
			r.warn("The file has no Fees column, so the P&L is before fees.")
		}
		spelled := spelling{numbers: []int{size, entryPrice, exitPrice, gross, fees, adverse}, dates: []int{entryAt, exitAt}}
		err := r.each(s, spelled, func(row *row) {
			trade := imports.Trade{Facts: memory.Facts{
				Symbol: row.Cell(symbol), LotSize: new(row.size(size)),
				EntryPrice: row.number(entryPrice), EntryAt: new(row.time(at(entryAt))),
				ExitPrice: row.number(exitPrice), ExitAt: new(row.time(at(exitAt))),
				PnL: row.number(gross), MaxAdverseExcursion: row.extra(adverse),
			}}
			// The API gives the direction as a number.
			if trade.Direction = map[string]memory.Direction{"0": memory.Long, "1": memory.Short}[row.Cell(direction)]; trade.Direction == "" {
				trade.Direction = row.side(direction).direction
			}
			if fees != none {
				trade.Fees = new(row.sum(fees).Abs())
				trade.PnL = trade.PnL.Sub(*trade.Fees)
			}
			r.addTrade(row, trade)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// quantConnectOrders reads a list of orders. Their Value leaves out the multiplier, so it is not used.
type quantConnectOrders struct{}

func (quantConnectOrders) name() string { return "quantconnect_orders" }

func isQuantConnectOrders(h tabular.Header) bool {
	return h.Has("time", "symbol", "price", "quantity", "type", "status", "value") && h.Column("side", "fees", "fee", "commission") == none
}

func (quantConnectOrders) recognises(_ *reading, table *tabular.Table) bool {
	return len(table.Sections(isQuantConnectOrders)) > 0
}

func (quantConnectOrders) read(r *reading) error {
	r.out.Provenance, r.zone = memory.Backtest, time.UTC
	r.warn("QuantConnect's orders have no fees, so the P&L is before them. Its list of trades has them.")
	for _, s := range r.table.Sections(isQuantConnectOrders) {
		when, symbol, price, quantity := s.Column("time"), s.Column("symbol"), s.Column("price"), s.Column("quantity")
		kind, status, tag := s.Column("type"), s.Column("status"), s.Column("tag")
		r.contracts.countSymbols(s, symbol)
		// A tag is free text, and is not always quoted.
		spelled := spelling{numbers: []int{price, quantity}, dates: []int{when}, looseEnd: tag == len(s.Cells)-1}
		err := r.each(s, spelled, func(row *row) {
			if oneOf(row.Cell(status), "partiallyfilled") {
				row.fail("the order was partly filled, and the file does not say how much")
			} else if !oneOf(row.Cell(status), "filled") {
				row.skip("the order is %s, not filled", tabular.Quote(row.Cell(status)))
			}
			if !row.ok() {
				return
			}
			fill := imports.Fill{
				Symbol: row.Cell(symbol), At: row.time(at(when)), Quantity: row.number(quantity), Price: row.number(price),
				Multiplier: r.multiplier(row.Cell(symbol), false), Note: row.Cell(tag),
			}
			if contract := r.contracts.of(fill.Symbol); contract.currencyPair {
				fill.Currency = contract.currency
			}
			if strings.Contains(tabular.Fold(row.Cell(kind)), "exercise") && !r.contracts.of(fill.Symbol).multiplier.Equal(one) {
				// The price of an option's exercise may be its strike. The option itself ends at nothing.
				fill.Price, fill.Effect = decimal.Zero, imports.Closes
				if !strings.Contains(fill.Note, "OTM") {
					r.warn("An option that was exercised or assigned is closed at 0. What it delivered counts only if the file has an order for that.")
				}
			}
			r.addFill(row, fill)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
