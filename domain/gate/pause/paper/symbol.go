package paper

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	tickerForm     = regexp.MustCompile(`^\^?[A-Z0-9][A-Z0-9./_:=!#+-]{0,62}$`)
	pairSeparators = strings.NewReplacer("/", "", "-", "", "_", "")
)

// commonNames are the names that leave no doubt. Oil, for one, could be either of two.
var commonNames = map[string]string{
	"BITCOIN": "BTC", "BITCOINS": "BTC", "ETHEREUM": "ETH", "ETHER": "ETH", "SOLANA": "SOL", "DOGECOIN": "DOGE",
	"RIPPLE": "XRP", "CARDANO": "ADA", "LITECOIN": "LTC", "GOLD": "XAUUSD", "SILVER": "XAGUSD",
	"APPLE": "AAPL", "MICROSOFT": "MSFT", "TESLA": "TSLA", "NVIDIA": "NVDA", "AMAZON": "AMZN",
	"GOOGLE": "GOOGL", "ALPHABET": "GOOGL", "FACEBOOK": "META", "NETFLIX": "NFLX",
}

// Symbol turns a ticker or a common name into the symbol that the ledger uses.
// A leading $ marks a ticker, so gold is XAUUSD and $GOLD is GOLD.
func Symbol(text string) (symbol string, ok bool) {
	symbol = strings.ToUpper(strings.TrimSpace(text))
	if named, ok := commonNames[symbol]; ok {
		return named, true
	}
	symbol = strings.TrimPrefix(symbol, "$")
	return symbol, tickerForm.MatchString(symbol)
}

// Familiar reports whether a word is a common name or a well-known ticker, in any letter case.
func Familiar(word string) bool {
	symbol, _ := Symbol(word)
	_, known := anchors[Underlying(symbol)]
	return known
}

// decorations are what venues and brokers add to a symbol, in the order that they come off. Each keeps its first group.
var decorations = []*regexp.Regexp{
	regexp.MustCompile(`^(.+):USD[TC]?$`),                 // BTC/USDT:USDT
	regexp.MustCompile(`^[A-Z_]+:(.+)$`),                  // BINANCE:BTCUSDT
	regexp.MustCompile(`^(.{2,}?)(?:PERP|-SWAP|=X)$`),     // BTC-PERP, BTC-USDT-SWAP, EURUSD=X
	regexp.MustCompile(`^(.{2,}USD[TC]?)(?:\.[A-Z]+|M)$`), // BTCUSDT.P, XAUUSD.PRO, XAUUSDM
}

// quoteCurrencies are those that a coin or a metal is also priced in.
var quoteCurrencies = []string{"EUR", "GBP", "JPY", "CHF", "CAD", "AUD"}

// otherSpellings are not common names, since $GOLD is a share and not the metal.
var otherSpellings = map[string]string{"XBT": "BTC", "BITCOIN": "BTC", "ETHEREUM": "ETH"}

// Underlying is what a symbol is a bet on: BTC for BTC, BTCUSD, BTC/EUR and BTC-PERP.
// Limits compare these, so that another spelling does not get round one.
func Underlying(symbol string) string {
	for _, decoration := range decorations {
		symbol = decoration.ReplaceAllString(symbol, "$1")
	}
	base := withoutQuote(pairSeparators.Replace(symbol))
	return cmp.Or(otherSpellings[base], base)
}

func withoutQuote(pair string) string {
	for _, dollar := range []string{"USDT", "USDC", "USD"} {
		if base, ok := strings.CutSuffix(pair, dollar); ok && len(base) > 1 {
			return base
		}
	}
	// EURGBP is a bet of its own, unlike BTCGBP.
	for _, currency := range quoteCurrencies {
		base, ok := strings.CutSuffix(pair, currency)
		if _, known := anchors[cmp.Or(otherSpellings[base], base)]; ok && known && !slices.Contains(quoteCurrencies, base) {
			return base
		}
	}
	return pair
}
