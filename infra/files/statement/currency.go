package statement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// keepOneCurrency keeps the rows in the book's currency or, if there are none, in the commonest.
// As everywhere in the ledger, the dollar and its stablecoins count as one.
func (r *reading) keepOneCurrency() {
	resolved, counts := map[string]string{}, map[string]int{}
	var alike imports.Names
	count := func(currency *string) {
		if resolved[*currency] == "" {
			code := r.resolveCurrency(cmp.Or(*currency, r.currency))
			if instrument.SameMoney(code, r.BookCurrency) {
				alike.Add(code)
				code = r.BookCurrency
			}
			resolved[*currency] = code
		}
		*currency = resolved[*currency]
		counts[*currency]++
	}
	for i := range r.out.Trades {
		count(&r.out.Trades[i].Currency)
	}
	for i := range r.out.Fills {
		count(&r.out.Fills[i].Currency)
	}
	kept := r.BookCurrency
	if counts[kept] == 0 {
		for _, currency := range slices.Sorted(maps.Keys(counts)) {
			if counts[currency] > counts[kept] {
				kept = currency
			}
		}
	}
	r.out.Currency, r.out.Foreign = kept, kept != r.BookCurrency
	if len(alike) == 1 {
		r.out.Currency = alike.String()
	}
	if delete(alike, r.BookCurrency); len(alike) > 0 {
		r.warn("Amounts in %s count one for one as the book's %s.", alike, r.BookCurrency)
	}
	if len(counts) > 1 {
		r.warn("The file has rows in %d currencies. Only those in %s are in the figures: import the others into books of their own.", len(counts), kept)
		// The file's totals cover rows that are left out, so they confirm nothing.
		r.out.Checks = slices.DeleteFunc(r.out.Checks, imports.Check.Agrees)
		r.partial = true
	}
	r.askOfOtherCurrencies(kept)
	other := func(line int, currency string) bool {
		if currency != kept {
			r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: line, Reason: fmt.Sprintf("it is in %s, not %s", currency, kept)})
		}
		return currency != kept
	}
	r.out.Trades = slices.DeleteFunc(r.out.Trades, func(t imports.Trade) bool { return other(t.Line, t.Currency) })
	r.out.Fills = slices.DeleteFunc(r.out.Fills, func(f imports.Fill) bool { return other(f.Line, f.Currency) })
}

// askOfOtherCurrencies asks before a result is left out for its currency. A purchase that closes nothing has no result.
func (r *reading) askOfOtherCurrencies(kept string) {
	var others imports.Names
	for i := range r.out.Trades {
		if currency := r.out.Trades[i].Currency; currency != kept {
			others.Add(currency)
		}
	}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		mayClose := fill.Kind == lots.Execution && (fill.Quantity.IsNegative() || fill.Effect == imports.Closes)
		if fill.Currency != kept && (mayClose || endsOption(fill) || r.realises(fill)) {
			others.Add(fill.Currency)
		}
	}
	if len(others) > 0 && r.answeredKind(imports.OtherCurrencies) != imports.RowIgnored {
		text := fmt.Sprintf("The file has trades in %s as well as in %s, and currencies are not converted. Their gains and losses "+
			"would be in no figure until the file is read again for their currency. Go on with %[2]s alone?", others, kept)
		r.ask(askRows(imports.OtherCurrencies, text, imports.RowIgnored))
	}
}

// sharedSigns has the currencies that each sign may stand for, the likeliest first.
var sharedSigns = map[string][]string{
	"$": {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN", "USDT", "USDC"},
	"¥": {"JPY", "CNY", "CNH"},
}

func (r *reading) resolveCurrency(written string) string {
	assumed := cmp.Or(r.Currency, r.BookCurrency)
	switch candidates := sharedSigns[written]; {
	case written == "" && r.Currency == "":
		r.warn("The file names no currency, so its amounts are taken to be in the book's, %s. If that is wrong, set the currency.", assumed)
		return assumed
	case written == "", slices.Contains(candidates, assumed):
		return assumed
	case candidates != nil:
		return candidates[0]
	}
	return op.Truncate(strings.ToUpper(written), maxTag)
}
