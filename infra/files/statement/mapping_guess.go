package statement

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// freeColumns lists the columns with no role, most of whose first cells pass the test.
func (m *mapping) freeColumns(test func(string) bool) (columns []int) {
	rows := firstRows(m.Section)
	for column := range m.width() {
		count := 0
		for _, row := range rows {
			if test(row.Cell(column)) {
				count++
			}
		}
		if m.isFree(column) && count*2 > len(rows) {
			columns = append(columns, column)
		}
	}
	return columns
}

// isName reports whether a cell could be a symbol or an account's name.
func isName(cell string) bool {
	return !tabular.IsBlank(cell) && !tabular.IsNumber(cell) && !isMoment(cell)
}

func isCurrencyCell(cell string) bool {
	// A coin is more likely what was traded than what it was paid in.
	return moneyOf(cell).pence || tabular.IsCurrency(cell) && !slices.Contains(coins, cell)
}

// findUnheaded reads fills that have no headings. A column gets a role only if no other could have it.
func (m *mapping) findUnheaded() {
	claimOnly := func(role imports.Role, test func(string) bool) {
		if columns := m.freeColumns(test); len(columns) == 1 {
			m.claim(role, columns[0])
		}
	}
	if !m.has(imports.RoleDate, imports.RoleTime) {
		claimOnly(imports.RoleDate, tabular.IsDate)
	}
	claimOnly(imports.RoleTime, tabular.IsClock)
	claimOnly(imports.RoleCurrency, isCurrencyCell)
	claimOnly(imports.RoleSymbol, isName)

	// A third numeric column may be fees, so ask instead of ignoring it.
	numbers := m.freeColumns(tabular.IsNumber)
	if len(numbers) != 2 || m.has(imports.RoleQuantity, imports.RolePrice) {
		return
	}
	for i, quantity := range numbers {
		if price := numbers[1-i]; m.goesFlat(quantity, price) && !m.goesFlat(price, quantity) {
			m.claim(imports.RoleQuantity, quantity)
			m.claim(imports.RolePrice, price)
		}
	}
}

var (
	// largestGuessedFill is the value above which a guessed quantity is more likely an amount of money. goesFlat cannot
	// tell otherwise, because a bot that buys and then sells $100 of a coin also nets to zero.
	largestGuessedFill = decimal.New(1, 6)
	// widestGuessedMove is a ratio beyond which two numbers are more likely sizes than one round trip's prices.
	widestGuessedMove = decimal.New(15, -1)
)

// goesFlat reports whether a column behaves like a quantity. At least half of the orders must be in positions that net
// to exactly zero, and close at a price that is near the opening price but not equal to it.
func (m *mapping) goesFlat(quantity, price int) bool {
	type position struct {
		size, firstPrice decimal.Decimal
		orders           int
	}
	held, orders, closed, stakes := map[string]position{}, 0, 0, 0
	for _, row := range firstRows(m.Section) {
		s, known := m.sideOf(row)
		size, paid := sumOfSizes(row, quantity), sumOfSizes(row, price)
		if !known || size.IsZero() {
			continue
		}
		// Rows of long and short may each be a whole trade, with its P&L where the price seems to be.
		if s.ofPosition || isNegative(row.Cell(price)) || size.Mul(paid).GreaterThan(largestGuessedFill) {
			return false
		}
		symbol := strings.ToUpper(row.Cell(m.column(imports.RoleSymbol)))
		if orders++; isCoin(symbol) && size.Shift(-1).IsInteger() {
			stakes++
		}
		p := held[symbol]
		if p.size.IsZero() {
			p = position{firstPrice: paid}
		}
		p.size, p.orders = p.size.Add(s.direction.Signed(size)), p.orders+1
		low, high := decimal.Min(paid, p.firstPrice), decimal.Max(paid, p.firstPrice)
		if held[symbol] = p; p.size.IsZero() && low.LessThan(high) && high.LessThanOrEqual(low.Mul(widestGuessedMove)) {
			closed += p.orders
		}
	}
	// If a coin's sizes are all multiples of ten, they are more likely amounts of money.
	return closed*2 >= orders && stakes < orders
}

func isCoin(symbol string) bool {
	return instrument.Of(symbol).Base != ""
}

// findAmount takes "amount" for the quantity only where the rows show that it is not money.
func (m *mapping) findAmount(given map[imports.Role]string) {
	amount, value := m.Column("amount"), m.column(imports.RoleValue)
	if _, decided := m.columns[imports.RoleQuantity]; decided || amount == none {
		return
	}
	price := max(m.column(imports.RolePrice), m.column(imports.RoleEntryPrice))
	switch {
	case value != amount && m.multipliesTo(amount, price, value):
		m.claim(imports.RoleQuantity, amount)
	case value == amount && given[imports.RoleValue] == "" && m.goesFlat(amount, m.column(imports.RolePrice)):
		delete(m.columns, imports.RoleValue)
		m.claim(imports.RoleQuantity, amount)
	}
}

// multipliesTo reports whether, in most rows that have a price, the quantity times it is the value but for fees.
func (m *mapping) multipliesTo(quantity, price, value int) bool {
	priced, fitting := 0, 0
	for _, row := range firstRows(m.Section) {
		if worth := sumOfSizes(row, quantity).Mul(sumOfSizes(row, price)); !worth.IsZero() {
			if priced++; worth.Sub(sumOfSizes(row, value)).Abs().LessThanOrEqual(worth.Shift(-1)) {
				fitting++
			}
		}
	}
	return fitting*2 > priced
}

// signedSides are the sides of a column of 1 and -1.
var signedSides = map[string]side{"1": {direction: ledger.Long}, "-1": {direction: ledger.Short}}

func signedSide(cell string) (side, bool) {
	s, known := signedSides[strings.TrimSuffix(strings.TrimPrefix(cell, "+"), ".0")]
	return s, known
}

// holdsSigns reports whether a column gives the side as 1 and -1. It requires a -1, because programs
// disagree about the meaning of other codes, such as 0 and 1 or 1 and 2.
func (m *mapping) holdsSigns(column int) bool {
	return m.hasNegative(column) && !m.holds(column, func(cell string) bool {
		_, known := signedSide(cell)
		return !known && cell != ""
	})
}

// sideOf is a row's side, by a word or a sign.
func (m *mapping) sideOf(row tabular.Row) (side, bool) {
	cell := row.Cell(m.column(imports.RoleSide))
	if m.signs {
		return signedSide(cell)
	}
	if m.layout.titled && m.column(imports.RoleSide) == m.column(imports.RoleSymbol) {
		cell, _ = splitTitle(cell)
	}
	for word, usual := range m.layout.sides {
		if tabular.Fold(word) == tabular.Fold(cell) {
			return sideAmong(usual)
		}
	}
	return sideAmong(cell)
}
