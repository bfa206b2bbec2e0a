package paper

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

const (
	// Source labels every price of this package.
	Source = "mock"
	// PriceLifetime is how long a price stands: long enough to act on, short enough for a paper trade to have a result.
	PriceLifetime = time.Hour

	// swing is the furthest that a price strays from its anchor, in hundredths of a percent.
	swing       = 200
	priceDigits = 6
	// A symbol with no anchor of its own gets a whole number in this range.
	leastAnchor, anchorRange = 10, 490
)

// anchors are the prices that mock prices move around. They are roughly
// realistic, so that a stop a person thinks of makes sense.
var anchors = map[string]float64{
	"BTC": 60_000, "ETH": 3_000, "SOL": 150, "BNB": 600, "LTC": 80, "XRP": 0.5, "ADA": 0.4, "DOGE": 0.1,
	"XAU": 2_400, "XAG": 30, "EUR": 1.1, "GBP": 1.3, "USDJPY": 150,
	"AAPL": 200, "MSFT": 400, "TSLA": 250, "NVDA": 120, "AMZN": 180, "GOOGL": 170, "META": 500, "NFLX": 700, "AMD": 150,
	"SPY": 550, "QQQ": 480,
}

// Familiar reports whether a word is a common name or a well-known ticker, in any letter case.
func Familiar(word string) bool {
	symbol, _ := instrument.Spoken(word)
	_, known := anchors[pricedAs(symbol)]
	return known
}

// pricedAs gives a coin, its pairs and its perpetuals one price. Anything else has its own.
func pricedAs(symbol string) string {
	found := instrument.Of(symbol)
	if found.Kind == instrument.Pair || found.Kind == instrument.Perpetual {
		return found.Underlying
	}
	return found.Name
}

// Price invents the price of one unit, in whatever currency the book has. It
// depends only on what the symbol stands for and the hour, so replicas agree.
func Price(symbol string, at time.Time) decimal.Decimal {
	asset := pricedAs(symbol)
	anchor := decimal.NewFromInt(leastAnchor + draw(asset, anchorRange))
	if known, ok := anchors[asset]; ok {
		anchor = decimal.NewFromFloat(known)
	}
	hour := strconv.FormatInt(at.Truncate(PriceLifetime).Unix(), 10)
	price := anchor.Mul(decimal.New(10_000-swing+draw(asset+"@"+hour, 2*swing+1), -4))
	wholeDigits := int32(price.NumDigits()) + price.Exponent()
	return price.Round(priceDigits - wholeDigits)
}

// draw is a number from 0 to n-1 that depends only on the key.
func draw(key string, n uint64) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint64(sum[:]) % n)
}
