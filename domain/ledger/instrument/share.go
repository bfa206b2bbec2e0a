package instrument

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// venuePrefix matches the exchange in BINANCE:BTCUSDT and CME_MINI:ES1!.
	venuePrefix = regexp.MustCompile(`^([A-Z][A-Z0-9_]*): ?(.+)$`)
	// usSuffix matches the marks of a US listing, as in AAPL.US and AAPL_US_EQ.
	usSuffix = regexp.MustCompile(`^([A-Z.]{1,6})(?:[.: ]US|_US_EQ| US EQUITY|[.:](?:NASDAQ|NYSE|NAS|XNAS|XNYS|XASE|ARCX))$`)
	// shareClass matches BRK.B, BRK-B, BRK/B and BRK B.
	shareClass = regexp.MustCompile(`^([A-Z]{1,4})[./ _-]([ABC])$`)
	// listed matches VOD.L, and a class or a series before the exchange: BBD.B.TO, VOLV B.ST and BCE.PR.A.TO.
	listed      = regexp.MustCompile(`^([A-Z0-9&-]+(?:[./ _][A-Z]{1,2}){0,2})\.([A-Z]{1,2})$`)
	classDashes = strings.NewReplacer(".", "-", "/", "-", " ", "-", "_", "-")
	// localTicker matches VOD, BT.A, M&M and BAJAJ-AUTO.
	localTicker = regexp.MustCompile(`^[A-Z0-9&]+(?:[.-][A-Z]{1,4})?$`)
	// bondForm matches a Eurobond's ISIN, a Treasury's ISIN or CUSIP, and a coupon with a maturity: T 4 1/4 11/15/34.
	bondForm = regexp.MustCompile(`^(?:XS\d{10}|(?:US)?912[0-9A-Z]{5}\d\d?|[A-Z]+ \d+(?:\.\d+| \d+/\d+)?%? \d\d/\d\d/\d\d(?:\d\d)?(?: \w+)?)$`)
	isin     = regexp.MustCompile(`^[A-Z]{2}[A-Z0-9]{9}\d$`)
	// someFuture matches the other spellings of futures and swaps, whose size varies.
	someFuture  = regexp.MustCompile(`^\.?/.|.\bFUT$|\dFUT$|.-SWAP$|._PERP$|[^A-Z0-9][A-Z0-9]{1,4}[` + monthCodes + `]\d\d?(?:$|[^A-Z0-9])`)
	leadingWord = regexp.MustCompile(`[A-Z0-9]+`)

	// listings gives the currency of each foreign exchange, by Yahoo's suffix. London's GBX is pence.
	listings = map[string]string{
		"L": "GBX", "DE": "EUR", "PA": "EUR", "AS": "EUR", "MI": "EUR", "MC": "EUR", "SW": "CHF", "ST": "SEK", "TO": "CAD",
		"AX": "AUD", "T": "JPY", "HK": "HKD", "NS": "INR", "BO": "INR", "SA": "BRL", "KS": "KRW", "SS": "CNY", "SZ": "CNY",
		"BR": "EUR", "HE": "EUR", "LS": "EUR", "VI": "EUR", "CO": "DKK", "OL": "NOK", "NZ": "NZD", "MX": "MXN", "TW": "TWD", "KQ": "KRW",
	}
	// venueListings gives that suffix for an exchange that is written as a prefix.
	venueListings = map[string]string{
		"LSE": "L", "XETR": "DE", "MIL": "MI", "BME": "MC", "SIX": "SW", "TSX": "TO", "ASX": "AX", "HKEX": "HK", "NSE": "NS", "BSE": "BO",
	}
	usVenues = set(`NASDAQ NYSE AMEX ARCA NYSEARCA NYSEAMERICAN BATS CBOE IEX OTC US`)
	// coinVenues list only coins and contracts on them, so their name says nothing more of what follows it.
	coinVenues = set(`CRYPTO BINANCE BINANCEUS COINBASE KRAKEN BYBIT OKX KUCOIN BITSTAMP BITFINEX BITGET GEMINI GATE GATEIO MEXC HTX
		UPBIT BITVAVO CRYPTOCOM HYPERLIQUID`)
	// brokersOwn are the indices and commodities whose contract size differs from broker to broker.
	brokersOwn = set(`US30 US100 US500 US2000 NAS100 USTEC SPX500 SP500 DJ30 WS30 GER30 GER40 DE30 DE40 UK100 FRA40 EU50 JP225 JPN225
		AUS200 HK50 USOIL UKOIL NATGAS BRENT GOLD SILVER`)
	// accountTypes are what brokers join to such a name, as in US30CASH. Many add one letter instead, as in USOILM.
	accountTypes = []string{"MICRO", "CASH", "SPOT", "PRO", "ECN", "RAW"}
	// suffixed matches a word with a broker's suffix, as in CL.CASH.
	suffixed = regexp.MustCompile(`^[A-Z0-9]+[._#-][A-Z]{1,5}\d?$`)
)

// cutVenue removes an exchange's prefix, and the punctuation that brokers and people put around a symbol.
func cutVenue(symbol string) (venue, rest string) {
	rest = symbol
	if match := venuePrefix.FindStringSubmatch(rest); match != nil && isVenue(match[1], match[2]) {
		venue, rest = match[1], match[2]
	}
	marks := ".,;:#+=_/- "
	if !continuousFuture.MatchString(rest) && !laterFuture.MatchString(rest) {
		marks += "!"
	}
	return venue, cmp.Or(strings.TrimRight(strings.TrimLeft(rest, "$# "), marks), symbol)
}

// isVenue tells NYSE:BP from BP:LN, where the ticker comes first. Any name may come before a pair or a contract.
func isVenue(prefix, rest string) bool {
	if usVenues[prefix] || coinVenues[prefix] || venueListings[prefix] != "" {
		return true
	}
	found := read(rest)
	return found.Kind != Share && found.Kind != Other && !coins[found.Name] || brokersName(rest) != ""
}

// brokersName is the member of brokersOwn that a word names, with or without an account type. It is empty if there is none.
func brokersName(word string) string {
	if brokersOwn[word] {
		return word
	}
	for _, suffix := range accountTypes {
		if name, ok := strings.CutSuffix(word, suffix); ok && brokersOwn[name] {
			return name
		}
	}
	if name := word[:max(len(word)-1, 0)]; brokersOwn[name] {
		return name
	}
	return ""
}

// namesProduct reports whether a word is the root of a known future, or one of its months.
func namesProduct(word string) bool {
	dated, _ := readFuture(word)
	_, known := products[cmp.Or(dated.Root, word)]
	return known
}

// readListing reads a share whose exchange is given. One on a foreign exchange is another instrument than the same ticker elsewhere.
func readListing(venue, symbol string) (Instrument, bool) {
	if suffix, ok := venueListings[venue]; ok && isLocalTicker(symbol) {
		symbol = strings.Replace(symbol, ".", "-", 1) + "." + suffix
	}
	if (venue == "NYSE" || venue == "NASDAQ" || usVenues[venue] && coins[symbol]) && usSuffix.MatchString(symbol+".US") {
		return usShare(symbol), true
	}
	match := listed.FindStringSubmatch(symbol)
	if match == nil || listings[match[2]] == "" {
		return Instrument{}, false
	}
	if _, _, paired := splitPair(match[1]); paired {
		return Instrument{}, false
	}
	ticker := classDashes.Replace(match[1])
	return Instrument{Name: ticker + "." + match[2], Underlying: ticker, Kind: Share, Multiplier: one, Currency: listings[match[2]]}, true
}

// isLocalTicker reports whether a symbol is a ticker, perhaps with a class, that does not yet name its exchange.
func isLocalTicker(symbol string) bool {
	_, suffix, _ := strings.Cut(symbol, ".")
	return len(leadingWord.FindString(symbol)) <= 10 && localTicker.MatchString(symbol) && listings[suffix] == "" && !someFuture.MatchString(symbol)
}

// readBond leaves the size open: a bond's price is a percentage, and brokers count either its face value or thousands of it.
func readBond(symbol string) (Instrument, bool) {
	return unknown(Bond, symbol, symbol), bondForm.MatchString(symbol)
}

// readTicker reads what no other family claims. It is a share, unless something suggests otherwise.
func readTicker(symbol string) Instrument {
	if match := usSuffix.FindStringSubmatch(symbol); match != nil {
		return usShare(match[1])
	}
	if match := shareClass.FindStringSubmatch(symbol); match != nil {
		symbol = match[1] + "." + match[2]
	}
	word := cmp.Or(leadingWord.FindString(symbol), symbol)
	if _, isRoot := products[symbol]; isRoot {
		found := unknown(Other, symbol, future(symbol, symbol).Underlying)
		if tickersToo[symbol] {
			found.Underlying = symbol
		}
		found.Root = symbol
		return found
	}
	switch underlying := leadingUnderlying(symbol); {
	case someFuture.MatchString(symbol):
		return unknown(Future, symbol, underlying)
	case brokersName(word) != "", isin.MatchString(symbol):
		return unknown(Other, symbol, cmp.Or(brokersName(word), word))
	case suffixed.MatchString(symbol) && namesProduct(word):
		return unknown(Other, symbol, read(word).Underlying)
	case word != symbol && (coins[underlying] || underlying != word):
		// It starts as a coin or a pair does, and goes on in a way that is not known.
		return unknown(Other, symbol, underlying)
	}
	if match := venuePrefix.FindStringSubmatch(symbol); match != nil && coins[coinName(match[2])] {
		// On an unknown exchange it may be the coin or a share, so it keeps its own position. A list that names the coin covers it.
		return Instrument{Name: symbol, Underlying: coinName(match[2]), Kind: Share, Multiplier: one}
	}
	return Instrument{Name: symbol, Underlying: symbol, Kind: Share, Multiplier: one}
}

// usShare is a ticker that is known to be listed in the US. One that could mean something else keeps a suffix: CL.US, ETH.US.
func usShare(ticker string) Instrument {
	if found := read(ticker); found.Kind != Other && !coins[found.Name] {
		return found
	}
	return Instrument{Name: ticker + ".US", Underlying: ticker, Kind: Share, Multiplier: one}
}

// tickersToo are the roots of futures that are also much-traded shares with another underlying.
var tickersToo = set(`MET PL SIL SI MGC`)

// leadingUnderlying is the underlying that a symbol's first word names.
func leadingUnderlying(symbol string) string {
	word := cmp.Or(leadingWord.FindString(symbol), symbol)
	if base, quote, ok := splitPair(word); ok {
		return pair(base, quote).Underlying
	}
	return coinName(word)
}
