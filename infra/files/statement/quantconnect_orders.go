package statement

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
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

// spellsSides reports whether a column says buy or sell. Such a table is a broker's, even with the same
// headings, because QuantConnect gives the side only by the quantity's sign.
func spellsSides(s tabular.Section) bool {
	m := mapHeadings(s, nil)
	m.findSide()
	return m.has(imports.RoleSide) && m.column(imports.RoleSide) < len(s.Cells)
}

func (quantConnectOrders) read(r *reading) error {
	r.out.Provenance, r.zone = ledger.Backtest, time.UTC
	r.warn("QuantConnect's orders have no fees, so the P&L is before them. Its list of trades has them.")
	var exercised []imports.Fill
	delivered := map[time.Time]bool{}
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
			if of := r.instrument(fill.Symbol); of.InLots {
				fill.Currency = of.Currency
			}
			switch isOption := r.instrument(fill.Symbol).Kind == instrument.Option; {
			case !isOption:
				delivered[fill.At] = true
			case strings.Contains(tabular.Fold(row.Cell(kind)), "exercise"):
				// The price of an option's exercise may be its strike. The option itself ends at nothing.
				if fill.Price, fill.Effect, fill.Line = decimal.Zero, imports.Closes, row.Line; !strings.Contains(fill.Note, "OTM") {
					exercised = append(exercised, fill)
				}
			}
			r.addFill(row, fill)
		})
		if err != nil {
			return err
		}
	}
	for _, option := range exercised {
		if !delivered[option.At] {
			r.failFill(&option, noDelivery)
		}
	}
	return nil
}
