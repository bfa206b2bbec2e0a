package statement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

var (
	one     = decimal.NewFromInt(1)
	hundred = decimal.NewFromInt(100)
)

// coins are the currencies that are traded by the unit, never in lots.
var coins = []string{"BTC", "ETH", "BNB"}

// The subjects that stand for a whole class of symbols, which mostly share a multiplier.
const allOptions, allForex, allBonds = "OPTIONS", "FOREX", "BONDS"

// contracts tracks the multipliers of a file that does not give them.
type contracts struct {
	// unsized has the symbols whose multiplier is still open, each with its class or "". They are read with 1
	// until the file's money settles it, and are asked about otherwise.
	unsized map[string]string
	// found has the multipliers that the file's money settled.
	found map[string]decimal.Decimal
	// single means that the file has one symbol, so a multiplier given with none is for it.
	single, needed, usedForAll bool
}

// instrument reads a symbol with the book's own aliases and terms.
func (r *reading) instrument(symbol string) instrument.Instrument { return r.Catalog.Of(symbol) }

// countSymbols notes whether a column has only one.
func (c *contracts) countSymbols(section tabular.Section, column int) {
	first := ""
	c.single = !slices.ContainsFunc(section.Rows, func(row tabular.Row) bool {
		if first == "" {
			first = row.Cell(column)
		}
		return row.Cell(column) != "" && !strings.EqualFold(row.Cell(column), first)
	})
}

// checkUsed returns an error if the caller gave a multiplier with no symbol, the file needed multipliers, and that one applied to none.
func (c *contracts) checkUsed(r *reading) error {
	if _, given := r.Multipliers[imports.EverySymbol]; given && c.needed && !c.usedForAll {
		return op.Invalid(string(imports.AskMultiplier), "must name its symbol, as in /ES=50, because the file has several")
	}
	return nil
}

// multiplier returns the multiplier that the caller gave for the symbol, its root or its class, or else the one that the
// symbol implies. If there is neither, or the format has reason to doubt the symbol, the symbol is left unsized.
func (r *reading) multiplier(symbol string, doubted bool) decimal.Decimal {
	return r.multiplierIn(classOf(r.instrument(symbol)), symbol, doubted)
}

func (r *reading) multiplierIn(class, symbol string, doubted bool) decimal.Decimal {
	of := r.instrument(symbol)
	r.contracts.needed = true
	doubted = !of.Known() || doubted && (r.Catalog == nil || r.Catalog.Terms[of.Name].Multiplier.IsZero())
	if given, is := r.givenMultiplier(class, symbol, doubted); is {
		return given
	}
	if !doubted {
		return of.Multiplier
	}
	r.contracts.unsized[instrument.Tidy(symbol)] = class
	return one
}

func (r *reading) givenMultiplier(class, symbol string, doubted bool) (decimal.Decimal, bool) {
	if len(r.Multipliers) == 0 {
		return one, false
	}
	of := r.instrument(symbol)
	for _, name := range []string{instrument.Tidy(symbol), of.Name, r.sizeSubject(symbol), of.Root, class} {
		if given, is := r.Multipliers[name]; is {
			return given, true
		}
	}
	given, is := r.Multipliers[imports.EverySymbol]
	is = is && (doubted || r.contracts.single)
	r.contracts.usedForAll = r.contracts.usedForAll || is
	return given, is
}

func classOf(of instrument.Instrument) string {
	switch {
	case of.Kind == instrument.Option:
		return allOptions
	case of.Kind == instrument.Bond:
		return allBonds
	case of.InLots && tabular.IsCurrency(of.Base):
		return allForex
	}
	return ""
}

// sizeSubject is the name under which symbols that must have one size are asked about: a future's months, or a share's options.
func (r *reading) sizeSubject(symbol string) string {
	switch of := r.instrument(symbol); {
	case of.Kind == instrument.Future && of.Root != "":
		return "/" + of.Root
	case of.Kind == instrument.Option:
		return of.Underlying + " " + allOptions
	}
	return subjectOf(instrument.Tidy(symbol))
}

// askMultipliers asks about the unsized symbols, with one question for each class of them.
func (r *reading) askMultipliers() {
	groups := map[string]imports.Names{}
	for symbol, class := range r.contracts.unsized {
		subject := r.sizeSubject(symbol)
		group := groups[cmp.Or(class, subject)]
		group.Add(subject)
		groups[cmp.Or(class, subject)] = group
	}
	for _, subject := range slices.Sorted(maps.Keys(groups)) {
		group := groups[subject]
		text := fmt.Sprintf("What is a move of 1 in the price of %s worth, for a quantity of 1? %s", group, cmp.Or(usualSizes[subject], "It is 1 for shares or units."))
		if len(group) == 1 {
			subject = group.String()
		}
		if of := r.instrument(subject); of.Inverse {
			text = fmt.Sprintf("%s is read as an inverse contract. How many %s is one contract worth?", subject, of.Currency)
		}
		r.ask(imports.Question{Parameter: imports.AskMultiplier, Subject: subject, Text: fmt.Sprintf("%s Give multiplier as %s=NUMBER.", text, subject)})
	}
}

var usualSizes = map[string]string{
	allOptions: "It is 100 for contracts on US shares.",
	allForex:   "It is 100000 for standard lots, and 1 for units.",
	allBonds:   "It is 0.01 if the quantity is the face value, and 10 if it counts bonds of 1,000.",
}

// roundSizes are the multipliers of one to three digits that a ratio may stand for, the roundest first.
func roundSizes(ratio decimal.Decimal) (sizes []decimal.Decimal) {
	for digits := 1; digits <= 3 && ratio.IsPositive(); digits++ {
		sizes = append(sizes, ratio.Round(int32(digits-wholeDigits(ratio)))) //nolint:gosec // A decimal's exponent is an int32.
	}
	return sizes
}

// isUsualSize reports whether a multiplier is a power of ten times one of the figures that contracts are made in.
func isUsualSize(size decimal.Decimal) bool {
	return slices.Contains(names("1|2|4|5|15|25|42|125|375|625"), strings.TrimRight(size.Coefficient().String(), "0"))
}

// settleSize settles a symbol's multiplier by the file's own money. [reading.applySizes] then gives it to the fills.
func (r *reading) settleSize(symbol string, multiplier decimal.Decimal) {
	delete(r.contracts.unsized, symbol)
	r.contracts.found[symbol] = multiplier
}

func (r *reading) applySizes() {
	for i := range r.out.Fills {
		if size, found := r.contracts.found[r.out.Fills[i].Symbol]; found {
			r.out.Fills[i].Multiplier = size
		}
	}
}
