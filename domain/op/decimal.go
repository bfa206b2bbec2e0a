package op

import (
	"errors"
	"strings"

	"github.com/shopspring/decimal"
)

// Bounds on a decimal argument. They leave room for any price, and for the noise
// in a binary float's digits, and stop 1e999999999 from ever being expanded.
const (
	maxDecimalText = 80
	// MaxWholeDigits bounds the digits before an amount's point.
	MaxWholeDigits  = 15
	maxDecimalScale = 40

	decimalForm = "a finite number with a point for decimals and at most 15 digits before it and 40 after, such as -12.5"
)

// Decimal is an exact amount in an input or output: a JSON number on the wire.
// Events hold a decimal.Decimal instead, which is a JSON string.
type Decimal struct{ decimal.Decimal }

// Dec wraps an amount for the wire.
func Dec(amount decimal.Decimal) Decimal { return Decimal{amount} }

// OptionalDec wraps an amount that may be absent.
func OptionalDec(amount *decimal.Decimal) *Decimal {
	if amount == nil {
		return nil
	}
	return &Decimal{*amount}
}

// Optional unwraps an amount that may be absent.
func (d *Decimal) Optional() *decimal.Decimal {
	if d == nil {
		return nil
	}
	return &d.Decimal
}

// MarshalJSON writes every digit, with no exponent.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// ParseDecimal reads a number of a size that money can have.
func ParseDecimal(text string) (Decimal, error) {
	if len(text) > maxDecimalText {
		return Decimal{}, errors.New("the number is too long")
	}
	amount, err := decimal.NewFromString(strings.TrimSpace(text))
	if err != nil {
		return Decimal{}, err
	}
	if exponent := int(amount.Exponent()); exponent < -maxDecimalScale || amount.NumDigits()+exponent > MaxWholeDigits {
		return Decimal{}, errors.New("the number is out of range")
	}
	return Decimal{amount}, nil
}
