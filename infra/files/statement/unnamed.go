package statement

import "github.com/ballast-desk/ballast/domain/imports"

func askSymbol() error {
	return imports.Ask(imports.Question{Parameter: imports.AskSymbol, Text: "No column of the table was recognised as the symbol. " +
		"If its fills are all of one instrument, set the symbol. If not, set the columns to symbol=HEADING."})
}

// pairUnnamed pairs fills that have no symbol into trades, and requires that none stays open. If a book kept
// such a fill, it would later be paired with an unnamed fill of some other instrument.
func (r *reading) pairUnnamed() error {
	if !r.unnamedFills || r.Symbol != "" {
		return nil
	}
	pairing := imports.Pair(r.out.Fills)
	if len(pairing.Open)+len(pairing.Unmatched) > 0 {
		return askSymbol()
	}
	r.out.Trades, r.out.Fills = pairing.Trades, nil
	for i := range r.out.Trades {
		r.out.Trades[i].Provenance = r.out.Provenance
	}
	r.warn("The fills are taken to be of one instrument. If it is not a share or a coin, set the symbol or the multiplier.")
	return nil
}

// mayHideSymbol reports whether a column with no role could name the instrument: by words, or by a code that comes again.
func (m *mapping) mayHideSymbol() bool {
	for column := range m.width() {
		seen := map[string]bool{}
		if (m.isFree(column) || column == m.column(imports.RoleDescription)) && m.holds(column, func(cell string) bool {
			again := seen[cell]
			seen[cell] = true
			return isName(cell) || again && cell != ""
		}) {
			return true
		}
	}
	return false
}
