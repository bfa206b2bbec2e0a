package postgres

import (
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
)

func TestAnAmountIsReadAsTheDecimalLibraryReadsIt(t *testing.T) {
	const texts = "0 0.00 7 -7 1.50 -0.001 5400.25 999999999999999999 -9999999999999999999 0.1234567890123456789012 1e3 NaN -Infinity - . 1.2.3 --1"
	for _, text := range append(strings.Fields(texts), "") {
		want, wantErr := decimal.NewFromString(text)
		got, err := parseAmount([]byte(text))
		assert.Equal(t, wantErr, err, text)
		assert.Equal(t, []any{want.String(), want.Exponent()}, []any{got.String(), got.Exponent()}, text)
	}
}
