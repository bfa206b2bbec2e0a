package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// plainRows reads what a plain table's fills and trades have in common.
type plainRows struct {
	*reading
	mapping *mapping
	fees    []feeColumn
	// inContracts means that the quantity is headed as lots or contracts.
	inContracts bool
	// description and kind have no role, but may show that a row is not of shares.
	description, kind int
}

// feeColumn is a column of costs, which some tables write as negative numbers.
type feeColumn struct {
	column   int
	negative bool
}

func (p *plainRows) column(role imports.Role) int { return p.mapping.column(role) }

func (p *plainRows) side(row *row) side {
	s, known := p.mapping.sideOf(row.Row)
	return row.knownSide(p.column(imports.RoleSide), s, known)
}

func (p *plainRows) findFees() {
	columns := append([]int{p.column(imports.RoleFees), p.column(imports.RoleCommission), p.column(imports.RoleTax)}, p.mapping.moreFees...)
	if p.mapping.Has("total fees") && p.mapping.Column("total fees") == columns[0] && p.Mapping[imports.RoleCommission] == "" && columns[1] != none {
		p.warn("%s is taken to include the commission.", columnName(p.mapping.Header, columns[0]))
		columns[1] = none
	}
	for _, column := range p.mapping.withoutParts(slices.DeleteFunc(columns, func(column int) bool { return column == none })) {
		balance := 0
		for _, row := range p.mapping.Rows {
			if cell := row.Cell(column); isNegative(cell) {
				balance--
			} else if strings.ContainsAny(cell, "123456789") {
				balance++
			}
		}
		if p.fees = append(p.fees, feeColumn{column, balance < 0}); balance < 0 {
			p.warn("The negative numbers in %s are read as costs.", columnName(p.mapping.Header, column))
		}
	}
}

func (p *plainRows) spelling(times ...moment) spelling {
	spelled := spelling{lastPass: true, zoneOf: func(row tabular.Row) string { return row.Cell(p.column(imports.RoleZone)) }}
	for _, role := range []imports.Role{
		imports.RoleQuantity, imports.RolePrice, imports.RoleEntryPrice, imports.RoleExitPrice, imports.RolePnL, imports.RoleNetPnL,
		imports.RoleGrossPnL, imports.RoleR, imports.RoleSwap, imports.RoleMultiplier, imports.RoleValue, imports.RoleStrike,
	} {
		if p.mapping.has(role) {
			spelled.numbers = append(spelled.numbers, p.column(role))
		}
	}
	for _, fee := range p.fees {
		spelled.numbers = append(spelled.numbers, fee.column)
	}
	for _, t := range times {
		spelled.dates = append(spelled.dates, t.date, t.clock)
	}
	return spelled
}

func isTotals(row *row) bool {
	first := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
	// TOTAL is also a company, whose rows have a date.
	return oneOf(row.Cell(first), "total", "totals", "grandtotal", "sum", "summe", "gesamt", "итого", "合计", "合計") && !slices.ContainsFunc(row.Cells, tabular.IsDate)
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
	return money{code: strings.ToUpper(written)}
}

// whole is an amount in the currency's main unit.
func (m money) whole(amount decimal.Decimal) decimal.Decimal {
	if m.pence {
		return amount.Shift(-2)
	}
	return amount
}

// headedCurrency is the currency in a column's heading. Only a small p parts GBp, which is pence, from pounds.
func (p *plainRows) headedCurrency(column int) string {
	if heading := p.mapping.Cell(column); strings.Contains(heading, "GBp") || strings.HasSuffix(heading, "(p)") || strings.HasSuffix(heading, "(pence)") {
		return "GBX"
	}
	return p.mapping.Currency(column)
}

// moneyAt is the currency of a number: its own unit, else its heading's, else the row's. A bare $ yields to a code.
func (p *plainRows) moneyAt(row *row, column int, unit string) money {
	own, ofRow := cmp.Or(unit, p.headedCurrency(column)), row.Cell(p.column(imports.RoleCurrency))
	if own == "" || sharedSigns[own] != nil && ofRow != "" {
		return moneyOf(ofRow)
	}
	return moneyOf(own)
}

// costs is the row's fees less its swap, in the trade's currency. The price of a fill values a fee that was paid in the coin that it traded.
func (p *plainRows) costs(row *row, trade money, fillPrice decimal.Decimal) decimal.Decimal {
	total := trade.whole(row.sum(p.column(imports.RoleSwap))).Neg()
	for _, fee := range p.fees {
		if row.blank(fee.column) {
			continue
		}
		amount := row.amount(fee.column)
		if fee.negative {
			amount.Value = amount.Value.Neg()
		}
		paid := moneyOf(cmp.Or(amount.Unit, row.Cell(p.column(imports.RoleFeeCurrency)), p.headedCurrency(fee.column)))
		own := cmp.Or(trade.code, p.Currency, p.BookCurrency)
		switch base, quote := splitPair(cmp.Or(row.Cell(p.column(imports.RoleSymbol)), p.Symbol)); {
		case paid.code == "":
			if paid = trade; trade.pence && !amount.Value.IsZero() {
				p.warn("The fees of rows in pence are read as pence too. If they are pounds, add (GBP) to their heading.")
			}
		case paid.code == quote && trade.code == "":
		case paid.code == base && paid.code != own && !fillPrice.IsZero():
			amount.Value = amount.Value.Mul(fillPrice)
		case paid.code != own && !slices.Contains(sharedSigns[paid.code], own) && !slices.Contains(sharedSigns[own], paid.code):
			amount.Value = p.feeFrom(paid.code, amount.Value)
		}
		total = total.Add(paid.whole(amount.Value))
	}
	return total
}

// splitPair parts BTCUSDT or BTC-USDT. Both are blank for any other symbol.
func splitPair(symbol string) (base, quote string) {
	symbol = strings.ToUpper(symbol)
	for _, quote := range binanceQuotes {
		if base, ends := strings.CutSuffix(symbol, quote); ends && base != "" {
			return strings.TrimRight(base, "/-_"), quote
		}
	}
	return "", ""
}

// symbol spells out an option whose terms have columns of their own.
func (p *plainRows) symbol(row *row) string {
	symbol := row.Cell(p.column(imports.RoleSymbol))
	if strike := row.extra(p.column(imports.RoleStrike)); strike != nil && !strike.IsZero() && !optionSymbol.MatchString(strings.Join(strings.Fields(symbol), " ")) {
		right := cmp.Or(row.Cell(p.column(imports.RoleRight)), row.Cell(p.kind))
		if right = map[string]string{"c": "CALL", "call": "CALL", "p": "PUT", "put": "PUT"}[tabular.Fold(right)]; right == "" {
			row.fail("it has a strike, and does not say whether it is a put or a call")
		}
		return optionName(symbol, row.Cell(p.column(imports.RoleExpiry)), strike.String(), right)
	}
	if terms := describedOption.FindStringSubmatch(row.Cell(p.description)); terms != nil && strings.EqualFold(terms[1], symbol) {
		if strike, stated := statedNumber(terms[4]); stated {
			return optionName(symbol, terms[2], strike.String(), strings.ToUpper(terms[3]))
		}
	}
	return symbol
}

// describedOption matches "SPY 3/20/2026 Call $500.00", which some brokers write beside the symbol of the shares.
var describedOption = regexp.MustCompile(`(?i)^(\S+) (\S+) (call|put) \$?([\d,.]+)$`)

// fewestUnits parts a currency that is bought by the unit, in thousands, from one bought in lots.
var fewestUnits = decimal.NewFromInt(1000)

// multiplierOf doubts what a symbol looks like when anything else in the row says otherwise.
func (p *plainRows) multiplierOf(row *row, symbol string, size, price decimal.Decimal, prices money) decimal.Decimal {
	if stated := row.optional(p.column(imports.RoleMultiplier)); stated != nil {
		return *stated
	}
	if !row.ok() {
		return one
	}
	symbol = cmp.Or(symbol, p.Symbol, unknownSymbol)
	found, kind := p.contracts.of(symbol), tabular.Fold(row.Cell(p.column(imports.RoleKind)))
	doubted := found.multiplier.Equal(one) && (found.bare && kind == "" || found.currencyPair && size.LessThan(fewestUnits) ||
		strings.Contains(kind, "fut") || strings.Contains(kind, "opt") || p.inContracts ||
		oneOf(row.Cell(p.kind), "option", "options", "call", "put", "future", "futures") || oneOf(row.Cell(p.column(imports.RoleRight)), "call", "put", "c", "p"))
	// The point values are in dollars, and other exchanges use the same roots.
	doubted = doubted || found.root != "" && prices.code != "USD" && prices.code != "$"
	if value := row.extra(p.column(imports.RoleValue)); value != nil && !value.IsZero() && !found.multiplier.IsZero() {
		worth := size.Mul(price).Mul(found.multiplier).Abs()
		// Fees and rounding never make a fill five times what it should come to, and a missed multiplier does.
		doubted = doubted || value.Abs().GreaterThan(worth.Mul(decimal.NewFromInt(5)).Add(hundred))
		// A hundredth is left by prices in pence or cents, and by a bond's in percent.
		doubted = doubted || !prices.pence && value.Abs().Shift(2).Sub(worth).Abs().LessThanOrEqual(worth.Shift(-1))
	}
	return p.multiplier(symbol, doubted)
}

// pricedIn is the currency that a symbol's prices are in, for a row that names none. A dollar coin is left to a book in dollars, or to the caller.
func (p *plainRows) pricedIn(named money, symbol string) money {
	quote := p.contracts.of(cmp.Or(symbol, p.Symbol)).currency
	isDollarCoin := quote != "USD" && strings.Contains(quote, "USD")
	if named.code == "" && (!isDollarCoin || p.Currency == "" && !strings.Contains(p.BookCurrency, "USD")) {
		return money{code: quote}
	}
	return named
}
