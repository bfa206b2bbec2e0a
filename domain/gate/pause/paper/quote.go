package paper

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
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

// anchors are round numbers, there only so that a stop that a person would think of makes sense.
var anchors = map[string]float64{
	"BTC": 60_000, "ETH": 3_000, "SOL": 150, "BNB": 600, "LTC": 80, "XRP": 0.5, "ADA": 0.4, "DOGE": 0.1,
	"XAU": 2_400, "XAG": 30, "EUR": 1.1, "GBP": 1.3, "USDJPY": 150,
	"AAPL": 200, "MSFT": 400, "TSLA": 250, "NVDA": 120, "AMZN": 180, "GOOGL": 170, "META": 500, "NFLX": 700, "AMD": 150,
	"SPY": 550, "QQQ": 480,
}

// Price invents the price of one unit, in whatever currency the book has. It
// depends only on the symbol's underlying and the hour, so replicas agree.
func Price(symbol string, at time.Time) decimal.Decimal {
	underlying := Underlying(symbol)
	anchor := decimal.NewFromInt(leastAnchor + draw(underlying, anchorRange))
	if known, ok := anchors[underlying]; ok {
		anchor = decimal.NewFromFloat(known)
	}
	hour := strconv.FormatInt(at.Truncate(PriceLifetime).Unix(), 10)
	price := anchor.Mul(decimal.New(10_000-swing+draw(underlying+"@"+hour, 2*swing+1), -4))
	wholeDigits := int32(price.NumDigits()) + price.Exponent()
	return price.Round(priceDigits - wholeDigits)
}

// draw is a number from 0 to n-1 that depends only on the key.
func draw(key string, n uint64) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint64(sum[:]) % n)
}
