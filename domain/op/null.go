package op

import "github.com/shopspring/decimal"

// OrNull returns nil for empty text, which JSON and SQL both write as null.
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
