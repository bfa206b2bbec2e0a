package statement

import (
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// pricesAreCash knows tastytrade's history, whose price is the cash for one contract: -40.00 for an option that was bought at 0.40.
func (m *mapping) pricesAreCash() bool {
	return m.Has("root symbol", "call or put", "multiplier") && m.column(imports.RolePrice) == m.Column("average price")
}

// priceFromCash mends a fill of a table whose prices are cash.
func (p *plainRows) priceFromCash(row *row, fill *imports.Fill) {
	if strings.Contains(tabular.Fold(row.Cell(p.column(imports.RoleKind))), "future") {
		row.fail("the file gives a future's cash, not its price")
	}
	if fill.Multiplier.IsPositive() {
		fill.Price = imports.Share(fill.Price.Abs(), one, fill.Multiplier)
	}
}

// checkPriceSigns tells true negative prices, such as a spread's, from those that only show which way the cash went.
func (r *reading) checkPriceSigns() error {
	// No market is below nothing for this many buys and above it for every sale.
	const fewestToRefuse = 3
	negative, along, against := 0, 0, 0
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if fill.Price.IsNegative() {
			negative++
		}
		if sign := fill.Price.Sign() * fill.Quantity.Sign(); sign > 0 {
			along++
		} else if sign < 0 {
			against++
		}
	}
	if negative >= fewestToRefuse && negative < len(r.out.Fills) && min(along, against) == 0 {
		return tabular.Refuse("has a minus before the price of every fill of one side, so those are cash and not prices: remove the signs")
	}
	if negative > 0 {
		r.warn("%d of the fills have a price below 0, which is taken as written.", negative)
	}
	return nil
}
