package op

import "github.com/shopspring/decimal"

// OrNull turns blank text into a JSON null.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Exact is the shortest decimal that reads back as the same float64, which is how an event holds a measure. It keeps a nil.
func Exact(x *float64) *decimal.Decimal {
	if x == nil {
		return nil
	}
	return new(decimal.NewFromFloat(*x))
}
