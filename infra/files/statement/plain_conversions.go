package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// A conversion sells one coin and buys another. Coinbase writes a row for each of the two, or one row whose note names both.

var (
	// conversionNote matches "Converted 0.1 ETH to 250.5 USDC".
	conversionNote = regexp.MustCompile(`^Converted [\d.,]+ (\S+) to ([\d.,]+) (\S+)$`)
	// paidInCoin matches a trade that is a conversion too: "Bought 10 SOL for 0.5 ETH on SOL-ETH".
	paidInCoin = regexp.MustCompile(`^(?:Bought|Sold) [\d.,]+ \S+ for ([\d.,]+) (BTC|ETH) on `)
)

// findConversions lists the coins that have a row in each conversion, which is known by its note or else its time.
func (f *plainFills) findConversions() {
	f.converted = map[string]imports.Names{}
	for _, cells := range f.mapping.Rows {
		if row := (&row{Row: cells}); f.isConversion(row) {
			coins := f.converted[f.conversionOf(row)]
			coins.Add(row.Cell(f.column(imports.RoleSymbol)))
			f.converted[f.conversionOf(row)] = coins
		}
	}
}

func (f *plainFills) isConversion(row *row) bool {
	word := f.mapping.layout.conversion
	return word != "" && f.answeredKind(word) == "" &&
		(strings.EqualFold(row.Cell(f.column(imports.RoleSide)), word) || paidInCoin.MatchString(row.Cell(f.column(imports.RoleNotes))))
}

func (f *plainFills) conversionOf(row *row) string {
	return cmp.Or(row.Cell(f.column(imports.RoleNotes)), row.Cell(f.when.date)+row.Cell(f.when.clock))
}

// readConversion reports false for a row that does not show which way the coins went.
func (f *plainFills) readConversion(row *row) bool {
	note, coin := conversionNote.FindStringSubmatch(row.Cell(f.column(imports.RoleNotes))), row.Cell(f.column(imports.RoleSymbol))
	hasBoth := len(f.converted[f.conversionOf(row)]) > 1
	switch paid := paidInCoin.FindStringSubmatch(row.Cell(f.column(imports.RoleNotes))); {
	case paid != nil:
		if f.readExecution(row, imports.RowTrade); row.ok() && !hasBoth {
			f.addOtherCoin(row, f.out.Fills[len(f.out.Fills)-1], paid[2], paid[1], row.number(f.column(imports.RoleValue)).Abs())
		}
	case note == nil && (!hasBoth || !f.signedSizes), note != nil && coin != note[1] && coin != note[3]:
		return false
	case note == nil && !isNegative(row.Cell(f.column(imports.RoleQuantity))), note != nil && coin == note[3]:
		f.readExecution(row, imports.RowBuy)
	case hasBoth:
		f.readExecution(row, imports.RowSell)
	default:
		f.readWholeConversion(row, note[3], note[2])
	}
	return true
}

// readWholeConversion reads one row as both a sale and a purchase. The sale's proceeds equal the purchase's cost,
// which is the lesser of the row's total and subtotal, and so is after the spread.
func (f *plainFills) readWholeConversion(row *row, coin, number string) {
	sale, price := f.entry(row), row.amount(f.column(imports.RolePrice))
	received := decimal.Min(row.number(f.column(imports.RoleValue)).Abs(), row.number(f.mapping.Column("subtotal")).Abs())
	sale.Quantity, sale.Price, sale.Effect = row.number(f.column(imports.RoleQuantity)).Abs().Neg(), price.Value, imports.Closes
	sale.Multiplier, sale.Currency = one, f.moneyAt(row, f.column(imports.RolePrice), price.Unit).code
	sale.Fee = sale.Quantity.Neg().Mul(sale.Price).Sub(received)
	f.addFill(row, sale)
	f.addOtherCoin(row, sale, coin, number, received)
}

// addOtherCoin adds the opposite of a fill, in the coin that its note names, for exactly an amount.
func (f *plainFills) addOtherCoin(row *row, fill imports.Fill, coin, number string, amount decimal.Decimal) {
	size, stated := statedNumber(number)
	if !stated || !size.IsPositive() {
		f.spoil(row, fill.Symbol)
		row.fail("its note does not say how many %s", coin)
		return
	}
	way := fill.Direction().Opposite()
	fill.Symbol, fill.Quantity, fill.Price, fill.Effect = coin, way.Signed(size), imports.Share(amount, one, size), imports.Opens
	if fill.Fee = way.Signed(amount.Sub(size.Mul(fill.Price))); way == ledger.Short {
		fill.Effect = imports.Closes
	}
	f.addFill(row, fill)
	// The added fill has no amount to check it against. Counting it keeps the amounts from being recorded as a check of the whole file.
	f.executions++
}

// dropDollarCoins leaves out the stablecoins that were bought and sold for dollars. They are money, and no position.
func (f *plainFills) dropDollarCoins() {
	f.out.Fills = slices.DeleteFunc(f.out.Fills, func(fill imports.Fill) bool {
		drops := f.mapping.layout.conversion != "" && fill.Currency != "" && fill.Kind == lots.Execution && f.sameMoney(fill.Symbol, fill.Currency)
		if drops {
			f.out.Skipped = append(f.out.Skipped, imports.Skipped{Line: fill.Line, Reason: "its " + fill.Symbol + " counts as money, and is no position"})
		}
		return drops
	})
}
