package format_test

import (
	"math"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/op"
)

func amount(text string) op.Decimal { return op.Dec(decimal.RequireFromString(text)) }

func TestMoneyHasCentsAndNeverHidesASmallAmount(t *testing.T) {
	for given, want := range map[string]string{
		"0": "0.00", "0.5": "+0.50", "-0.242073": "-0.242073", "0.000000012345678": "+0.0000000123457",
		"999.995": "+1,000.00", "-1234567.891": "-1,234,567.89", "1e3": "+1,000.00",
	} {
		assert.Equal(t, want, format.Currency("USD").SignedMoney(amount(given)), given)
	}
}

func TestRiskIsRoundedUp(t *testing.T) {
	for given, want := range map[string]string{"0": "0.00", "0.001": "0.01", "12.341": "12.35", "1200": "1,200.00"} {
		assert.Equal(t, want, format.Currency("USD").Risk(amount(given)), given)
	}
}

func TestAnAverageClaimsNoMoreThanCentsOrTwoDigits(t *testing.T) {
	for given, want := range map[string]string{"0": "0.00", "-0.440946": "-0.44", "0.077264": "+0.077", "0.00001234": "+0.000012", "1234.567": "+1,234.57"} {
		assert.Equal(t, want, format.Currency("USD").Average(amount(given)), given)
	}
}

func TestAPriceKeepsItsDigitsAndLosesFloatNoise(t *testing.T) {
	for given, want := range map[string]string{
		"0.00001234": "0.00001234", "104250.50": "104,250.5", "0.30000000000000004": "0.3", "123456789012345": "123,456,789,012,345",
	} {
		assert.Equal(t, want, format.Price(amount(given)), given)
	}
}

func TestStatisticsNeverRoundToZero(t *testing.T) {
	assert.Equal(t, "-0.0012R", format.R(-0.00123))
	assert.Equal(t, "+1.50R", format.R(1.5))
	for given, want := range map[float64]string{0: "0%", 1: "100%", 0.1996: "19.96%", 0.0000004: "0.00004%", math.Inf(1): "—"} {
		assert.Equal(t, want, format.Percent(given))
	}
}

func TestAChanceNeverRoundsUpToAMark(t *testing.T) {
	assert.Equal(t, "0.949", format.Chance(0.9499))
	assert.Equal(t, format.Score(0.0004), format.Chance(0.0004), "nor down to nothing")
}

func TestStorageIsInMegabytesAndALittleIsNotNone(t *testing.T) {
	for given, want := range map[int64]string{0: "0 MB", 1234: "0.0012 MB", 12_340_000: "12.3 MB", 5_000_000_000: "5,000 MB"} {
		assert.Equal(t, want, format.Megabytes(given))
	}
}

func TestADurationHasItsTwoLargestUnits(t *testing.T) {
	for given, want := range map[float64]string{0.25: "0.3s", 59.6: "1m", 3725: "1h 2m", 90000: "1d 1h"} {
		assert.Equal(t, want, format.Duration(given))
	}
}

func TestMoneyHasItsCurrencysOwnPrecision(t *testing.T) {
	for currency, want := range map[format.Currency]string{"BTC": "1.00400000", "KWD": "1.004", "USD": "1.00", "USDT": "1.00", "JPY": "1"} {
		assert.Equal(t, want, currency.Money(amount("1.004")), currency)
	}
	assert.Equal(t, "+0.12345678", format.Currency("BTC").SignedMoney(amount("0.12345678")))
	assert.Equal(t, "+0.33333333", format.Currency("BTC").Average(amount("0.3333333333")))
	assert.Equal(t, "0.4", format.Currency("JPY").Money(amount("0.4")))
}
