package instrument

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

var (
	fiat = set(`USD EUR GBP JPY CHF CAD AUD NZD CNY CNH HKD SGD SEK NOK DKK PLN CZK HUF RON RUB UAH TRY
		ZAR NGN INR IDR MYR THB VND PHP KRW TWD BRL MXN ARS CLP COP ILS AED SAR KZT`)
	// commodities are the metals, oils and gas that brokers quote as they do currencies.
	commodities = set(`XAU XAG XPT XPD XTI XBR XNG`)
	// dollars are the US dollar and the coins that are pegged to it.
	dollars = set(`USD USDT USDC FDUSD BUSD TUSD USDP PYUSD DAI`)
	// coins are the well-known ones. They settle where a pair with no separator splits: DOTUSD is not DO in TUSD.
	coins = set(`BTC ETH BNB SOL XRP ADA DOGE LTC BCH DOT AVAX LINK TRX XLM XMR ETC SHIB PEPE MATIC UNI ATOM NEAR
		ARB APT SUI TON FIL AAVE ALGO XTZ EOS ZEC HBAR HYPE`)
	coinSpellings = map[string]string{"XBT": "BTC", "XDG": "DOGE", "BITCOIN": "BTC", "ETHEREUM": "ETH"}
	// commonQuotes end a pair even when its base is not well known.
	commonQuotes = []string{"FDUSD", "USDT", "USDC", "USD", "EUR", "GBP", "JPY", "BRL", "BTC", "ETH", "BNB"}

	separatedPair = regexp.MustCompile(`^([A-Z0-9]+)[/_. -]([A-Z]{3,5})$`)
	// krakenPair matches XXBTZUSD and XETHXXBT.
	krakenPair = regexp.MustCompile(`^[XZ]([A-Z]{3})[XZ]([A-Z]{3})$`)
	// brokerSuffix matches the account types of EURUSD.PRO, XAUUSDM and EURUSD=X.
	brokerSuffix = regexp.MustCompile(`^(.{6,}?)(?:[._#=-][A-Z]{1,5}\d?|MICRO|PRO|ECN|RAW|[A-Z])$`)
	// bundle matches the coins that are traded by the thousand, as in 1000PEPE.
	bundle       = regexp.MustCompile(`^10{3,}([A-Z]{2,})$`)
	alphanumeric = regexp.MustCompile(`^[A-Z0-9]+$`)
)

func coinName(code string) string { return cmp.Or(coinSpellings[code], code) }

func isQuote(code string) bool {
	return fiat[code] || dollars[code] || code == "BTC" || code == "ETH" || code == "BNB"
}

func isWellKnown(code string) bool {
	return fiat[code] || dollars[code] || commodities[code] || coins[code]
}

// splitPair finds the two halves of a pair that has no suffix.
func splitPair(symbol string) (base, quote string, ok bool) {
	if match := separatedPair.FindStringSubmatch(symbol); match != nil {
		base, quote = coinName(match[1]), coinName(match[2])
		if (fiat[base] || dollars[base]) && coins[quote] {
			base, quote = quote, base // Upbit writes KRW-BTC
		}
		return base, quote, isQuote(quote)
	}
	if match := krakenPair.FindStringSubmatch(symbol); match != nil && isWellKnown(coinName(match[1])) && isQuote(coinName(match[2])) {
		return coinName(match[1]), coinName(match[2]), true
	}
	if isWellKnown(symbol) || !alphanumeric.MatchString(symbol) {
		return "", "", false
	}
	for at := len(symbol) - 3; at >= 3; at-- {
		if base, quote = coinName(symbol[:at]), coinName(symbol[at:]); isWellKnown(base) && isQuote(quote) {
			return base, quote, true
		}
	}
	for _, quote := range commonQuotes {
		// A short base would make a pair of a fund such as GBTC.
		if base, ok := strings.CutSuffix(symbol, quote); ok && (len(base) >= 3 || dollars[quote] && len(base) > 0 && len(symbol) >= 5) {
			return base, quote, true
		}
	}
	return "", "", false
}

func readPair(symbol string) (Instrument, bool) {
	if base, quote, ok := splitPair(symbol); ok {
		return pair(base, quote), true
	}
	if match := brokerSuffix.FindStringSubmatch(symbol); match != nil {
		if base, quote, ok := splitPair(match[1]); ok && isWellKnown(base) && fiat[quote] {
			return pair(base, quote), true
		}
	}
	if code := coinName(symbol); coins[code] {
		return Instrument{Name: code, Underlying: code, Kind: Pair, Multiplier: one, Base: code}, true
	}
	return Instrument{}, false
}

// mayBeInCents reports whether a symbol could be a cent account's, which counts lots and spells EURUSD as EURUSDc.
// With a separator or a coin exchange's name, it can only be the pair that is priced in USDC.
func mayBeInCents(symbol string) bool {
	venue, rest := cutVenue(symbol)
	base, ok := strings.CutSuffix(rest, "USDC")
	return ok && !coinVenues[venue] && pair(base, "USD").InLots
}

func pair(base, quote string) Instrument {
	found := Instrument{
		Name: base + quote, Underlying: base, Kind: Pair, Multiplier: one, Base: base, Currency: quote,
		InLots: (fiat[base] || commodities[base]) && fiat[quote],
	}
	if b, q, ok := splitPair(found.Name); !ok || b != base || q != quote {
		found.Name = base + "/" + quote
	}
	if match := bundle.FindStringSubmatch(base); match != nil {
		found.Underlying = match[1]
	}
	if cross := !dollars[quote] && (fiat[base] || !fiat[quote]); cross {
		found.Underlying = found.Name
	}
	return found
}

var (
	// settledContract matches CCXT's BTC/USDT:USDT, and its dated BTC/USDT:USDT-260327.
	settledContract = regexp.MustCompile(`^([A-Z0-9/]+):([A-Z0-9]+)(-\d{6})?$`)
	// markedPerpetual matches BTCUSDT.P, BTC-PERP, BTCUSD_PERP and BTC-USDT-SWAP.
	markedPerpetual = regexp.MustCompile(`^([A-Z0-9/_-]{2,}?)(\.P|[_ -]?PERP|[_ -]PERPETUAL|-PERP-INTX|-SWAP)$`)
	// krakenPerpetual matches the linear PF_XBTUSD and the inverse PI_XBTUSD.
	krakenPerpetual = regexp.MustCompile(`^P([FI])_([A-Z0-9]+)USD$`)
	// kucoinPerpetual matches XBTUSDTM and XBTUSDM.
	kucoinPerpetual = regexp.MustCompile(`^([A-Z0-9]+USD[TC]|XBTUSD)M$`)
	// datedContract matches BTCUSDT_260327, BTC-USD-260327 and BTC-27MAR26.
	datedContract = regexp.MustCompile(`^([A-Z0-9/_-]+?)[_-](?:\d{6}|\d\d?[A-Z]{3}\d\d)$`)
)

// readCoinContract reads perpetuals and dated futures on coins. Those that a venue counts in
// contracts of its own size keep the venue's spelling, so that they never share a position with
// one that is counted in coins.
func readCoinContract(symbol string) (Instrument, bool) {
	if symbol == "XBTUSD" {
		// It is BitMEX's inverse contract, but also Kraken's spot pair, so its size is asked for.
		return venueContract(Perpetual, symbol, "BTC", "USD"), true
	}
	if match := settledContract.FindStringSubmatch(symbol); match != nil {
		if base, quote, ok := splitPair(match[1]); ok {
			return settled(base, quote, coinName(match[2]), match[3]), true
		}
	}
	if match := markedPerpetual.FindStringSubmatch(symbol); match != nil {
		return readMarkedPerpetual(symbol, match[1], match[2])
	}
	if match := krakenPerpetual.FindStringSubmatch(symbol); match != nil {
		if match[1] == "F" {
			return linearPerpetual(coinName(match[2]), "USD"), true
		}
		return venueContract(Perpetual, symbol, coinName(match[2]), "USD").WithMultiplier(one), true
	}
	if match := kucoinPerpetual.FindStringSubmatch(symbol); match != nil {
		base, quote, ok := splitPair(match[1])
		return venueContract(Perpetual, symbol, base, quote), ok
	}
	if match := datedContract.FindStringSubmatch(symbol); match != nil {
		if base, quote, ok := splitPair(match[1]); ok {
			return venueContract(Future, symbol, base, quote), true
		}
		return venueContract(Future, symbol, coinName(match[1]), "USD"), coins[coinName(match[1])]
	}
	return Instrument{}, false
}

func readMarkedPerpetual(symbol, stem, mark string) (Instrument, bool) {
	base, quote, paired := splitPair(stem)
	if !paired {
		base, quote = coinName(stem), "USD"
	}
	switch {
	case mark == ".P" && (!paired || pair(base, quote).InLots):
		return Instrument{}, false // a class of share, or a broker's suffix
	case mark == "_PERP" && paired && quote == "USD":
		// Binance's coin-margined contracts are of 100 dollars for bitcoin, and of 10 for the rest.
		face := int64(10)
		if base == "BTC" {
			face = 100
		}
		return venueContract(Perpetual, symbol, base, quote).WithMultiplier(decimal.NewFromInt(face)), true
	case mark == "-SWAP", quote == "USD" && (mark == ".P" || strings.HasSuffix(mark, "PERPETUAL")):
		return venueContract(Perpetual, symbol, base, quote), true
	}
	return linearPerpetual(base, quote), true
}

func settled(base, quote, settlement, date string) Instrument {
	if settlement == quote && date == "" {
		return linearPerpetual(base, quote)
	}
	found := venueContract(Perpetual, base+"/"+quote+":"+settlement+date, base, quote)
	found.Inverse = settlement == base
	if date != "" {
		found.Kind = Future
	}
	if settlement == quote {
		found.Multiplier = one
	}
	return found
}

func linearPerpetual(base, quote string) Instrument {
	found := pair(base, quote)
	switch {
	case found.InLots:
		found.Name = base + "/" + quote + ":" + quote
	case quote == "USD":
		found.Name = base + "/USD:USD"
	default:
		found.Name += ".P"
	}
	found.Kind, found.InLots = Perpetual, false
	return found
}

// venueContract is a contract of unknown size. Venues make those that are priced in plain dollars inverse.
func venueContract(kind Kind, name, base, quote string) Instrument {
	return Instrument{Name: name, Underlying: pair(base, quote).Underlying, Kind: kind, Inverse: quote == "USD", Base: base, Currency: quote}
}
