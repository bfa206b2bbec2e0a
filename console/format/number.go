// Package format is the one place where the console turns numbers and times into text.
//
// No figure that is not zero is ever shown as zero.
package format

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// None stands for a figure that is absent.
const None = "—"

// priceDigits cover any venue's tick and drop the noise of a binary float.
const priceDigits = 12

// Price is a price or a size, with the decimals that it has.
func Price(price op.Decimal) string { return write(significant(price.Decimal, priceDigits), 0) }

// meanDigits are enough for a mean of prices, whose further digits come only from the division.
const meanDigits = 8

// MeanPrice is [Price] for an average.
func MeanPrice(price op.Decimal) string { return write(significant(price.Decimal, meanDigits), 0) }

// Level is [Price] for a price that is kept as a float, such as an ATR.
func Level(price float64) string { return Price(op.Dec(decimal.NewFromFloat(price))) }

// Number is a statistic to so many decimals. One too small for them gets two significant digits.
func Number(value float64, decimals int) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return None
	}
	exact := decimal.NewFromFloat(value)
	rounded := exact.Round(int32(decimals))
	if rounded.IsZero() {
		rounded = significant(exact, 2)
	}
	return write(rounded, decimals)
}

// Score is a weight or a probability from 0 to 1.
func Score(value float64) string { return Number(value, 3) }

// Chance is a [Score] that is compared with a threshold. It rounds down, so that it never seems to reach a threshold that it missed.
func Chance(probability float64) string {
	return Score(cmp.Or(math.Floor(probability*1000)/1000, probability))
}

// Ratio is a figure with no unit, such as a Sharpe ratio or a profit factor.
func Ratio(value float64) string { return Number(value, 2) }

// R is a multiple of the amount risked.
func R(multiple float64) string { return plus(multiple > 0) + Number(multiple, 2) + "R" }

// Percent shows a fraction: 0.2 is 20%.
func Percent(fraction float64) string {
	text := Number(fraction*100, 2)
	if text == None {
		return None
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".") + "%"
}

// Rate is a share of trades, such as a win rate, with one decimal so that a column of them lines up.
func Rate(fraction float64) string { return Number(fraction*100, 1) + "%" }

// Times is a ratio to what is usual.
func Times(ratio float64) string { return Number(ratio, 2) + "×" }

// Count is a whole number.
func Count[N int | int64](n N) string { return write(decimal.NewFromInt(int64(n)), 0) }

// Megabytes is an amount of storage, in millions of bytes.
func Megabytes(bytes int64) string {
	return strings.TrimSuffix(Number(float64(bytes)/1e6, 1), ".0") + " MB"
}

// Plural counts things: "1 trade", "1,200 trades".
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Exact has every digit of a statistic and no separators, as a form's field wants it.
func Exact(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Optional formats a value that may be absent.
func Optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return None
	}
	return format(*value)
}

// Words turns a code into a label: reduce_size is "Reduce size".
func Words[S ~string](code S) string {
	words := []rune(strings.NewReplacer("_", " ", ".", " ").Replace(string(code)))
	if len(words) == 0 {
		return ""
	}
	return strings.ToUpper(string(words[0])) + string(words[1:])
}

// significant rounds to so many significant digits, but never the whole part.
func significant(value decimal.Decimal, digits int) decimal.Decimal {
	return value.Round(placesFor(value, digits))
}

// placesFor is the decimals that hold so many of a value's significant digits.
func placesFor(value decimal.Decimal, digits int) int32 {
	magnitude := len(value.Abs().Coefficient().String()) + int(value.Exponent())
	return int32(max(0, digits-magnitude))
}

// write groups thousands and pads to at least so many decimals.
func write(value decimal.Decimal, leastDecimals int) string {
	whole, fraction, _ := strings.Cut(value.Abs().String(), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if value.IsNegative() {
		whole = "-" + whole
	}
	fraction += strings.Repeat("0", max(0, leastDecimals-len(fraction)))
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

func plus(positive bool) string {
	if positive {
		return "+"
	}
	return ""
}
