package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// What a trade is given when neither the file nor the caller names one.
const (
	unknownSymbol   = "UNKNOWN"
	defaultStrategy = "imported"
)

// finish does what every format needs once its rows are read. It asks first about the rows, and then about what they add up to.
func (r *reading) finish() (*imports.Statement, error) {
	if err := r.settleUnreadable(); err != nil {
		return nil, err
	}
	r.listUnaccounted()
	if r.table.Counted {
		r.warn("The file is not written in lines, so a line here is a row of its table, counted from the top.")
	}
	// The tables are the larger part of the memory in use, and are done with.
	r.file, r.table = nil, nil
	r.settleZone()
	r.settleProvenance()
	r.putInOrder()
	r.assignKeys()
	r.spellAlike()
	r.spreadRepeatedHour()
	r.nameLegs()
	r.joinEntries()
	r.sizeByResults()
	if r.askMultipliers(); len(r.questions) > 0 {
		return nil, imports.Ask(r.questions...)
	}
	if err := r.contracts.checkUsed(r); err != nil {
		return nil, err
	}

	r.keepOneCurrency()
	r.readResults()
	if err := r.pairUnnamed(); err != nil {
		return nil, err
	}
	r.nameSymbols()
	r.warnOfLookalikes()
	r.settleHoldings()
	if r.askOfTotals(); len(r.questions) > 0 {
		return nil, imports.Ask(r.questions...)
	}
	// The entries that were put in have no keys yet.
	r.out.AssignKeys()
	slices.SortStableFunc(r.out.Skipped, func(a, b imports.Skipped) int { return a.Line - b.Line })
	return &r.out, r.ctx.Err()
}

// assignKeys keys the rows as they are written, before anything is filled in from outside them.
// So a file adds no duplicates when it is imported again with other answers, or read better.
func (r *reading) assignKeys() {
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		trade.Strategy, trade.Provenance = r.strategyOr(trade.Strategy), r.out.Provenance
	}
	for i := range r.out.Fills {
		r.out.Fills[i].Strategy = r.strategyOr(r.out.Fills[i].Strategy)
	}
	r.layout.keyRows(&r.out)
	r.out.AssignKeys()
	r.nameStrategies()
	if len(r.afterKeys) > 0 {
		for i := range r.out.Fills {
			if change := r.afterKeys[r.out.Fills[i].Line]; change != nil {
				change(&r.out.Fills[i])
			}
		}
	}
}

func (r *reading) strategyOr(own string) string {
	return cmp.Or(own, r.Strategy, op.Truncate(r.strategy, maxStrategy), defaultStrategy)
}

// settleUnreadable asks before it leaves out a row that should have been a trade. The other fills of its symbol go with it.
func (r *reading) settleUnreadable() error {
	read := len(r.out.Trades) + len(r.out.Fills) + len(r.out.Plans) + len(r.out.Open)
	if len(r.unreadable) == 0 {
		if read == 0 {
			r.warn("The file has no trades.")
		}
		return nil
	}
	first := r.unreadable[0]
	if read == 0 && len(r.questions) == 0 {
		return tabular.Refuse("has no row that can be read as %s: on line %d, %s", r.out.Format, first.Line, first.Reason)
	}
	if r.Unreadable != imports.Skip {
		without := "those rows"
		if len(r.out.Fills) > 0 && len(r.spoiled) > 0 {
			without += fmt.Sprintf(" and the other fills of %s, which would pair wrongly", r.spoiled)
		}
		r.ask(imports.Question{
			Parameter: imports.AskUnreadable,
			Text: fmt.Sprintf("%d of the rows cannot be read: on line %d, %s. Mend the file, or import it without %s. Give unreadable as skip to leave them out.",
				len(r.unreadable), first.Line, first.Reason, without),
			Choices: []imports.Choice{{Value: string(imports.Skip), Label: "Leave them out"}},
		})
	}
	r.out.Skipped = append(r.out.Skipped, r.unreadable...)
	r.out.Fills = slices.DeleteFunc(r.out.Fills, func(fill imports.Fill) bool {
		if r.spoiled[fill.Symbol] {
			r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: fill.Line, Reason: "another row of its symbol cannot be read"})
		}
		return r.spoiled[fill.Symbol]
	})
	r.warn("%d of the rows could not be read, and are left out of the figures.", len(r.unreadable))
	return nil
}

// askOfTotals asks the caller whether to go on if the rows disagree with the file's own totals.
func (r *reading) askOfTotals() {
	if len(r.unreadable) > 0 {
		// The caller agreed to skip the unreadable rows. No check covers those, so a failing one is added if all the others pass.
		if len(r.out.Checks) > 0 && !slices.ContainsFunc(r.out.Checks, func(c imports.Check) bool { return !c.Agrees() }) {
			r.check("the number of rows that cannot be read", decimal.Zero, decimal.NewFromInt(int64(len(r.unreadable))), decimal.Zero)
		}
		return
	}
	for _, check := range r.out.Checks {
		if !check.Agrees() && r.Totals != imports.Ignore {
			r.ask(imports.Question{
				Parameter: imports.AskTotals,
				Text: fmt.Sprintf("The file gives %s as %s, and its rows come to %s. Rows may be missing, or a multiplier or a column misread. "+
					"Import the rows as they are? Give totals as ignore to do so.", check.Name, check.Stated.Round(8), check.Found.Round(8)),
				Choices: []imports.Choice{{Value: string(imports.Ignore), Label: "Yes, go by the rows"}},
			})
		}
	}
}

// listUnaccounted lists the runs of rows with figures that no format read. Titles and headings have none.
func (r *reading) listUnaccounted() {
	const fewestCells = 3
	inRun := false
	for _, row := range r.table.Rows {
		switch {
		case r.accounted.has(row.Line):
			inRun = false
		case row.Line == 0 || row.IsWords() || len(row.Filled()) < fewestCells:
		case inRun:
			r.out.Skipped[len(r.out.Skipped)-1].LastLine = row.Line
		default:
			inRun = true
			r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: row.Line, Reason: "it is outside the list of trades, as totals, orders and summaries are"})
		}
	}
}

// spellAlike gives all the fills of an instrument the first spelling of its symbol, so that they pair with each other.
func (r *reading) spellAlike() {
	first, spelled := map[string]string{}, map[string]string{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if _, seen := spelled[fill.Symbol]; !seen {
			name := r.instrument(fill.Symbol).Name
			first[name] = cmp.Or(first[name], fill.Symbol)
			spelled[fill.Symbol] = first[name]
		}
		fill.Symbol = spelled[fill.Symbol]
	}
}

func (r *reading) warnOfLookalikes() {
	spellings := map[string]string{}
	for _, symbol := range r.out.Symbols() {
		// Options differ by as little as the point in a strike.
		if folded := tabular.Fold(symbol); spellings[folded] == "" {
			spellings[folded] = symbol
		} else if !strings.Contains(symbol, " ") {
			r.warn("%s and %s are paired as two instruments. If they are one, spell them alike.", spellings[folded], symbol)
		}
	}
}

func (r *reading) settleZone() {
	r.out.Zone = r.zoneUsed()
	switch {
	case !r.zoneAssumed:
		r.out.Zone = imports.ZoneUsed{Source: imports.ZoneOfFile}
	case r.out.Zone.Source == imports.ZoneOfBook:
		r.warn("The file's times name no zone, and were read in the book's, %s. If that is wrong, set the time zone.", r.out.Zone.Location)
	}
}

func (r *reading) settleProvenance() {
	own := r.out.Provenance
	r.out.Provenance = cmp.Or(r.Provenance, own)
	switch {
	case own != ledger.Live && own != r.out.Provenance:
		r.warn("The file's trades look like %s trades, but are taken as %s, as was asked.", own, r.out.Provenance)
	case own == ledger.Paper && r.Provenance == "":
		r.warn("The file is from a demo account, so its trades are paper trades and do not move the book's equity.")
	}
}

func (r *reading) nameSymbols() {
	symbol, used := cmp.Or(r.Symbol, ledger.NormalSymbol(op.Truncate(r.symbol, maxSymbol)), unknownSymbol), false
	for i := range r.out.Trades {
		if r.out.Trades[i].Symbol == "" {
			r.out.Trades[i].Symbol, used = symbol, true
		}
	}
	for i := range r.out.Fills {
		r.out.Fills[i].Symbol = cmp.Or(r.out.Fills[i].Symbol, symbol)
	}
	for i := range r.out.Open {
		r.out.Open[i].Symbol = cmp.Or(r.out.Open[i].Symbol, symbol)
	}
	if used && symbol == unknownSymbol {
		r.offer(imports.Question{Parameter: imports.AskSymbol, Text: "The file does not say what was traded, so its symbol is " + unknownSymbol + ". To name it, set the symbol."})
	}
}
