package statement

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// holds reports whether any of a column's first cells passes the test.
func (m *mapping) holds(column int, test func(string) bool) bool {
	return slices.ContainsFunc(firstRows(m.Section), func(row tabular.Row) bool { return test(row.Cell(column)) })
}

// claim gives a free column a role that is still undecided.
func (m *mapping) claim(role imports.Role, column int) {
	if _, decided := m.columns[role]; !decided && m.isFree(column) {
		m.columns[role] = column
	}
}

// findLastResorts uses the ambiguous headings, for roles that no clearer heading has filled.
func (m *mapping) findLastResorts() {
	if !m.has(imports.RoleDate, imports.RoleTime, imports.RoleEntryDate, imports.RoleEntryTime, imports.RoleExitDate, imports.RoleExitTime) && !m.hasRestingOrders() {
		m.claim(imports.RoleTime, m.Column(recordedHeadings...))
	}
	// In a table of fills, "Net" is the cash amount. It is a P&L only in a table of closed trades.
	if m.has(imports.RoleExitPrice) && !m.hasPnL() {
		m.claim(imports.RoleNetPnL, m.Column("net"))
	}
	if m.has(imports.RolePrice) && !m.has(imports.RoleExitPrice) {
		m.claim(imports.RoleSymbol, m.Column("coin"))
		m.claim(imports.RoleQuantity, m.Column("sz"))
	}
	// Beside a fill, "Stop" may be the price that set its order off.
	if m.has(imports.RoleExitPrice) {
		m.claim(imports.RoleStop, m.Column("stop", "stop price"))
	}
}

// hasRestingOrders reports whether a filled order changed after it was created, so that either time may be its fill's.
func (m *mapping) hasRestingOrders() bool {
	created, updated := m.Column(recordedHeadings...), m.Column(updatedHeadings...)
	return m.has(imports.RoleStatus) && !m.listsTrades() && slices.ContainsFunc(m.Rows, func(row tabular.Row) bool {
		return hasFigure(row.Cell(updated)) && row.Cell(updated) != row.Cell(created) && oneOf(row.Cell(m.column(imports.RoleStatus)), filledStatuses...)
	})
}

// findCurrency finds the currency column. It recognises pence under any heading,
// since missing them makes amounts 100 times too large.
func (m *mapping) findCurrency() {
	// Some brokers follow each amount with its currency, under no heading.
	if after := m.column(imports.RolePrice) + 1; m.has(imports.RolePrice) && m.Cell(after) == "" && m.holds(after, tabular.IsCurrency) {
		m.claim(imports.RoleCurrency, after)
	}
	for column := range m.width() {
		if !m.has(imports.RoleCurrency) && m.isFree(column) && m.holds(column, func(cell string) bool { return moneyOf(cell).pence }) {
			m.claim(imports.RoleCurrency, column)
		}
	}
}

// findEntryAndExit reads the headings that mean an entry and an exit only as a pair.
func (m *mapping) findEntryAndExit(given map[imports.Role]string) {
	if m.Has("high", "low") || !m.has(imports.RoleSide) {
		return
	}
	// release frees the roles that were inferred from headings, and keeps those that the caller gave.
	release := func(roles ...imports.Role) {
		for _, role := range roles {
			if _, stated := given[role]; !stated {
				delete(m.columns, role)
			}
		}
	}
	if m.holds(m.column(imports.RoleEntryPrice), isMoment) && m.holds(m.column(imports.RoleExitPrice), isMoment) {
		release(imports.RoleEntryPrice, imports.RoleExitPrice)
	}
	for _, pair := range [][2]int{{m.Column("entry"), m.Column("exit")}, {m.Column("open"), m.Column("close")}} {
		switch entry, exit := pair[0], pair[1]; {
		case m.holds(entry, isMoment) && m.holds(exit, isMoment):
			m.claim(imports.RoleEntryTime, entry)
			m.claim(imports.RoleExitTime, exit)
		case !m.has(imports.RolePrice) && m.holds(entry, tabular.IsNumber) && m.holds(exit, tabular.IsNumber):
			m.claim(imports.RoleEntryPrice, entry)
			m.claim(imports.RoleExitPrice, exit)
		}
	}
	// twice treats two columns with exactly the same heading as the entry and the exit. "Price (USD)"
	// and "Price (EUR)" differ, so they are one price in two currencies.
	twice := func(role, entry, exit imports.Role) bool {
		first := m.column(role)
		if _, stated := given[role]; stated || m.Cell(first) == "" || m.has(entry, exit) {
			return false
		}
		later := slices.Index(m.Cells[first+1:], m.Cell(first))
		if later < 0 {
			return false
		}
		release(role)
		m.claim(entry, first)
		m.claim(exit, first+1+later)
		return true
	}
	if twice(imports.RolePrice, imports.RoleEntryPrice, imports.RoleExitPrice) {
		twice(imports.RoleDate, imports.RoleEntryDate, imports.RoleExitDate)
		twice(imports.RoleTime, imports.RoleEntryTime, imports.RoleExitTime)
	}
}

func isMoment(cell string) bool {
	return !tabular.IsNumber(cell) && (tabular.IsDate(cell) || tabular.IsClock(cell))
}

// isJournal reports whether rows with one price and a P&L are closed trades and not fills. An opening fill has no
// P&L beyond its fee. So if nearly all the rows have a P&L, they are trades, provided that they say long or short,
// or that some symbol is both bought and sold.
func (m *mapping) isJournal() bool {
	if m.layout.platform != "" || !m.hasPnL() || !m.has(imports.RolePrice) || m.has(imports.RoleExitPrice, imports.RoleEffect) {
		return false
	}
	if m.has(imports.RoleExitDate, imports.RoleExitTime) && !m.has(imports.RoleDate, imports.RoleTime) {
		return true
	}
	pnl := m.pnl()
	firstSides := map[string]side{}
	rows, flat, positions, bothWays := 0, 0, 0, false
	for _, row := range firstRows(m.Section) {
		s, known := m.sideOf(row)
		if !known {
			continue
		}
		if s.effect != imports.Either || m.has(imports.RolePositionSide) {
			return false
		}
		rows++
		if size := sumOfSizes(row, pnl); size.IsZero() || size.Equal(sumOfSizes(row, m.column(imports.RoleFees), m.column(imports.RoleCommission))) {
			flat++
		}
		if s.ofPosition {
			positions++
		}
		symbol := row.Cell(m.column(imports.RoleSymbol))
		if first, seen := firstSides[symbol]; !seen {
			firstSides[symbol] = s
		} else if first.direction != s.direction {
			bothWays = true
		}
	}
	// Some trades end flat, but far fewer than there would be entries among fills.
	const rowsPerFlatTrade = 10
	return rows > 0 && flat*rowsPerFlatTrade <= rows && (positions == rows || bothWays && flat == 0)
}

// findOrderOfPosition handles fills whose side is long or short. If that describes the position, its entry and exit have
// the same side. Another column must then tell them apart, as buy and sell or as open and close.
func (m *mapping) findOrderOfPosition(given map[imports.Role]string) {
	if !m.has(imports.RoleSide) || m.holds(m.column(imports.RoleSide), isOrder) {
		return
	}
	// A lone letter, or a word in one row, could be anything.
	mostly := func(column int, test func(string) bool) bool {
		rows, count := firstRows(m.Section), 0
		for _, row := range rows {
			if cell := row.Cell(column); utf8.RuneCountInString(cell) > 1 && test(cell) {
				count++
			}
		}
		return m.isFree(column) && count*2 > len(rows)
	}
	for column := range m.width() {
		if _, stated := given[imports.RoleSide]; !stated && mostly(column, isOrder) {
			position := m.column(imports.RoleSide)
			m.columns[imports.RoleSide], m.signs = column, false
			m.claim(imports.RolePositionSide, position)
			return
		}
		if mostly(column, func(cell string) bool { return effectOf(cell) != imports.Either }) {
			m.claim(imports.RoleEffect, column)
		}
	}
}

// withoutParts keeps only the total of the fees, if one column is headed as that and is the sum of the others.
func (m *mapping) withoutParts(fees []int) []int {
	for i, total := range fees {
		parts := slices.Delete(slices.Clone(fees), i, i+1)
		differs := func(row tabular.Row) bool {
			return sumOfSizes(row, total).Sub(sumOfSizes(row, parts...)).Abs().GreaterThan(imports.Rounding(len(fees)))
		}
		if strings.Contains(tabular.Fold(m.Cell(total)), "total") && !slices.ContainsFunc(firstRows(m.Section), differs) {
			return []int{total}
		}
	}
	return fees
}

// sumOfSizes adds cells without their signs. It is for comparing columns before the decimal mark is known.
func sumOfSizes(row tabular.Row, columns ...int) (sum decimal.Decimal) {
	for _, column := range columns {
		if number, stated := statedNumber(row.Cell(column)); stated {
			sum = sum.Add(number.Abs())
		}
	}
	return sum
}
