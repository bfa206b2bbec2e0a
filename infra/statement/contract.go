package statement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/tabular"
)

var (
	one     = decimal.NewFromInt(1)
	hundred = decimal.NewFromInt(100)
)

// pointValues has the dollars that a move of 1 is worth in the commonest US futures. It leaves
// out the grains and meats, which some platforms quote in cents and others in dollars.
var pointValues = map[string]string{
	"ES": "50", "MES": "5", "NQ": "20", "MNQ": "2", "YM": "5", "MYM": "0.5", "RTY": "50", "M2K": "5", "EMD": "100", "NKD": "5",
	"CL": "1000", "MCL": "100", "QM": "500", "NG": "10000", "QG": "2500", "RB": "42000", "HO": "42000",
	"GC": "100", "MGC": "10", "SI": "5000", "SIL": "1000", "HG": "25000", "MHG": "2500", "PL": "50", "PA": "100",
	"ZB": "1000", "UB": "1000", "ZN": "1000", "TN": "1000", "ZF": "1000", "ZT": "2000",
	"6E": "125000", "M6E": "12500", "6B": "62500", "M6B": "6250", "6A": "100000", "M6A": "10000", "6C": "100000", "6S": "125000", "6N": "100000",
	"VX": "1000", "VXM": "100", "MBT": "0.1",
}

var (
	// futureSymbols match ES21U18, /ESM26 or ESM6, ES 06-26, ES1! or ES=F, and /ES.
	futureSymbols = []*regexp.Regexp{
		regexp.MustCompile(`^/?([A-Z0-9]{1,3})\d\d[FGHJKMNQUVXZ]\d\d$`),
		regexp.MustCompile(`^[/@]?(\d?[A-Z][A-Z0-9]{0,3})[FGHJKMNQUVXZ]\d{1,4}(?:[:.][A-Z]+)?$`),
		regexp.MustCompile(`^([A-Z0-9]{1,4}) (?:\d\d-\d\d|[A-Z]{3} ?\d\d)$`),
		regexp.MustCompile(`^(?:\w+:)?([A-Z0-9]{1,4})(?:\d!|=F)$`),
		regexp.MustCompile(`^[/@]([A-Z0-9]{1,4})$`),
	}
	// futureWithin matches a future among an exchange's or a feed's own marks: CME_MINI:NQZ2026, F.US.MNQZ26, ESZ6 Index or NQ Dec'26.
	futureWithin = regexp.MustCompile(`(?:^|[^A-Z0-9])(\d?[A-Z][A-Z0-9]{0,3}?)` +
		`(?:[ .]?[FGHJKMNQUVXZ]\d{1,4}|[ .]?(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[' ]?(?:20)?\d\d)(?:$|[^A-Z0-9])`)
	// optionSymbol matches the US options of SPY 240102P00471000 and .SPY240102P471.
	optionSymbol = regexp.MustCompile(`^[.-]?([A-Z]{1,6}) ?\d{6}[CP][\d.]+$`)
	// derivativeSymbol matches other spellings of options and futures, whose size varies.
	derivativeSymbol = regexp.MustCompile(`^/|\b(CALL|PUT|FUT)$|\d ?(C|P|CE|PE|FUT)$|\d{6}[CP]\d| [CP]\d+(\.\d+)?$|-SWAP$|_PERP$`)
	pairSymbol       = regexp.MustCompile(`^([A-Z]{3})[/._-]?([A-Z]{3})(?:[._#=-]?[A-Z]{0,3})$`)
	// coinSymbol matches SOLEUR and SOLBTC, but not a fund such as GBTC.
	coinSymbol = regexp.MustCompile(`^[A-Z0-9]{3,}(USD[TC]?|EUR|GBP|JPY|BRL|BTC|ETH|BNB)$`)
	// shareLikeFuture matches Porsche and Sixt, whose tickers also spell palladium and silver.
	shareLikeFuture = regexp.MustCompile(`(?:^|:)(?:PAH3|SIX[23])(?:$|[ .:])`)
)

// contract is what a symbol shows of its size.
type contract struct {
	// root is that of a future.
	root string
	// multiplier is zero if the symbol leaves it open.
	multiplier decimal.Decimal
	currency   string
	// bare means a word that is both a ticker and the root of a future, as CL is.
	bare, currencyPair bool
}

func contractOf(symbol string) contract {
	if shareLikeFuture.MatchString(symbol) {
		return contract{}
	}
	for _, pattern := range futureSymbols {
		if match := pattern.FindStringSubmatch(symbol); match != nil {
			return futureOf(match[1])
		}
	}
	if optionSymbol.MatchString(symbol) {
		return contract{multiplier: hundred}
	}
	if derivativeSymbol.MatchString(symbol) {
		return contract{}
	}
	if match := futureWithin.FindStringSubmatch(symbol); match != nil {
		return futureOf(match[1])
	}
	if match := pairSymbol.FindStringSubmatch(symbol); match != nil && isMoney(match[2]) && isMoney(match[1]) && !strings.HasSuffix(symbol, "USDT") {
		return contract{multiplier: one, currency: match[2], currencyPair: !slices.Contains(coins, match[1])}
	}
	if at := strings.IndexAny(symbol, "/-_"); at > 0 && tabular.IsCurrency(symbol[at+1:]) {
		return contract{multiplier: one, currency: symbol[at+1:]}
	}
	if match := coinSymbol.FindStringSubmatch(symbol); match != nil {
		return contract{multiplier: one, currency: match[1]}
	}
	return contract{multiplier: one, bare: pointValues[symbol] != ""}
}

func futureOf(root string) contract {
	if value, known := pointValues[root]; known {
		return contract{root: root, multiplier: decimal.RequireFromString(value), currency: "USD"}
	}
	return contract{root: root}
}

// coins are the currencies that are traded by the unit, never in lots.
var coins = []string{"BTC", "ETH", "BNB"}

func isMoney(code string) bool { return tabular.IsCurrency(code) || code == "XAU" || code == "XAG" }

// contracts finds the multipliers of a file that does not give them.
type contracts struct {
	known map[string]contract
	// single means that the file has one symbol, so a multiplier given with none is for it.
	single, usedForAll bool
}

func (c *contracts) of(symbol string) contract {
	found, seen := c.known[symbol]
	if !seen {
		if c.known == nil {
			c.known = map[string]contract{}
		}
		found = contractOf(strings.Join(strings.Fields(strings.ToUpper(symbol)), " "))
		c.known[symbol] = found
	}
	return found
}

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

// checkUsed refuses a multiplier that was given for no symbol in particular, and fits none.
func (c *contracts) checkUsed(r *reading) error {
	if _, given := r.Multipliers[imports.EverySymbol]; given && len(c.known) > 0 && !c.usedForAll {
		return op.Invalid(string(imports.AskMultiplier), "must name its symbol, as in /ES=50, because the file has several")
	}
	return nil
}

// multiplier is the one given for the symbol or its root, else the one that it shows. It asks
// if there is none, or if the format has a reason of its own to doubt the symbol.
func (r *reading) multiplier(symbol string, doubted bool) decimal.Decimal {
	found := r.contracts.of(symbol)
	doubted = doubted || found.multiplier.IsZero()
	if !doubted && len(r.Multipliers) == 0 {
		return found.multiplier
	}
	subject := strings.Join(strings.Fields(strings.ToUpper(symbol)), " ")
	if given, is := r.Multipliers[subject]; is {
		return given
	}
	if found.root != "" {
		subject = "/" + found.root
	} else if strings.HasSuffix(subject, " CALL") || strings.HasSuffix(subject, " PUT") {
		subject = strings.Fields(subject)[0] + " OPTIONS"
	}
	for _, name := range []string{subject, found.root} {
		if given, is := r.Multipliers[name]; is {
			return given
		}
	}
	if given, is := r.Multipliers[imports.EverySymbol]; is && (doubted || r.contracts.single) {
		r.contracts.usedForAll = true
		return given
	}
	if !doubted {
		return found.multiplier
	}
	subject = clip(subject, maxSymbol)
	r.ask(imports.Question{Parameter: imports.AskMultiplier, Subject: subject, Text: fmt.Sprintf(
		"What is a move of 1 in the price of %s worth, for a quantity of 1? Give multiplier as %[1]s=NUMBER: it is 1 for shares or units.", subject)})
	return one
}
