package statement

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// quantConnectOrders reads a list of orders. Their Value leaves out the multiplier, so it is not used.
type quantConnectOrders struct{}

func (quantConnectOrders) name() string { return "quantconnect_orders" }

func isQuantConnectOrders(h tabular.Header) bool {
	return h.Has("time", "symbol", "price", "quantity", "type", "status", "value") && h.Column("side", "fees", "fee", "commission") == none
}

func (quantConnectOrders) recognises(_ *reading, table *tabular.Table) bool {
	sections := table.Sections(isQuantConnectOrders)
	return len(sections) > 0 && !slices.ContainsFunc(sections, spellsSides)
}

// spellsSides tells a broker's orders, which may have the same headings, from QuantConnect's, whose only side is the quantity's sign.
func spellsSides(s tabular.Section) bool {
	m := mapHeadings(s, nil)
	m.findSide()
	return m.has(imports.RoleSide) && m.column(imports.RoleSide) < len(s.Cells)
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
