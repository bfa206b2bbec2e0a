package statement

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// plainTable reads any table of fills or of closed trades.
type plainTable struct{}

func (plainTable) name() string { return "table" }

// plainSections finds the headers with at least three headings that have a role.
func plainSections(r *reading, table *tabular.Table) []tabular.Section {
	const fewest = 3
	return table.Sections(func(h tabular.Header) bool {
		if len(h.Filled()) < fewest {
			return false
		}
		count := 0
		for role, column := range mapHeadings(tabular.Section{Header: h}, r.Mapping).columns {
			if column != none && !strings.HasPrefix(r.Mapping[role], "#") {
				count++
			}
		}
		return count >= fewest
	})
}

func (plainTable) recognises(r *reading, table *tabular.Table) bool {
	return slices.ContainsFunc(plainSections(r, table), func(s tabular.Section) bool {
		m, err := mapColumns(s, r.Mapping)
		return err == nil && len(m.missing()) == 0
	})
}

func (plainTable) read(r *reading) error {
	sections := plainSections(r, r.table)
	if len(sections) == 0 {
		sections = []tabular.Section{likeliestSection(r.table)}
	}
	// Of several, the longest is the list, and the others are its summaries.
	s := slices.MaxFunc(sections, func(a, b tabular.Section) int { return len(a.Rows) - len(b.Rows) })
	m, err := mapColumns(s, r.Mapping)
	switch {
	case err != nil:
		return err
	case len(m.missing()) > 0 && s.Has("open", "high", "low", "close"):
		return tabular.Refuse("has price bars, not trades")
	case len(s.Rows) == 0 || m.width() < 3:
		return tabular.Refuse("has no table of trades: it needs rows with at least a time, a side and an amount")
	case len(m.missing()) > 0:
		return m.askFor(m.missing())
	}
	if column := m.strayPnL(r.Mapping); column != none {
		return m.askIfPnL(column)
	}
	m.report(r)
	if len(sections) > 1 {
		r.warn("The file has %d tables with different headings. Only the longest, from line %d, was read.", len(sections), s.Line)
	}
	r.contracts.countSymbols(s, m.column(imports.RoleSymbol))
	p := &plainRows{reading: r, mapping: m, inContracts: oneOf(m.Cell(m.column(imports.RoleQuantity)), "lots", "contracts")}
	p.description, p.kind = m.Column("description"), m.Column("type")
	p.findFees()
	if m.listsTrades() {
		return p.readTrades()
	}
	return p.readFills()
}

// likeliestSection is the rows under the widest row of words before any figures, or else the whole table.
func likeliestSection(table *tabular.Table) tabular.Section {
	section := table.Headless()
	for i, row := range firstRows(section) {
		if width := len(row.Filled()); row.IsWords() && width > max(len(section.Filled()), 2) {
			section.Header, section.Rows = tabular.NewHeader(row), table.Rows[i+1:]
		} else if width > 2 && !row.IsWords() {
			break
		}
	}
	return section
}
