package statement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// mapping says which column of a plain table has each role.
type mapping struct {
	tabular.Section
	columns map[imports.Role]int
	// moreFees are further columns of fees, which have no role of their own.
	moreFees []int
	// journal means that each row is a closed trade, although it has only one price.
	journal bool
	// signs means that the side is written as 1 and -1.
	signs bool
}

func (m *mapping) column(role imports.Role) int {
	if column, has := m.columns[role]; has {
		return column
	}
	return none
}

func (m *mapping) has(roles ...imports.Role) bool {
	return slices.ContainsFunc(roles, func(role imports.Role) bool { return m.column(role) != none })
}

func (m *mapping) isFree(column int) bool {
	return column != none && !slices.Contains(slices.Collect(maps.Values(m.columns)), column) && !slices.Contains(m.moreFees, column)
}

// givenColumn finds a column by its heading, or its number as in #3.
func givenColumn(header tabular.Header, name string) int {
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil && number >= 1 && number <= tabular.MaxColumns {
		return number - 1
	}
	if exact := slices.Index(header.Cells, name); exact >= 0 && name != "" {
		return exact
	}
	return header.Column(name)
}

// mapHeadings takes the caller's columns, and gives the rest the roles that their headings suggest.
func mapHeadings(s tabular.Section, given map[imports.Role]string) *mapping {
	m := &mapping{Section: s, columns: map[imports.Role]int{}}
	for role, name := range given {
		m.columns[role] = givenColumn(s.Header, name)
	}
	for _, usual := range usualHeadings {
		for _, name := range usual.names {
			if _, taken := m.columns[usual.role]; taken {
				break
			}
			if column := s.Column(name); m.isFree(column) {
				m.columns[usual.role] = column
			}
		}
	}
	return m
}

// mapColumns also looks at what the columns hold.
func mapColumns(s tabular.Section, given map[imports.Role]string) (*mapping, error) {
	m := mapHeadings(s, given)
	for _, role := range imports.Roles {
		if name := given[role]; name != "" && (m.column(role) == none || m.column(role) >= m.width()) {
			return nil, op.Invalid(string(imports.AskColumns), "gives %q for %s, but the table has no such column", name, role)
		}
	}
	if _, decided := m.columns[imports.RoleSide]; !decided {
		m.findSide()
	}
	m.signs = m.holdsSigns(m.column(imports.RoleSide))
	if len(s.Cells) == 0 && m.has(imports.RoleSide) && !m.listsTrades() {
		m.findUnheaded()
	}
	m.findAmount(given)
	if _, decided := given[imports.RoleFees]; !decided {
		m.findMoreFees()
	}
	m.findCurrency()
	m.findEntryAndExit(given)
	m.findLastResorts()
	if m.journal = m.isJournal(); !m.listsTrades() {
		m.findOrderOfPosition(given)
	}
	return m, nil
}

func (m *mapping) width() int {
	width := len(m.Cells)
	for _, row := range firstRows(m.Section) {
		width = max(width, len(row.Cells))
	}
	return width
}

func (m *mapping) findSide() {
	var candidates []int
	for _, name := range sideHeadings {
		candidates = append(candidates, m.Column(name))
	}
	named := len(candidates)
	for column := range m.width() {
		candidates = append(candidates, column)
	}
	rows := firstRows(m.Section)
	for i, column := range candidates {
		if !m.isFree(column) {
			continue
		}
		count := 0
		for _, row := range rows {
			// Under a heading that says nothing, B and S could be anything.
			if isSide(row.Cell(column)) && (i < named || len(row.Cell(column)) > 1) {
				count++
			}
		}
		// BTC is "buy to close" only among other sides.
		mostly := count*2 > len(rows) && m.holds(column, func(cell string) bool { return isSide(cell) && !oneOf(cell, "btc") })
		if count > 0 && (i < named || mostly) || i < named && m.holdsSigns(column) {
			m.columns[imports.RoleSide] = column
			return
		}
	}
}

func (m *mapping) findMoreFees() {
	if m.Has("total fees") {
		return
	}
	for column, heading := range m.Cells {
		folded := tabular.Fold(heading)
		has := func(word string) bool { return strings.Contains(folded, word) }
		isFee := has("fee") || has("commission") || slices.Contains(otherFees, folded)
		if isFee && m.isFree(column) && !slices.ContainsFunc(names("%|pct|percent|bps|pershare|percontract|perunit|perlot|rate|type|tier|currency|feel|feed|after|before|net|excl|incl|cum"), has) {
			m.moreFees = append(m.moreFees, column)
		}
	}
}

// listsTrades reports whether each row is a closed trade, rather than a fill.
func (m *mapping) listsTrades() bool {
	return m.has(imports.RoleExitPrice) || m.hasPnL() && !m.has(imports.RolePrice) || m.journal
}

func (m *mapping) hasPnL() bool {
	return m.has(imports.RolePnL, imports.RoleNetPnL, imports.RoleGrossPnL)
}

// missing lists the roles without which the table cannot be read.
func (m *mapping) missing() []imports.Role {
	var roles []imports.Role
	need := func(role imports.Role, met bool) {
		if !met && !m.has(role) {
			roles = append(roles, role)
		}
	}
	if !m.listsTrades() {
		need(imports.RoleTime, m.has(imports.RoleDate))
		need(imports.RoleSide, m.hasNegative(m.column(imports.RoleQuantity)))
		need(imports.RoleQuantity, false)
		need(imports.RolePrice, false)
		return roles
	}
	priced := m.has(imports.RoleEntryPrice, imports.RolePrice) && m.has(imports.RoleExitPrice)
	need(imports.RoleExitTime, m.has(imports.RoleExitDate, imports.RoleDate, imports.RoleTime, imports.RoleEntryDate, imports.RoleEntryTime))
	need(imports.RoleSide, m.hasNegative(m.column(imports.RoleQuantity)) || priced && m.hasPnL() || m.buysThenSells())
	need(imports.RoleEntryPrice, priced || m.hasPnL())
	need(imports.RoleQuantity, m.hasPnL())
	return roles
}

// buysThenSells reports whether the entry and exit are headed as a buy and a sell, which are the other way round for a short.
func (m *mapping) buysThenSells() bool {
	return m.has(imports.RoleEntryPrice) && m.column(imports.RoleEntryPrice) == m.Column("buy price")
}

func (m *mapping) hasNegative(column int) bool {
	return slices.ContainsFunc(m.Rows, func(row tabular.Row) bool { return isNegative(row.Cell(column)) })
}

// isNegative goes by the spelling, since it is asked before the decimal mark is known.
func isNegative(cell string) bool {
	if !strings.ContainsAny(cell, "-−–(") {
		return false
	}
	number, stated := statedNumber(cell)
	return stated && number.IsNegative()
}

// askFor asks which columns have the roles.
func (m *mapping) askFor(roles []imports.Role) error {
	var choices []imports.Choice
	var shown []string
	for column := range m.width() {
		choice := imports.Choice{Value: columnNumber(column), Label: clip(m.Cell(column), maxTag)}
		if choice.Label == "" && len(m.Rows) > 0 {
			choice.Label = clip(m.Rows[0].Cell(column), maxTag)
		}
		choices, shown = append(choices, choice), append(shown, choice.Value+" "+tabular.Quote(choice.Label))
	}
	const mostShown = 20
	var questions []imports.Question
	for _, role := range roles {
		questions = append(questions, imports.Question{
			Parameter: imports.AskColumns, Subject: string(role), Choices: choices,
			Text: fmt.Sprintf("Which column has the %s? Give columns as %s=HEADING.", strings.ReplaceAll(string(role), "_", " "), role),
		})
	}
	questions[0].Text = fmt.Sprintf("The file is in no known format. Its columns are %s. %s", strings.Join(shown[:min(len(shown), mostShown)], ", "), questions[0].Text)
	return imports.Ask(questions...)
}

// report says how the table was read, and what was left out of it.
func (m *mapping) report(r *reading) {
	var used, unused []string
	for _, role := range imports.Roles {
		if m.has(role) {
			used = append(used, fmt.Sprintf("%s=%s", role, columnName(m.Header, m.column(role))))
		}
	}
	for _, column := range m.moreFees {
		used = append(used, "more fees in "+columnName(m.Header, column))
	}
	for column, heading := range m.Cells {
		if heading != "" && m.isFree(column) {
			unused = append(unused, clip(heading, maxTag))
		}
	}
	r.warn("The file is a plain table, read with %s. Columns not read: %s.", strings.Join(used, ", "), cmp.Or(clip(strings.Join(unused, ", "), maxContext), "none"))
}

// moment finds the columns of a time. A time of day alone takes its date from the first of the others that the table has.
func (m *mapping) moment(date, clock imports.Role, others ...imports.Role) moment {
	if m.has(date) {
		return moment{m.column(date), m.column(clock)}
	}
	if slices.ContainsFunc(firstRows(m.Section), func(row tabular.Row) bool { return tabular.IsClock(row.Cell(m.column(clock))) }) {
		for _, other := range others {
			if m.has(other) {
				return moment{m.column(other), m.column(clock)}
			}
		}
	}
	return at(m.column(clock))
}
