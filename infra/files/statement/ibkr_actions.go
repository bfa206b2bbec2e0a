package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// A corporate action is described as "ABC(US01) Split 4 for 1 (ABC, ABC INC, US01)": whose it is, what happened, and what the row moves.
var (
	ibkrMoved = regexp.MustCompile(`\(([^(),]+), .*, [^(),]*\)$`)
	ibkrRatio = regexp.MustCompile(`(?i)\bsplit ([1-9]\d{0,8}) for ([1-9]\d{0,8})\b`)
	// ibkrRetired matches the marks on a symbol that has been replaced.
	ibkrRetired   = regexp.MustCompile(`^\d{8,}|\.OLD$`)
	ibkrWorthless = regexp.MustCompile(`(?i)delisted|worthless|expire`)
)

// ibkrAction is a corporate action, whose rows take shares out, put shares in, or both.
type ibkrAction struct {
	// entry has the fields common to all the action's ledger entries. Its symbol is that of the company that acted.
	entry       imports.Fill
	description string
	out, in     ibkrLeg
	cash        decimal.Decimal
	isBond      bool
	// tangled means that more than one symbol went out, or came in.
	tangled bool
}

type ibkrLeg struct {
	symbol string
	size   decimal.Decimal
}

func isIBKRActions(h tabular.Header) bool {
	return h.Cell(0) == "Corporate Actions" || h.Has("description", "quantity", "proceeds", "value", "type") && h.Column("tradePrice") == none
}

// readActions adds the entries of splits, changes of name, mergers and spin-offs.
func (s *ibkrStatement) readActions() error {
	type identity struct {
		account, symbol string
		at              time.Time
	}
	var actions []*ibkrAction
	known := map[identity]*ibkrAction{}
	isList := func(h tabular.Header) bool { return s.table.Kind == tabular.XML || isIBKRActions(h) }
	for _, section := range ibkrSections(s.reading, "CorporateAction", isList) {
		c, description := ibkrColumnsOf(section.Header), section.Column("actionDescription", "description")
		symbol, when := section.Column("symbol"), at(section.Column("dateTime", "reportDate"))
		err := s.each(section, spelling{numbers: []int{c.quantity, c.proceeds}, dates: []int{when.date}}, func(row *row) {
			if row.passed = row.blank(c.quantity) || oneOf(row.Cell(c.level), "summary"); row.passed {
				return
			}
			text, moved := row.Cell(description), row.Cell(symbol)
			if match := ibkrMoved.FindStringSubmatch(text); match != nil {
				moved = cmp.Or(moved, match[1])
			}
			plain := func(symbol string) string {
				return normalSymbol(row, ibkrRetired.ReplaceAllString(strings.TrimSpace(symbol), ""))
			}
			actor, _, _ := strings.Cut(text, "(")
			id := identity{row.Cell(c.account), plain(cmp.Or(actor, moved)), row.time(when)}
			size, cash := row.number(c.quantity), row.sum(c.proceeds)
			if !row.ok() {
				s.spoil(row, id.symbol)
				return
			}
			if known[id] == nil {
				entry := imports.Fill{Line: row.Line, Account: id.account, Symbol: id.symbol, Currency: row.Cell(c.currency), At: id.at}
				known[id] = &ibkrAction{entry: entry, description: text, isBond: isIBKRBond(row.Cell(c.class))}
				actions = append(actions, known[id])
			}
			known[id].add(cmp.Or(plain(moved), id.symbol), size, cash, slices.Contains(strings.Split(row.Cell(c.codes), ";"), "Ca"))
		})
		if err != nil {
			return err
		}
	}
	s.addActions(actions)
	return nil
}

// add counts a row. One that cancels another has the opposite sign, and belongs to the same leg.
func (a *ibkrAction) add(symbol string, size, cash decimal.Decimal, cancels bool) {
	leg := &a.in
	if size.IsNegative() != cancels {
		leg, size = &a.out, size.Neg()
	}
	if a.cash = a.cash.Add(cash); !size.IsZero() {
		a.tangled = a.tangled || leg.symbol != "" && leg.symbol != symbol
		leg.symbol, leg.size = symbol, leg.size.Add(size)
	}
}

func (s *ibkrStatement) addActions(actions []*ibkrAction) {
	slices.SortStableFunc(actions, func(a, b *ibkrAction) int { return a.entry.At.Compare(b.entry.At) })
	// first has each symbol's first fill, which shows the name that the trades use and whether they were short.
	first := map[string]imports.Fill{}
	for _, fill := range slices.Backward(s.out.Fills) {
		first[fill.Symbol] = fill
	}
	for _, a := range actions {
		if _, traded := first[a.in.symbol]; traded && first[a.in.symbol].At.Before(a.entry.At) && a.out.symbol != "" && first[a.out.symbol].Symbol == "" {
			// The broker has already given the earlier trades the new name.
			a.entry.Symbol, a.out.symbol = a.in.symbol, a.in.symbol
		}
		entries, understood := a.entries()
		if !understood {
			s.failFill(&a.entry, "it is a corporate action that is not understood: "+tabular.Quote(a.description))
		}
		s.out.Fills = append(s.out.Fills, entries...)
		s.rebased[a.entry.Symbol], s.rebased[a.in.symbol] = true, true
		s.incomparable = s.incomparable || a.in.symbol != a.entry.Symbol && a.in.size.IsPositive() && (a.out.size.IsZero() || !a.cash.IsZero())
	}
	imports.SortFills(s.out.Fills)
}

// entries returns the action's ledger entries, or false if the action is not understood.
func (a *ibkrAction) entries() (entries []imports.Fill, understood bool) {
	entry, leaves, arrives := a.entry, a.out.size.IsPositive(), a.in.size.IsPositive()
	ratio := ibkrRatio.FindStringSubmatch(a.description)
	switch {
	case a.tangled:
		return nil, false
	case !leaves && !arrives:
		return nil, a.cash.IsZero()
	case ratio != nil && (!leaves || !arrives || a.out.symbol == a.in.symbol):
		// The stated ratio is right for a short too, whose rows have the other signs.
		entry.Kind, entry.To, entry.From = lots.Split, decimal.RequireFromString(ratio[1]), decimal.RequireFromString(ratio[2])
		if leaves && arrives && a.out.size.LessThan(a.in.size) == entry.From.LessThan(entry.To) {
			entry.From, entry.To = a.out.size, a.in.size
		}
	case leaves && arrives:
		from, to := a.out, a.in
		if to.symbol == entry.Symbol && from.symbol != entry.Symbol {
			// A short is bought back under the old name, and sold under the new.
			from, to = to, from
		}
		entry.Kind, entry.Symbol, entry.NewSymbol, entry.From, entry.To = lots.Rename, from.symbol, to.symbol, from.size, to.size
	case !a.cash.IsZero() && leaves == a.cash.IsPositive(), leaves && ibkrWorthless.MatchString(a.description):
		return a.forCash(), true
	case arrives && a.in.symbol != entry.Symbol:
		// A spin-off's shares cost nothing, and the parent's keep all of their cost.
		entry.Symbol, entry.Quantity, entry.Multiplier = a.in.symbol, a.in.size, one
	case arrives && strings.Contains(strings.ToLower(a.description), "stock dividend"):
		entry.Kind, entry.Quantity = lots.Split, a.in.size
	default:
		return nil, false
	}
	if a.cash.IsZero() {
		return []imports.Fill{entry}, true
	}
	paid := a.entry
	paid.Kind, paid.Fee = lots.Charge, a.cash.Neg()
	return []imports.Fill{paid, entry}, true
}

// forCash is a takeover or a redemption, which closes the position at what it paid.
func (a *ibkrAction) forCash() []imports.Fill {
	fill := a.entry
	fill.Symbol, fill.Quantity, fill.Multiplier = cmp.Or(a.out.symbol, a.in.symbol), a.in.size.Sub(a.out.size), one
	if a.isBond {
		fill.Multiplier = one.Shift(-2)
	}
	if fill.Quantity.IsNegative() {
		fill.Effect = imports.Closes
	}
	fill.Price = imports.Share(a.cash.Neg(), one, fill.Quantity.Mul(fill.Multiplier))
	return []imports.Fill{fill}
}
