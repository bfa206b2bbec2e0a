package statement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/tabular"
)

// What a trade is given when neither the file nor the caller names one.
const (
	unknownSymbol   = "UNKNOWN"
	defaultStrategy = "imported"
)

// finish does what every format needs once its rows are read.
func (r *reading) finish() (*imports.Statement, error) {
	if len(r.questions) > 0 {
		return nil, imports.Ask(r.questions...)
	}
	if err := r.contracts.checkUsed(r); err != nil {
		return nil, err
	}
	if err := r.reportUnreadable(); err != nil {
		return nil, err
	}
	r.listUnaccounted()
	if r.table.Counted {
		r.warn("The file is not written in lines, so a line here is a row of its table, counted from the top.")
	}
	// The tables are the larger part of the memory in use, and are done with.
	r.file, r.table = nil, nil
	r.offerRates()
	r.warnOfLookalikes()
	r.settleZone()
	r.settleProvenance()
	r.putInOrder()
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		trade.Strategy, trade.Provenance = r.strategyOr(trade.Strategy), r.out.Provenance
	}
	for i := range r.out.Fills {
		r.out.Fills[i].Strategy = r.strategyOr(r.out.Fills[i].Strategy)
	}
	// A symbol that comes from outside the rows stays out of the keys, so that giving one later adds nothing twice.
	r.out.AssignKeys()
	if err := r.pairUnnamed(); err != nil {
		return nil, err
	}
	r.nameSymbols()
	r.keepOneCurrency()
	slices.SortStableFunc(r.out.Skipped, func(a, b imports.Skipped) int { return a.Line - b.Line })
	return &r.out, nil
}

func (r *reading) strategyOr(own string) string {
	return cmp.Or(own, r.Strategy, clip(r.strategy, maxStrategy), defaultStrategy)
}

func (r *reading) reportUnreadable() error {
	read := len(r.out.Trades) + len(r.out.Fills) + len(r.out.Plans) + len(r.out.Open)
	switch {
	case len(r.unreadable) == 0 && read == 0:
		r.warn("The file has no trades.")
	case len(r.unreadable) == 0:
	case read == 0:
		first := r.unreadable[0]
		return tabular.Refuse("has no row that can be read as %s: on line %d, %s", r.out.Format, first.Line, first.Reason)
	case len(r.out.Fills) > 0:
		r.warn("%d of the rows could not be read. If one was a fill, the later trades of its symbol are paired wrongly: mend it before you import.", len(r.unreadable))
	default:
		r.warn("%d of the rows could not be read, and are left out of the figures.", len(r.unreadable))
	}
	r.out.Skipped = append(r.out.Skipped, r.unreadable...)
	return nil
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

func (r *reading) offerRates() {
	for _, asset := range slices.Sorted(maps.Keys(r.unpricedFee)) {
		r.offer(imports.Question{Parameter: imports.AskRate, Subject: asset, Text: fmt.Sprintf(
			"Fees of %s %s are not in the P&L, because the file does not price that asset. To include them, say what one %[2]s was worth. Give rate as %[2]s=PRICE.", r.unpricedFee[asset], asset)})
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
	case own != memory.Live && own != r.out.Provenance:
		r.warn("The file's trades look like %s trades, but are taken as %s, as was asked.", own, r.out.Provenance)
	case own == memory.Paper && r.Provenance == "":
		r.warn("The file is from a demo account, so its trades are paper trades and do not move the book's equity.")
	}
}

// putInOrder turns a newest-first file round before sorting it, so that rows of one instant keep their true order.
func (r *reading) putInOrder() {
	trend := 0
	last := map[string]time.Time{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		if before, seen := last[fill.Symbol]; seen {
			trend += fill.At.Compare(before)
		}
		last[fill.Symbol] = fill.At
	}
	if count := len(r.out.Fills); trend == 0 && count > 0 {
		trend = r.out.Fills[count-1].At.Compare(r.out.Fills[0].At)
	}
	if trend < 0 || trend == 0 && r.newestFirst {
		slices.Reverse(r.out.Fills)
	}
	imports.SortFills(r.out.Fills)
	r.newestFirst = false // a second call must not turn them back
}

func (r *reading) nameSymbols() {
	symbol, used := cmp.Or(r.Symbol, memory.NormalSymbol(clip(r.symbol, maxSymbol)), unknownSymbol), false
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
