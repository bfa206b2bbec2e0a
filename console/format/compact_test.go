package format_test

import (
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestCompactMoneyKeepsItsSignAndIsNeverAFalseZero(t *testing.T) {
	for amount, want := range map[string]string{
		"0": "0", "0.004": "+0.004", "-7.25": "-7.3", "999.4": "+999", "999.5": "+1.0k", "-12345": "-12k", "2500000": "+2.5m",
	} {
		assert.Equal(t, want, format.CompactMoney(op.Dec(decimal.RequireFromString(amount))))
	}
}
