package ledger

import (
	"math"

	"github.com/shopspring/decimal"
)

// amountPlaces is the precision of an average amount: a satoshi, for books kept in bitcoin.
const amountPlaces = 8

// Round rounds a statistic to six decimal places. More digits would only cost a language model tokens.
func Round(x float64) float64 {
	if x = math.Round(x*1e6) / 1e6; x == 0 {
		return 0 // never -0
	}
	return x
}

// RoundOptional is [Round] for a figure that may be unknown.
func RoundOptional(x *float64) *float64 {
	if x == nil {
		return nil
	}
	return new(Round(*x))
}

// quotient divides in float64, and is nil where there is no answer.
func quotient(dividend, divisor decimal.Decimal) *float64 {
	if divisor.IsZero() {
		return nil
	}
	return new(dividend.InexactFloat64() / divisor.InexactFloat64())
}

// meanAmount is 0 when there is nothing to average.
func meanAmount(sum decimal.Decimal, n int) decimal.Decimal {
	if n == 0 {
		return decimal.Zero
	}
	return sum.DivRound(decimalOf(n), amountPlaces)
}

func decimalOf(n int) decimal.Decimal { return decimal.NewFromInt(int64(n)) }

// Float is [decimal.Decimal.InexactFloat64], many times quicker for the usual amount, whose digits and power of ten a float holds exactly.
func Float(d decimal.Decimal) float64 {
	const exactDigits, exactPower = 15, 22
	if places := -int(d.Exponent()); places >= 0 && places <= exactPower && d.NumDigits() <= exactDigits {
		return float64(d.CoefficientInt64()) / math.Pow10(places)
	}
	return d.InexactFloat64()
}

func optionalFloat(d *decimal.Decimal) float64 {
	if d == nil {
		return 0
	}
	return Float(*d)
}
