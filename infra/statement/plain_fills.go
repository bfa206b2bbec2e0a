package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

var filledStatuses = foldAll("|filled|fully filled|executed|done|complete|completed|closed|traded|settled|success|ok|ausgeführt|exécuté|ejecutada|исполнен|已成交")

// splitAction matches "Stock Split", "Reverse split" and the codes of a split and a reverse one.
var splitAction = regexp.MustCompile(`(?i)\bsplit\b|^SP[LR]$`)

// isCutShort reports whether an order of that status may have traded a part of its size.
func isCutShort(status string) bool {
	return oneOf(status, "cancelled", "canceled", "expired") || strings.HasPrefix(tabular.Fold(status), "partial")
}

func (p *plainRows) readFills() error {
	p.unnamedFills = !p.mapping.has(imports.RoleSymbol)
	if p.unnamedFills && p.Symbol == "" && p.mapping.mayHideSymbol() {
		// Fills of two instruments would be paired with each other.
		return askSymbol()
	}
	inCash, split := p.mapping.pricesAreCash(), p.splitSymbols()
	if len(p.fees) == 0 {
		p.warn("The table has no column of fees, so the P&L is before them.")
	}
	when := p.mapping.moment(imports.RoleDate, imports.RoleTime)
	pnl := max(p.column(imports.RoleGrossPnL), p.column(imports.RolePnL))
	realized := map[string]decimal.Decimal{}
	quantity := p.column(imports.RoleQuantity)
	saysFilled := quantity == p.mapping.Column(filledHeadings...)
	err := p.each(p.mapping.Section, p.spelling(when), func(row *row) {
		status := row.Cell(p.column(imports.RoleStatus))
		if saysFilled && strings.ContainsAny(row.Cell(quantity), "123456789") && isCutShort(status) {
			status = "filled"
		}
		switch {
		case isTotals(row):
			row.skip("it is a row of totals")
		case split[row.Cell(p.column(imports.RoleSymbol))]:
			row.skip("a split changed the number of shares, so their fills cannot be paired")
		case row.blank(quantity) && row.blank(p.column(imports.RolePrice)) && !isSide(row.Cell(p.column(imports.RoleSide))):
			row.skip("it has no quantity or price, as deposits and dividends have none")
		case strings.HasPrefix(tabular.Fold(status), "partial"):
			row.fail("the order was only partly filled")
		case !oneOf(status, filledStatuses...):
			row.skip("its status is %s, not filled", tabular.Quote(status))
		default:
			fill := p.readFill(row, when)
			if inCash {
				p.priceFromCash(row, &fill)
			}
			if p.addFill(row, fill); row.ok() && pnl != none {
				symbol := p.out.Fills[len(p.out.Fills)-1].Symbol
				realized[symbol] = realized[symbol].Add(*cmp.Or(row.extra(pnl), &decimal.Zero))
			}
		}
	})
	if err != nil {
		return err
	}
	if len(realized) > 0 {
		p.checkRealized(realized)
	}
	if when.clock == none && len(p.out.Fills) > 1 && !slices.ContainsFunc(firstRows(p.mapping.Section), func(row tabular.Row) bool { return len(row.Cell(when.date)) > len("2026-03-01") }) {
		p.warn("Fills with the same date are paired in the order of the file's rows.")
	}
	return p.checkPriceSigns()
}

// splitSymbols are those that have a split among their fills. A sale after one would be paired with the wrong number of shares, at the wrong price.
func (p *plainRows) splitSymbols() map[string]bool {
	symbols := map[string]bool{}
	for _, row := range p.mapping.Rows {
		action, symbol := row.Cell(p.column(imports.RoleSide)), row.Cell(p.column(imports.RoleSymbol))
		if symbol != "" && !symbols[symbol] && splitAction.MatchString(action) {
			symbols[symbol] = true
			p.warn("%s had a split, so its fills are left out. To import them, restate those before the split in today's shares and remove its row.", clip(symbol, maxSymbol))
		}
	}
	return symbols
}

func (p *plainRows) readFill(row *row, when moment) imports.Fill {
	price := row.amount(p.column(imports.RolePrice))
	fill := imports.Fill{
		Ref: p.ref(row.Cell(p.column(imports.RoleID))), Account: row.Cell(p.column(imports.RoleAccount)), Symbol: p.symbol(row),
		At: row.time(when), Quantity: row.number(p.column(imports.RoleQuantity)), Effect: effectOf(row.Cell(p.column(imports.RoleEffect))),
		Strategy: row.Cell(p.column(imports.RoleStrategy)), Note: row.Cell(p.column(imports.RoleNotes)),
	}
	if p.mapping.has(imports.RoleSide) {
		side := p.side(row)
		// Closing a long is a sale.
		if side.ofPosition && fill.Effect == imports.Closes {
			side.direction = opposite(side.direction)
		} else if side.direction == memory.Long && fill.Quantity.IsNegative() {
			row.fail("it is a buy with a negative quantity")
		}
		fill.Quantity, fill.Effect = signed(fill.Quantity.Abs(), side.direction), cmp.Or(fill.Effect, side.effect)
	}
	currency := p.pricedIn(p.moneyAt(row, p.column(imports.RolePrice), price.Unit), fill.Symbol)
	fill.Currency, fill.Price = currency.code, currency.whole(price.Value)
	fill.Fee = p.costs(row, currency, fill.Price)
	fill.Multiplier = p.multiplierOf(row, fill.Symbol, fill.Quantity.Abs(), price.Value, currency)
	return fill
}
