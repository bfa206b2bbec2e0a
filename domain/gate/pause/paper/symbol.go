package paper

import (
	"regexp"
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

// Underlying is what a symbol is a bet on: BTC for BTC, BTCUSD and BTC/USDT.
// Limits compare these, so that another spelling does not get round one.
func Underlying(symbol string) string {
	joined := pairSeparators.Replace(symbol)
	for _, dollar := range []string{"USDT", "USDC", "USD"} {
		if base, ok := strings.CutSuffix(joined, dollar); ok && len(base) > 1 {
			return base
		}
	}
	return joined
}
