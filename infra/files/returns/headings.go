package returns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

var dateHeadings = []string{"date", "datetime", "timestamp", "time", "open time", "unix", "month", "datum", "fecha", "data"}

// These match a heading after [tabular.Fold].
var (
	returnWords     = regexp.MustCompile(`return|^(daily|monthly|net|log|cum)?rets?(%|pct)?$|pctchange|rendite|rendement|rendimento|retorno|rentabilidad`)
	cumulativeWords = regexp.MustCompile(`^cum|cumul|kumul|acumul`)
	logWords        = regexp.MustCompile(`^(daily)?log`)
	equityWords     = regexp.MustCompile(`equity|^nav|balance|(portfolio|account|netasset)value|netliq|kapital`)
	adjustedWords   = regexp.MustCompile(`^adj(usted)?close`)
	closeWords      = regexp.MustCompile(`^(close|closing|schluss|cloture|cierre)(last|price|kurs|usdt?|eur)?$`)
	priceWords      = regexp.MustCompile(`price|^kurs|^cours|^precio|^last$`)
	changeWords     = regexp.MustCompile(`change|chg|%|pct|percent`)
	otherWords      = regexp.MustCompile(`bench|market|riskfree|drawdown`)
	ownWords        = regexp.MustCompile(`^(strategy|portfolio|net)(returns?|rets?)$|^strategy$`)
	moneyWords      = regexp.MustCompile(`^(daily|net|gross|reali[sz]ed)?(pnl|pl|profit|profitloss)(usdt?|eur|gbp|btc|eth)?$`)
	percentWords    = regexp.MustCompile(`%|percent|prozent|pct`)
)

// rank is how surely a heading names the values to test. A higher one wins.
type rank int

const (
	unknown rank = iota
	closes
	adjustedCloses
	cumulativeReturns
	equity
	returns
)

func rankOf(heading string) rank {
	switch name := tabular.Fold(heading); {
	case otherWords.MatchString(name):
		return unknown
	case returnWords.MatchString(name) && cumulativeWords.MatchString(name):
		return cumulativeReturns
	case returnWords.MatchString(name):
		return returns
	case changeWords.MatchString(name):
		return unknown
	case equityWords.MatchString(name):
		return equity
	case adjustedWords.MatchString(name):
		return adjustedCloses
	case closeWords.MatchString(name):
		return closes
	default:
		return unknown
	}
}

// valuesOf is what a heading says that its column holds, if anything.
func valuesOf(heading string) validation.Values {
	switch name := tabular.Fold(heading); {
	case returnWords.MatchString(name) && cumulativeWords.MatchString(name):
		return validation.Cumulative
	case returnWords.MatchString(name) && logWords.MatchString(name):
		return validation.Logs
	case returnWords.MatchString(name), changeWords.MatchString(name):
		return ""
	case rankOf(heading) != unknown, priceWords.MatchString(name):
		return validation.Equity
	default:
		return ""
	}
}

// saysPercent is false for pandas' pct_change, which makes fractions.
func saysPercent(heading string) bool {
	name := tabular.Fold(heading)
	return percentWords.MatchString(name) && !strings.Contains(name, "pctchange")
}

func (l layout) name(column int) string {
	if heading := l.Cell(column); heading != "" {
		return tabular.Quote(heading)
	}
	return strconv.Itoa(column + 1)
}

// chooseColumn asks unless one column stands out.
func (l layout) chooseColumn(named string) (int, error) {
	var names []string
	for _, column := range l.numeric {
		names = append(names, l.name(column))
	}
	if named != "" {
		column := l.Column(named)
		if number, err := strconv.Atoi(strings.TrimPrefix(named, "#")); column == tabular.None && err == nil {
			column = number - 1
		}
		if !slices.Contains(l.numeric, column) {
			return 0, op.Invalid("column", "must be one of the file's columns of numbers: %s; got %q", list(names), named)
		}
		return column, nil
	}
	var best []int
	highest := unknown
	for _, column := range l.numeric {
		switch r := rankOf(l.Cell(column)); {
		case r > highest:
			best, highest = []int{column}, r
		case r == highest:
			best = append(best, column)
		}
	}
	// If several columns rank alike, such as a strategy and its benchmark or
	// gross and net returns, prefer the strategy's own.
	if own := slices.DeleteFunc(slices.Clone(best), func(column int) bool { return !ownWords.MatchString(tabular.Fold(l.Cell(column))) }); len(own) == 1 {
		best = own
	}
	if len(best) > 1 {
		return 0, op.Invalid("column", "must say which to test, since the file has several columns of numbers: %s. If its rows are trades, map them with columns instead", list(names))
	}
	return best[0], nil
}
