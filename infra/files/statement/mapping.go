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
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// mapping says which column of a plain table has each role.
type mapping struct {
	tabular.Section
	layout  *layout
	columns map[imports.Role]int
	// types are the columns that say what kind of row it is, the most exact first.
	types []int
	// moreFees are further columns of fees, which have no role of their own.
	moreFees []int
	// moreSwaps are further columns of what holding a position earned, which is negative if it was paid.
	moreSwaps []int
	// serial is the column of ids that may be only the numbers of the rows.
	serial int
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
	return column != none && column != m.serial && !slices.Contains(slices.Collect(maps.Values(m.columns)), column) && !slices.Contains(m.moreFees, column) &&
		!slices.Contains(m.moreSwaps, column) && !slices.Contains(m.types, column)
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

// mapHeadings takes the caller's columns, then the platform's, and gives the rest the roles that their headings suggest.
func mapHeadings(s tabular.Section, given map[imports.Role]string) *mapping {
	m := &mapping{Section: s, layout: layoutOf(s.Header), columns: map[imports.Role]int{}, serial: none}
	for role, name := range given {
		m.columns[role] = givenColumn(s.Header, name)
	}
	for role, headings := range m.layout.columns {
		if column := s.Column(names(headings)...); headings == "" || column != none {
			if _, stated := given[role]; !stated {
				m.columns[role] = column
			}
		}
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

// mapColumns is mapHeadings, refined by what the columns contain.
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
	_, laidOut := m.layout.columns[imports.RoleFees]
	if _, decided := given[imports.RoleFees]; !decided && !laidOut {
		m.findMoreFees()
	}
	m.findMoreSwaps(given)
	m.findCurrency()
	m.findEntryAndExit(given)
	m.findLastResorts()
	m.findTypes(given)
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
			// A single letter such as B or S counts as a side only under a heading that suggests one.
			if hasSide(row.Cell(column)) && (i < named || len(row.Cell(column)) > 1) {
				count++
			}
		}
		// BTC can mean "buy to close", but counts as a side only if the column has other sides too.
		mostly := count*2 > len(rows) && m.holds(column, func(cell string) bool { return hasSide(cell) && !oneOf(cell, "btc") })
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
		if strings.HasPrefix(folded, "currencyconversion") {
			folded = strings.TrimPrefix(folded, "currency")
		}
		isFee := has("fee") || has("commission") || slices.Contains(otherFees, folded)
		if isFee && m.isFree(column) && !slices.ContainsFunc(names("%|pct|percent|bps|pershare|percontract|perunit|perlot|rate|type|tier|currency|coin|asset|token|feel|feed|after|before|net|excl|incl|cum"), has) {
			m.moreFees = append(m.moreFees, column)
		}
	}
}

// findMoreSwaps finds further columns of swap, such as rollover and financing. Funding is both paid and received,
// so its own signs cannot show which is a cost. It is read as swap only if the fee columns write costs as negative.
func (m *mapping) findMoreSwaps(given map[imports.Role]string) {
	if _, decided := given[imports.RoleSwap]; decided || m.layout.platform != "" {
		return
	}
	isFunding := func(column int) bool { return oneOf(m.Cell(column), "funding", "fundingfee", "fundingfees") }
	fees, balance := slices.DeleteFunc(slices.Clone(m.moreFees), isFunding), 0
	for _, column := range slices.Concat(fees, []int{m.column(imports.RoleFees), m.column(imports.RoleCommission)}) {
		for _, row := range firstRows(m.Section) {
			if cell := row.Cell(column); isNegative(cell) {
				balance--
			} else if hasFigure(cell) {
				balance++
			}
		}
	}
	if balance < 0 {
		m.moreFees = fees
	}
	for column, heading := range m.Cells {
		isSwap := oneOf(heading, "rollover", "financing", "overnightfinancing") || isFunding(column) && balance < 0
		switch {
		case !isSwap || !m.isFree(column) || m.holds(column, func(cell string) bool { return !tabular.IsMissing(cell) && !isAmount(cell) }):
		case m.has(imports.RoleSwap):
			m.moreSwaps = append(m.moreSwaps, column)
		default:
			m.columns[imports.RoleSwap] = column
		}
	}
}

// askOfFunding asks about a column of funding whose sign nothing explains, unless the P&L already has it.
func (m *mapping) askOfFunding(r *reading) {
	column := m.Column("funding")
	_, decided := r.Mapping[imports.RoleSwap]
	if decided || m.layout.platform != "" || m.has(imports.RoleSwap, imports.RoleNetPnL) || !m.isFree(column) ||
		!slices.ContainsFunc(m.Rows, func(row tabular.Row) bool { return hasFigure(row.Cell(column)) }) {
		return
	}
	r.ask(imports.Question{
		Parameter: imports.AskColumns, Subject: string(imports.RoleSwap),
		Text: fmt.Sprintf("Is the column %s money that is negative when it was paid? If costs are positive there, head it as Funding fee. "+
			"Give columns as swap=%s if it is, or as swap=%s to leave it out.", tabular.Quote(columnName(m.Header, column)), columnNumber(column), imports.NoColumn),
		Choices: []imports.Choice{{Value: columnNumber(column), Label: "Yes"}, {Value: imports.NoColumn, Label: "No, leave it out"}},
	})
}

// findSerial looks for a column of row numbers or ids, unless the caller has said which column has the id, or that none has.
func (m *mapping) findSerial(given map[imports.Role]string) {
	if _, decided := given[imports.RoleID]; !decided && m.isFree(m.Column(serialHeadings...)) {
		m.serial = m.Column(serialHeadings...)
	}
}

// listsTrades reports whether each row is a closed trade, rather than a fill.
func (m *mapping) listsTrades() bool {
	return m.has(imports.RoleExitPrice) || m.hasPnL() && !m.has(imports.RolePrice) || m.journal
}

func (m *mapping) hasPnL() bool {
	return m.has(imports.RolePnL, imports.RoleNetPnL, imports.RoleGrossPnL)
}

// pnl is the column of results, the net one first.
func (m *mapping) pnl() int {
	for _, role := range []imports.Role{imports.RoleNetPnL, imports.RolePnL, imports.RoleGrossPnL} {
		if m.has(role) {
			return m.column(role)
		}
	}
	return none
}

// basis says whether the P&L column has the fees taken out. It is blank if neither the headings nor the caller says.
func (m *mapping) basis(given imports.Basis) imports.Basis {
	switch {
	case m.has(imports.RoleNetPnL), m.has(imports.RoleGrossPnL) && m.has(imports.RolePnL):
		return imports.Net
	case !m.has(imports.RolePnL):
		return imports.Gross
	}
	return given
}

// listsOpen reports whether each row is a position that is still open: it has a present price or result, and no exit.
func (m *mapping) listsOpen() bool {
	return m.Column(markHeadings...) != none && m.has(imports.RoleQuantity) && m.has(imports.RoleSymbol) && !m.has(imports.RoleExitPrice, imports.RoleExitDate, imports.RoleExitTime) &&
		(m.has(imports.RoleEntryPrice) || m.journal || !m.has(imports.RolePrice) && !m.hasPnL())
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

// isNegative judges by the text, because it is called before the decimal mark is known.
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
		choice := imports.Choice{Value: columnNumber(column), Label: op.Truncate(m.Cell(column), maxTag)}
		if choice.Label == "" && len(m.Rows) > 0 {
			choice.Label = op.Truncate(m.Rows[0].Cell(column), maxTag)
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
	if m.serial != none {
		used = append(used, "identical rows told apart by "+columnName(m.Header, m.serial))
	}
	for _, column := range m.moreFees {
		used = append(used, "more fees in "+columnName(m.Header, column))
	}
	for _, column := range m.moreSwaps {
		used = append(used, "more swap in "+columnName(m.Header, column))
	}
	for column, heading := range m.Cells {
		if heading != "" && m.isFree(column) && column != m.Column(m.layout.feeRate) {
			unused = append(unused, op.Truncate(heading, maxTag))
		}
	}
	table := "a plain table"
	if m.layout.platform != "" {
		table = "a table from " + m.layout.platform
	}
	r.warn("The file is %s, read with %s. Columns not read: %s.", table, strings.Join(used, ", "), cmp.Or(op.Truncate(strings.Join(unused, ", "), maxContext), "none"))
}

// moment finds the columns of a date and its time. If there is only a time of day, the
// date comes from the first of the other roles that the table has.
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
