package instrument

import (
	"regexp"
	"strings"
)

var tickerForm = regexp.MustCompile(`^\^?[A-Z0-9][A-Z0-9./_:=!#+-]{0,62}$`)

// commonNames are the names that leave no doubt. Oil, for one, could be either of two.
var commonNames = map[string]string{
	"BITCOIN": "BTC", "BITCOINS": "BTC", "ETHEREUM": "ETH", "ETHER": "ETH", "SOLANA": "SOL", "DOGECOIN": "DOGE",
	"RIPPLE": "XRP", "CARDANO": "ADA", "LITECOIN": "LTC", "GOLD": "XAUUSD", "SILVER": "XAGUSD",
	"APPLE": "AAPL", "MICROSOFT": "MSFT", "TESLA": "TSLA", "NVIDIA": "NVDA", "AMAZON": "AMZN",
	"GOOGLE": "GOOGL", "ALPHABET": "GOOGL", "FACEBOOK": "META", "NETFLIX": "NFLX",
}

// Spoken turns what a person calls an instrument, a ticker or a common name, into a symbol.
// A leading $ marks a ticker, so gold is XAUUSD and $GOLD is GOLD. It fails for text that is neither.
func Spoken(text string) (symbol string, ok bool) {
	symbol = Tidy(text)
	if named, ok := commonNames[symbol]; ok {
		return named, true
	}
	symbol = strings.TrimPrefix(symbol, "$")
	found := Of(symbol)
	return symbol, tickerForm.MatchString(symbol) || !found.Expiry.IsZero() || found.Kind == Future && found.Root != ""
}
