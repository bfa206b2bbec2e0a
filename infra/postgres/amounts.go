package postgres

import (
	"bytes"

	"github.com/shopspring/decimal"
)

// These targets read a decimal from pgx's own buffer, since a book's load reads millions. Scan serves database/sql.
type (
	amountTarget         struct{ *decimal.Decimal }
	optionalAmountTarget struct{ amount **decimal.Decimal }
)

func (t amountTarget) ScanBytes(text []byte) (err error) {
	*t.Decimal, err = parseAmount(text)
	return err
}

func (t optionalAmountTarget) ScanBytes(text []byte) error {
	if *t.amount = nil; text == nil {
		return nil
	}
	*t.amount = new(decimal.Decimal)
	return amountTarget{*t.amount}.ScanBytes(text)
}

func (t optionalAmountTarget) Scan(value any) error {
	if *t.amount = nil; value == nil {
		return nil
	}
	*t.amount = new(decimal.Decimal)
	return (*t.amount).Scan(value)
}

// parseAmount is [decimal.NewFromString], with a short cut for plain digits that fit in an int64.
func parseAmount(text []byte) (decimal.Decimal, error) {
	const mostDigits = 18
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	point := bytes.IndexByte(digits, '.')
	plain := len(digits) > 0 && len(digits) <= mostDigits && point != 0
	var coefficient int64
	for i, digit := range digits {
		if i != point {
			plain, coefficient = plain && '0' <= digit && digit <= '9', 10*coefficient+int64(digit-'0')
		}
	}
	if !plain {
		return decimal.NewFromString(string(text))
	}
	if negative {
		coefficient = -coefficient
	}
	if point < 0 {
		return decimal.New(coefficient, 0), nil
	}
	return decimal.New(coefficient, int32(point+1-len(digits))), nil
}
