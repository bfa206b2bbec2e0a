package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// usualKinds match the folded words that name a kind of row. The match that starts first decides, since a company's name may follow it.
var usualKinds = []struct {
	kind  imports.RowKind
	words *regexp.Regexp
}{
	{imports.RowTrade, regexp.MustCompile(`^(trades?|trading|(partial|order)?fill|execution|deal|order|market|limit|stop.*|takeprofit.*|liquidation|busttrade|adl|adltrade)$`)},
	{imports.RowFunding, regexp.MustCompile(`^.{0,12}funding|^(daily|overnight)?financing`)},
	{imports.RowFee, regexp.MustCompile(`^.{0,24}fees?$|^commission`)},
	{imports.RowSplit, regexp.MustCompile(`split|^sp[lr]$`)},
	{imports.RowRename, regexp.MustCompile(`(name|symbol|ticker)change|rename`)},
	{imports.RowExpiry, regexp.MustCompile(`expir|^oexp$`)},
	{imports.RowAssignment, regexp.MustCompile(`assign`)},
	{imports.RowExercise, regexp.MustCompile(`exercis`)},
	{imports.RowBuy, regexp.MustCompile(`^(reinvest(shares|ment)|savingsplan|sparplan)`)},
	{imports.RowOpen, regexp.MustCompile(`^(openposition|holding)$`)},
	{imports.RowIgnored, regexp.MustCompile(`^(un)?stake$`)},
	{imports.RowTransfer, regexp.MustCompile(`transfer|deposit|withdraw|journal|staking|reward|airdrop|^(acat|send$|receive$)|einzahlung|auszahlung`)},
	{imports.RowCash, regexp.MustCompile(`dividend|div$|interest|tax|wire|topup|^sweep|^funds(received|paid)|capgain|cashback|rebate$|cashinlieu|zinsen|steuer|^(ach|balance|credit|debit)$`)},
}

// assetWords say what was traded, or how it was booked. Beside a side, they say nothing more of what happened.
var assetWords = foldAll("spot|swap|perpetual|future|futures|option|options|stock|equity|etf|forex|cfd|crypto|margin|cash|receive deliver|futures settlement")

func usualKind(word string) (kind imports.RowKind) {
	first := len(word)
	for _, usual := range usualKinds {
		if at := usual.words.FindStringIndex(word); at != nil && at[0] < first {
			kind, first = usual.kind, at[0]
		}
	}
	return kind
}

// findTypes finds the columns that say what kind of row it is. Many a "Type" has only the kind
// of order, asset or account, so a column must name an event in some row, unless it was given.
func (m *mapping) findTypes(given map[imports.Role]string) {
	if _, stated := given[imports.RoleType]; stated {
		m.types = []int{m.column(imports.RoleType)}
		return
	}
	if headings, stated := m.layout.columns[imports.RoleType]; stated {
		for _, name := range names(headings) {
			m.types = append(m.types, m.Column(name))
		}
		return
	}
	for _, name := range typeHeadings {
		column, seen := m.Column(name), map[string]bool{"": true}
		if m.isFree(column) && slices.ContainsFunc(m.Rows, func(row tabular.Row) bool {
			cell := row.Cell(column)
			if seen[cell] {
				return false
			}
			seen[cell] = true
			word := tabular.Fold(cell)
			kind := usualKind(word)
			return m.layout.kindOf(word) != "" || kind != "" && kind != imports.RowTrade || oneOf(word, "trade", "fill", "execution")
		}) {
			m.claim(imports.RoleType, column)
			m.types = append(m.types, column)
		}
	}
}

// wordKind is what a word says of its row. It is sure if the caller or the platform's layout says so.
type wordKind struct {
	kind imports.RowKind
	sure bool
}

func (p *plainRows) kindOfWord(cell string) wordKind {
	found, seen := p.kinds[cell]
	if !seen && cell != "" {
		word := tabular.Fold(cell)
		found.kind = cmp.Or(p.answeredKind(cell), p.mapping.layout.kindOf(word))
		if found.sure = found.kind != ""; !found.sure {
			found.kind = usualKind(word)
		}
		p.kinds[cell] = found
	}
	return found
}

// kindWords are the cells that may name a row's kind, the most exact first.
func (p *plainRows) kindWords(row *row, sided bool) (words []string) {
	for i, column := range p.mapping.types {
		switch cell := row.Cell(column); {
		case tabular.IsBlank(cell), sided && oneOf(cell, assetWords...):
		case !hasSide(cell):
			words = append(words, cell)
		case i == 0:
			// It is a trade, whatever broader type it is filed under.
			return nil
		}
	}
	if !sided && !row.blank(p.column(imports.RoleSide)) {
		words = append(words, row.Cell(p.column(imports.RoleSide)))
	}
	return words
}

// rowShape says which values a row has, whatever its type column says.
type rowShape struct {
	sided, priced bool
	// named means that the row is about an instrument, and moves that it has a quantity.
	named, moves bool
}

// kindOf classes a row before it is read. It is "" for a row of unknown kind, whose question it asks.
func (p *plainRows) kindOf(row *row) imports.RowKind {
	symbol := row.Cell(p.column(imports.RoleSymbol))
	shape := rowShape{
		priced: hasFigure(row.Cell(p.column(imports.RolePrice))) || hasFigure(row.Cell(p.column(imports.RoleExitPrice))),
		named:  symbol != "" && !isCurrencyCell(symbol) || !p.mapping.has(imports.RoleSymbol),
	}
	_, shape.sided = p.mapping.sideOf(row.Row)
	shape.moves = hasFigure(row.Cell(p.column(imports.RoleQuantity))) && (shape.named || shape.sided)

	words := p.kindWords(row, shape.sided)
	for _, p.kindWord = range words {
		if found := p.kindOfWord(p.kindWord); found.kind != "" {
			return p.kindAsShaped(row, found, shape)
		}
	}
	if p.kindWord = row.Cell(p.column(imports.RoleDescription)); !shape.sided {
		if described := p.kindOfWord(p.kindWord); described.sure || described.kind.EndsOption() && shape.moves {
			return described.kind
		}
	}
	switch {
	case shape.sided && (len(words) == 0 || p.mapping.listsTrades()):
		// A closed trade's type says only how it ended.
		return imports.RowTrade
	case len(words) > 0 && shape.moves:
		p.askKind(words[0], row.Line)
		return ""
	case len(words) == 0 && (shape.moves || shape.priced || symbol != "" && (p.mapping.listsTrades() || !p.hasMoney(row))):
		return imports.RowTrade
	case !p.hasMoney(row):
		return imports.RowIgnored
	case len(words) == 0 && symbol == "":
		return imports.RowCash
	case p.answeredKind(otherMoney) == "":
		p.unknownMoney.Add(kindSubject(append(words, "with no type")[0]))
	}
	return p.answeredKind(otherMoney)
}

// kindAsShaped checks the kind that a word suggests against the rest of the row. A word for cash or a fee is
// doubted if the row also has a quantity.
func (p *plainRows) kindAsShaped(row *row, found wordKind, shape rowShape) imports.RowKind {
	switch isMoney := found.kind == imports.RowCash || found.kind == imports.RowFee; {
	case found.kind == imports.RowTransfer && (!shape.moves || !shape.named):
		return imports.RowCash
	case !isMoney || found.sure || !shape.moves:
	case p.mapping.listsTrades() && shape.sided && shape.priced:
		return imports.RowTrade
	case !shape.sided && isNegative(row.Cell(p.column(imports.RoleValue))) &&
		strings.Contains(tabular.Fold(p.kindWord+row.Cell(p.column(imports.RoleDescription))), "reinvest"):
		return imports.RowBuy
	case shape.sided && shape.priced, !p.hasMoney(row) && !shape.priced:
		p.askKind(p.kindWord, row.Line)
		return ""
	}
	return found.kind
}

func (p *plainRows) hasMoney(row *row) bool {
	columns := []int{p.column(imports.RoleValue), p.mapping.pnl(), p.column(imports.RoleSwap), p.column(imports.RoleFees), p.column(imports.RoleCommission)}
	return slices.ContainsFunc(columns, func(column int) bool { return hasFigure(row.Cell(column)) })
}
