package op

import (
	"slices"

	"golang.org/x/text/currency"
)

// coinPlaces is a satoshi, and as fine as exchanges account for any coin.
const coinPlaces = 8

// pegged coins stand for a dollar or a euro, and are read in cents.
var pegged = []string{"USDT", "USDC", "BUSD", "FDUSD", "TUSD", "PYUSD", "DAI", "EURC"}

// CurrencyPlaces is how many decimals an amount is shown to: 2 for USD, 0 for JPY, 8 for BTC.
// A code that ISO 4217 lacks is taken for a coin. With no code, it is 2.
func CurrencyPlaces(code string) int {
	if unit, err := currency.ParseISO(code); err == nil {
		places, _ := currency.Standard.Rounding(unit)
		return places
	}
	if code == "" || slices.Contains(pegged, code) {
		return 2
	}
	return coinPlaces
}
