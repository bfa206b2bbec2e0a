package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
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

// readable returns a section's mapping, or nil if the section lacks a column that it needs.
func readable(r *reading, s tabular.Section) *mapping {
	if r.ctx.Err() != nil {
		return nil
	}
	if m, err := mapColumns(s, r.Mapping); err == nil && len(m.missing()) == 0 {
		return m
	}
	return nil
}

func (plainTable) recognises(r *reading, table *tabular.Table) bool {
	return slices.ContainsFunc(plainSections(r, table), func(s tabular.Section) bool { return readable(r, s) != nil })
}

func (plainTable) read(r *reading) error {
	sections := plainSections(r, r.table)
	if len(sections) == 0 {
		sections = []tabular.Section{likeliestSection(r.table)}
	}
	// The longest section that can be read is the list of trades. Those that cannot are summaries.
	slices.SortStableFunc(sections, func(a, b tabular.Section) int { return len(b.Rows) - len(a.Rows) })
	var lists []*mapping
	for _, s := range sections {
		if m := readable(r, s); m != nil && len(s.Rows) > 0 && m.width() >= 3 {
			lists = append(lists, m)
		}
	}
	if len(lists) == 0 {
		return whyUnreadable(r, sections[0])
	}
	for i, m := range lists {
		if subject := fmt.Sprintf("line %d", m.Line); i > 0 && !m.listsOpen() && r.answeredKind(subject) != imports.RowTrade {
			if r.answeredKind(subject) == "" {
				text := fmt.Sprintf("Beside its longest table, the file has another from line %d. Does that have more trades, or the same ones again?", m.Line)
				r.ask(askRows(subject, text, imports.RowTrade, imports.RowIgnored))
			}
			continue
		}
		if err := readList(r, m); err != nil {
			return err
		}
	}
	if len(r.tableChecks) == r.lists {
		r.out.Checks = append(r.out.Checks, r.tableChecks...)
	}
	return nil
}

func whyUnreadable(r *reading, s tabular.Section) error {
	m, err := mapColumns(s, r.Mapping)
	switch {
	case err != nil:
		return err
	case m.layout.instead != "":
		return tabular.Refuse("is a table from %s that does not have whole trades: export its %s", m.layout.platform, m.layout.instead)
	case len(m.missing()) > 0 && s.Has("open", "high", "low", "close"):
		return tabular.Refuse("has price bars, not trades")
	case len(s.Rows) == 0 || m.width() < 3 || len(m.missing()) == 0:
		return tabular.Refuse("has no table of trades: it needs rows with at least a time, a side and an amount")
	}
	return m.askFor(m.missing())
}

func readList(r *reading, m *mapping) (err error) {
	if column := m.strayPnL(r.Mapping); column != none {
		return m.askIfPnL(column)
	}
	m.findSerial(r.Mapping)
	m.report(r)
	if !m.listsOpen() {
		m.askOfFunding(r)
	}
	m.askOfSimulated(r)
	r.out.CountsRows = r.out.CountsRows || m.countsRows()
	r.contracts.countSymbols(m.Section, m.column(imports.RoleSymbol))
	r.layout, r.newestFirst, r.averagesEarlier = *m.layout, m.layout.newestFirst, m.layout.spot
	r.out.Provenance = provenanceOf(m.layout.accounts, m.Rows, m.column(imports.RoleAccount))
	if m.layout.paper {
		r.out.Provenance = ledger.Paper
	}
	if m.layout.zone != "" {
		r.zone, _ = time.LoadLocation(m.layout.zone) // a test loads every layout's
	}
	p := newPlainRows(r, m)
	switch {
	case m.listsOpen():
		return p.each(m.Section, p.spelling(), func(row *row) {
			if !p.skipsAsText(row) {
				p.readOpen(row)
			}
		})
	case m.listsTrades():
		err = p.readTrades()
	default:
		err = p.readFills()
	}
	r.lists++
	p.askOfOtherMoney()
	return cmp.Or(err, r.ctx.Err())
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
