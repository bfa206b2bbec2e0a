package memory

import (
	"math"

	"github.com/shopspring/decimal"
)

// amountPlaces is the precision of an average amount: a satoshi, for books kept in bitcoin.
const amountPlaces = 8

// Round drops the digits of a statistic that would only cost a model tokens.
func Round(x float64) float64 {
	if x = math.Round(x*1e6) / 1e6; x == 0 {
		return 0 // never -0
	}
	return x
}

func roundOptional(x *float64) *float64 {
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
	return sum.DivRound(whole(n), amountPlaces)
}

func whole(n int) decimal.Decimal { return decimal.NewFromInt(int64(n)) }
