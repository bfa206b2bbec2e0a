package tabular

import (
	"slices"
	"strings"
)

// currencies lists the codes that accounts are commonly kept in. The full ISO list is not used,
// because too many of its codes are ordinary words, such as ALL and TOP.
var currencies = strings.Fields(`USD EUR GBP JPY CHF CAD AUD NZD CNY CNH HKD SGD SEK NOK DKK PLN CZK HUF RON RUB RUR UAH TRY
	ZAR NGN INR IDR MYR THB VND PHP KRW TWD BRL MXN ARS CLP COP ILS AED SAR KZT GBX USC
	USDT USDC BUSD FDUSD TUSD DAI BTC ETH BNB`)

// currencySigns gives each sign's currency. $ and ¥ stand for themselves, since several currencies share them.
var currencySigns = map[string]string{
	"$": "$", "¥": "¥", "€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₿": "BTC", "zł": "PLN", "円": "JPY",
	"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "R$": "BRL",
}

// IsCurrency reports whether an upper-case code is that of a currency that accounts are kept in.
func IsCurrency(code string) bool { return slices.Contains(currencies, code) }

// Currency is the currency that a column's heading ends with: a code, $ or ¥, or else "".
func (h Header) Currency(column int) string {
	if unit := h.Unit(column); IsCurrency(unit) {
		return unit
	}
	return currencySigns[h.Unit(column)]
}

// CurrencyOfSign is the code that a sign such as € stands for, $ or ¥ for themselves, or else "".
func CurrencyOfSign(sign string) string { return currencySigns[sign] }
