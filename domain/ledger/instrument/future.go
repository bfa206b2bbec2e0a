package instrument

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// product is what the months of a future share.
type product struct {
	// pointValue is what a move of 1 is worth, or "" where platforms quote the price in different units.
	pointValue string
	// underlying is "" if it is the root itself, and currency is "" for US dollars.
	underlying, currency string
}

// products has the commonest futures by root. A micro contract has the underlying of its full size.
var products = map[string]product{
	"ES": {"50", "", ""}, "MES": {"5", "ES", ""}, "NQ": {"20", "", ""}, "MNQ": {"2", "NQ", ""},
	"YM": {"5", "", ""}, "MYM": {"0.5", "YM", ""}, "RTY": {"50", "", ""}, "M2K": {"5", "RTY", ""},
	"EMD": {"100", "", ""}, "NKD": {"5", "", ""}, "VX": {"1000", "VIX", ""}, "VXM": {"100", "VIX", ""},

	"CL": {"1000", "", ""}, "MCL": {"100", "CL", ""}, "QM": {"500", "CL", ""}, "BZ": {"1000", "", ""},
	"NG": {"10000", "", ""}, "QG": {"2500", "NG", ""}, "RB": {"42000", "", ""}, "HO": {"42000", "", ""},

	"GC": {"100", "XAU", ""}, "MGC": {"10", "XAU", ""}, "SI": {"5000", "XAG", ""}, "SIL": {"1000", "XAG", ""},
	"HG": {"25000", "", ""}, "MHG": {"2500", "HG", ""}, "PL": {"50", "XPT", ""}, "PA": {"100", "XPD", ""},

	"ZB": {"1000", "", ""}, "UB": {"1000", "", ""}, "ZN": {"1000", "", ""}, "TN": {"1000", "", ""},
	"ZF": {"1000", "", ""}, "ZT": {"2000", "", ""},

	"6E": {"125000", "EUR", ""}, "M6E": {"12500", "EUR", ""}, "6B": {"62500", "GBP", ""}, "M6B": {"6250", "GBP", ""},
	"6A": {"100000", "AUD", ""}, "M6A": {"10000", "AUD", ""}, "6C": {"100000", "CAD", ""}, "6S": {"125000", "CHF", ""},
	"6N": {"100000", "NZD", ""}, "6J": {"", "JPY", ""},

	"MBT": {"0.1", "BTC", ""}, "MET": {"0.1", "ETH", ""},

	"FDAX": {"25", "DAX", "EUR"}, "FDXM": {"5", "DAX", "EUR"}, "FDXS": {"1", "DAX", "EUR"},
	"FESX": {"10", "", "EUR"}, "FGBL": {"1000", "", "EUR"},

	// Some platforms quote the grains, meats and softs in cents, and others in dollars.
	"ZC": {}, "ZS": {}, "ZW": {}, "ZL": {}, "ZM": {}, "KE": {}, "LE": {}, "HE": {}, "GF": {}, "KC": {}, "SB": {}, "CT": {}, "CC": {},
}

const (
	monthCodes = "FGHJKMNQUVXZ"
	monthNames = "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"
	rootForm   = `(?P<root>\d?[A-Z][A-Z0-9]{0,3}?)`
	codeForm   = `(?P<month>[` + monthCodes + `])`
	yearForm   = `(?:\d|20\d)?(?P<year>\d)`
)

var (
	datedFutures = []*regexp.Regexp{
		// ES21U18, which has the day too.
		regexp.MustCompile(`^/?(?P<root>[A-Z0-9]{1,3})\d\d` + codeForm + `\d(?P<year>\d)$`),
		// ESM6, /ESM26, ESM2026, /ESM26:XCME, F.US.MNQZ26 and ESZ6 INDEX.
		regexp.MustCompile(`^(?:[/@]|F\.US\.|CON\.F\.US\.)?` + rootForm + `[ .]?` + codeForm + yearForm + `(?:[:. _-][A-Z_]{3,})?$`),
		// ES 06-26.
		regexp.MustCompile(`^` + rootForm + ` (?P<month>0[1-9]|1[0-2])-\d(?P<year>\d)$`),
		// ES JUN26, NQ DEC'26 and ES 19JUN26.
		regexp.MustCompile(`^/?` + rootForm + `(?: \d\d|[ .])?(?P<month>` + monthNames + `)[' ]?(?:20)?\d(?P<year>\d)(?: [A-Z]{3,})?$`),
	}
	// continuousFuture matches /ES, @ES, ES1! and ES=F, which all mean the front month.
	continuousFuture = regexp.MustCompile(`^(?:[/@]([A-Z0-9]{1,4})|([A-Z0-9]{1,4})(?:1!|=F))$`)
	// laterFuture matches ES2!, the month after.
	laterFuture = regexp.MustCompile(`^([A-Z0-9]{1,4})[2-9]!$`)
	// shareLikeFuture matches Porsche and Sixt, whose tickers also spell palladium and silver.
	shareLikeFuture = regexp.MustCompile(`^(?:PAH3|SIX[23])(?:$|[ .:])`)
)

// readFuture names a future as its exchange does, with the last digit of the year: ESM6.
func readFuture(symbol string) (Instrument, bool) {
	if shareLikeFuture.MatchString(symbol) {
		return Instrument{}, false
	}
	for _, form := range datedFutures {
		match := form.FindStringSubmatch(symbol)
		if match == nil {
			continue
		}
		root := match[form.SubexpIndex("root")]
		name := root + monthCode(match[form.SubexpIndex("month")]) + match[form.SubexpIndex("year")]
		if _, listed := products[root]; !listed && !coins[coinName(root)] {
			// It may as well be a share such as ABEV3, so it is merged with nothing.
			found := unknown(Future, symbol, symbol)
			found.Root = root
			return found, true
		}
		if shareLikeFuture.MatchString(name) {
			name = "/" + name
		}
		return future(name, root), true
	}
	if match := continuousFuture.FindStringSubmatch(symbol); match != nil {
		return future("/"+match[1]+match[2], match[1]+match[2]), true
	}
	if match := laterFuture.FindStringSubmatch(symbol); match != nil {
		return future(symbol, match[1]), true
	}
	return Instrument{}, false
}

func future(name, root string) Instrument {
	p := products[root]
	found := Instrument{Name: name, Underlying: cmp.Or(p.underlying, coinName(root)), Kind: Future, Root: root}
	if p.pointValue != "" {
		found.Multiplier, found.Currency = decimal.RequireFromString(p.pointValue), cmp.Or(p.currency, "USD")
	}
	return found
}

// monthCode turns 06 or JUN into M.
func monthCode(month string) string {
	if number, err := strconv.Atoi(month); err == nil {
		return monthCodes[number-1 : number]
	}
	if len(month) == len("JAN") {
		at := strings.Index(monthNames, month) / len("JAN|")
		return monthCodes[at : at+1]
	}
	return month
}
