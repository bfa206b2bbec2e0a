package barfile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// symbolNames match the names that platforms give their files.
var symbolNames = []*regexp.Regexp{
	// TradingView: "BINANCE_BTCUSDT, 60.csv".
	regexp.MustCompile(`^[A-Z_]+_([^_,]+), \d*[DW]?[_. ]`),
	// Binance, MetaTrader, LEAN and freqtrade put the timeframe next: BTCUSDT-1h-2021-01.csv, EURUSD_H1_2024.csv.
	regexp.MustCompile(`(?i)([a-z0-9][a-z0-9.]*(?:[-_]usd[tc]?)?)[-_](?:(?:1|5|15|30)m|[14]h|1?d|1w|m(?:1|5|15|30)|h[14]|[dw]1|minute|hourly|daily|weekly)[-_.]`),
	// Yahoo: GOOG.csv.
	regexp.MustCompile(`^(\^?[A-Z][A-Z.=-]{0,11})\.csv$`),
}

// symbolInName is blank unless a file is named as one of those platforms would name it.
func symbolInName(name string) string {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	for _, form := range symbolNames {
		// A currency by itself is only the second half of a pair, so it is not the symbol.
		if match := form.FindStringSubmatch(name); match != nil && !tabular.IsCurrency(strings.ToUpper(match[1])) {
			symbol, _ := market.ParseSymbol(strings.ReplaceAll(match[1], "_", ""))
			return symbol
		}
	}
	return ""
}

// symbolOf is the row's symbol as the file spells it, else the one in its archive member's name.
func (s *sheet) symbolOf(row tabular.Row, named string) string {
	if cell := row.Cell(s.symbol); cell != "" {
		return cell
	}
	return named
}

// chooseSymbol settles which rows are wanted, and gives the file its symbol.
func (r *reading) chooseSymbol(sheets []*sheet) error {
	spellings := map[string]string{}
	for _, s := range sheets {
		named := symbolInName(s.Table.Member)
		for _, row := range s.Rows {
			spelt := s.symbolOf(row, named)
			if _, seen := spellings[spelt]; seen || spelt == "" || !tabular.IsNumber(row.Cell(s.prices[0])) || !isTime(row.Cell(s.date)) && s.leanDay.IsZero() {
				continue
			}
			if symbol, err := market.ParseSymbol(spelt); err == nil {
				spellings[spelt] = symbol
			}
		}
	}
	symbols, given := slices.Compact(slices.Sorted(maps.Values(spellings))), r.hints.Symbol
	switch {
	case len(symbols) == 0:
		if r.Symbol = symbolInName(r.hints.Filename); given == "" && r.Symbol != "" {
			r.Warn("The symbol %s was taken from the file's name.", r.Symbol)
		}
	case len(symbols) == 1:
		if r.Symbol = symbols[0]; given != "" && given != r.Symbol {
			r.Warn("The file's bars are for %s, and were stored as %s.", r.Symbol, given)
		}
	case !slices.Contains(symbols, given):
		const shown = 10
		return op.Invalid("symbol", "must be one of the file's %d, such as %s", len(symbols), strings.Join(symbols[:min(len(symbols), shown)], ", "))
	default:
		r.Symbol, r.others = given, map[string]bool{}
		for spelt, symbol := range spellings {
			r.others[spelt] = symbol != given
		}
	}
	return nil
}
