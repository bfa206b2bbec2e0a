package statement

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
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

	// A third column of numbers may be fees, which must not be left out unasked.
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

// largestGuessedFill is a fill's worth beyond which its size is more likely money: a bot that buys and sells $100 of a coin goes flat too.
var largestGuessedFill = decimal.New(1, 6)

// goesFlat reports whether a column behaves as a quantity: a position that it builds is closed to exactly nothing, at another price.
func (m *mapping) goesFlat(quantity, price int) bool {
	type position struct {
		size       decimal.Decimal
		firstPrice string
	}
	held, flat := map[string]position{}, false
	for _, row := range firstRows(m.Section) {
		s, known := m.sideOf(row)
		size := sumOfSizes(row, quantity)
		if !known || size.IsZero() {
			continue
		}
		if size.Mul(sumOfSizes(row, price)).GreaterThan(largestGuessedFill) {
			return false
		}
		symbol := tabular.Fold(row.Cell(m.column(imports.RoleSymbol)))
		p := held[symbol]
		if p.size.IsZero() {
			p.firstPrice = row.Cell(price)
		}
		p.size = p.size.Add(signed(size, s.direction))
		held[symbol], flat = p, flat || p.size.IsZero() && p.firstPrice != row.Cell(price)
	}
	return flat
}

// signedSides are the sides of a column of 1 and -1.
var signedSides = map[string]side{"1": {direction: memory.Long}, "-1": {direction: memory.Short}}

func signedSide(cell string) (side, bool) {
	s, known := signedSides[strings.TrimSuffix(strings.TrimPrefix(cell, "+"), ".0")]
	return s, known
}

// holdsSigns needs a -1, since other codes, such as 0 and 1 or 1 and 2, mean the opposite from one program to the next.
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
	return sideOf(cell)
}
