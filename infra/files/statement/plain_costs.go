package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// feeColumn is a column of costs, which some tables write as negative numbers.
type feeColumn struct {
	column   int
	negative bool
}

func (p *plainRows) findFees() {
	m := p.mapping
	columns := append([]int{p.column(imports.RoleFees), p.column(imports.RoleCommission), p.column(imports.RoleTax)}, m.moreFees...)
	exceedsTotal := func(row tabular.Row) bool {
		return sumOfSizes(row, columns[1]).GreaterThan(sumOfSizes(row, columns[0]))
	}
	if m.Has("total fees") && m.Column("total fees") == columns[0] && p.Mapping[imports.RoleCommission] == "" && columns[1] != none &&
		!slices.ContainsFunc(firstRows(m.Section), exceedsTotal) {
		p.warn("%s is taken to include the commission.", columnName(m.Header, columns[0]))
		columns[1] = none
	}
	for _, column := range m.withoutParts(slices.DeleteFunc(columns, func(column int) bool { return column == none })) {
		balance := 0
		for _, row := range m.Rows {
			// Funding goes either way, so it does not show how costs are written.
			cell := row.Cell(column)
			switch {
			case !hasFigure(cell), slices.ContainsFunc(m.types, func(c int) bool { return p.kindOfWord(row.Cell(c)).kind == imports.RowFunding }):
			case isNegative(cell):
				balance--
			default:
				balance++
			}
		}
		// The fees of taking and of adding liquidity have columns of their own, and the second holds rebates.
		heading := tabular.Fold(m.Cell(column))
		negative := balance < 0 && !m.layout.rebates && !strings.Contains(heading, "rebate") && heading != "ecnadd"
		if p.fees = append(p.fees, feeColumn{column, negative}); negative {
			p.warn("The negative numbers in %s are read as costs.", columnName(m.Header, column))
		}
	}
}

// money is a currency as a row writes it. London's prices are in pence.
type money struct {
	code  string
	pence bool
}

func moneyOf(written string) money {
	if written == "GBp" || strings.EqualFold(written, "GBX") {
		return money{"GBP", true}
	}
	if code := tabular.CurrencyOfSign(written); code != "" {
		return money{code: code}
	}
	code := strings.ToUpper(tabular.Fold(written))
	if code == "XBT" {
		code = "BTC"
	}
	return money{code: code}
}

// whole is an amount in the currency's main unit.
func (m money) whole(amount decimal.Decimal) decimal.Decimal {
	if m.pence {
		return amount.Shift(-2)
	}
	return amount
}

// sameMoney reports whether two currencies, as rows write them, may be one. A blank is the file's.
func (r *reading) sameMoney(a, b string) bool {
	file := cmp.Or(r.currency, r.Currency, r.BookCurrency)
	a, b = cmp.Or(a, file), cmp.Or(b, file)
	return instrument.SameMoney(a, b) || slices.Contains(sharedSigns[a], b) || slices.Contains(sharedSigns[b], a)
}

// currencyHome is where a column's currency is written: in its heading, or in a column of its own.
type currencyHome struct {
	headed string
	column int
}

// findAmountsCurrency gives the amounts and the fees the currency that the layout's label has beside it.
func (p *plainRows) findAmountsCurrency() {
	label := tabular.Fold(p.mapping.layout.amountsIn)
	for _, row := range p.table.Rows {
		if label == "" || row.Line >= p.mapping.Line {
			return
		}
		if at := slices.IndexFunc(row.Cells, func(cell string) bool { return oneOf(cell, label) }); at >= 0 {
			p.currency = row.Cell(at + 1)
			p.currencies[p.column(imports.RoleValue)] = currencyHome{p.currency, none}
			for _, fee := range p.fees {
				p.currencies[fee.column] = currencyHome{p.currency, none}
			}
		}
	}
}

// currencyOf is the currency that is written for one column of a row, or "".
func (p *plainRows) currencyOf(row *row, column int) string {
	home, found := p.currencies[column]
	if m := p.mapping; !found {
		heading := m.Cell(column)
		home = currencyHome{m.Currency(column), none}
		switch {
		case heading == "":
		case strings.Contains(heading, "GBp"), strings.HasSuffix(heading, "(p)"), strings.HasSuffix(heading, "(pence)"):
			// Case matters here: GBp is pence, and GBP is pounds.
			home.headed = "GBX"
		case m.Cell(column+1) == "" && m.holds(column+1, tabular.IsCurrency):
			home.column = column + 1
		case (column == m.column(imports.RoleValue) || column == m.pnl()) && m.has(imports.RoleValueCurrency):
			home.column = m.column(imports.RoleValueCurrency)
		default:
			home.column = m.Column("currency "+heading, heading+" currency")
		}
		p.currencies[column] = home
	}
	return cmp.Or(home.headed, row.Cell(home.column))
}

// moneyAt returns the currency of a number: its own unit, or else its column's, or else the
// row's. The row's code also wins over an ambiguous sign such as $.
func (p *plainRows) moneyAt(row *row, column int, unit string) money {
	own, ofRow := cmp.Or(unit, p.currencyOf(row, column)), row.Cell(p.column(imports.RoleCurrency))
	if own == "" || sharedSigns[own] != nil && ofRow != "" {
		return moneyOf(ofRow)
	}
	return moneyOf(own)
}

// pricedIn returns the currency of a symbol's prices, for a row that names none. A dollar stablecoin
// is not used if the book is in dollars, or if the caller gave a currency.
func (p *plainRows) pricedIn(named money, symbol string) money {
	quote := cmp.Or(p.mapping.layout.currency, moneyOf(p.instrument(cmp.Or(symbol, p.Symbol)).Currency).code)
	isDollarCoin := quote != "USD" && strings.Contains(quote, "USD")
	if named.code == "" && (!isDollarCoin || p.Currency == "" && !strings.Contains(p.BookCurrency, "USD")) {
		return money{code: quote}
	}
	return named
}

// exchange is the price of one currency in another.
type exchange struct {
	currency string
	rate     decimal.Decimal
}

// costs returns the row's fees less its swap, in the fill's currency. unnamed is the currency of a fee that names none.
func (p *plainRows) costs(row *row, fill *imports.Fill, unnamed money) decimal.Decimal {
	swap := row.sum(p.column(imports.RoleSwap))
	for _, column := range p.mapping.moreSwaps {
		swap = swap.Add(row.sum(column))
	}
	total := p.inFillsMoney(row, fill, unnamed, unnamed.whole(swap).Neg())
	for _, fee := range p.fees {
		if row.blank(fee.column) {
			continue
		}
		amount := row.amount(fee.column)
		if fee.negative {
			amount.Value = amount.Value.Neg()
		}
		paid := moneyOf(cmp.Or(amount.Unit, row.Cell(p.column(imports.RoleFeeCurrency)), p.currencyOf(row, fee.column)))
		switch {
		case paid.code != "":
		case p.mapping.layout.coinFees && fill.Quantity.IsPositive() && p.isSpot(row):
			paid.code = p.instrument(fill.Symbol).Base
		case unnamed.pence:
			paid, amount.Value = money{code: unnamed.code}, amount.Value.Mul(p.penceOrPounds(fee.column))
		default:
			paid = unnamed
		}
		total = total.Add(p.inFillsMoney(row, fill, paid, paid.whole(amount.Value)))
	}
	if p.feeRate != none && total.IsZero() {
		return row.sum(p.feeRate).Mul(row.sum(p.column(imports.RoleQuantity)).Abs())
	}
	return total
}

// inFillsMoney converts a fee. One that was paid in a currency of the pair is valued at the fill's price.
func (p *plainRows) inFillsMoney(row *row, fill *imports.Fill, paid money, fee decimal.Decimal) decimal.Decimal {
	of := p.instrument(cmp.Or(fill.Symbol, p.Symbol))
	switch priced := fill.Price.IsPositive(); {
	case fee.IsZero(), p.sameMoney(paid.code, fill.Currency), fill.Currency == "" && paid.code == of.Currency:
		return fee
	case p.rowRate.currency == paid.code:
		return fee.Mul(p.rowRate.rate)
	case priced && fill.PairRate && paid.code == of.Currency:
		return imports.Share(fee, one, fill.Price)
	case priced && (paid.code == cmp.Or(of.Base, fill.Symbol) || strings.HasPrefix(fill.Symbol, paid.code+"/") || strings.HasPrefix(fill.Symbol, "@")) && fill.Rate.IsZero():
		if fill.Quantity.IsPositive() && p.isSpot(row) {
			// The fee comes out of the coins, so fewer are held. The key has the quantity as it is written.
			p.afterKeys[row.Line] = func(f *imports.Fill) { f.Quantity = decimal.Max(f.Quantity.Sub(fee), f.Quantity.Shift(-1)) }
		}
		return fee.Mul(fill.Price)
	}
	return p.feeFrom(paid.code, fee)
}

// penceOrPounds is what 1 in a column of fees is worth in pounds, beside prices in pence. Brokers write either.
func (p *plainRows) penceOrPounds(column int) decimal.Decimal {
	const subject = "FEES"
	rate, given := p.Rates[subject]
	if !given {
		p.ask(imports.Question{
			Parameter: imports.AskRate, Subject: subject,
			Text: fmt.Sprintf("The prices are in pence. Is the column %s in pounds or in pence? Give rate as FEES=1 for pounds, or FEES=0.01 for pence.",
				tabular.Quote(columnName(p.mapping.Header, column))),
			Choices: []imports.Choice{{Value: "1", Label: "Pounds"}, {Value: "0.01", Label: "Pence"}},
		})
	}
	return rate
}
