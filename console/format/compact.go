package format

import (
	"math"

	"github.com/ballast-desk/ballast/domain/op"
)

// CompactMoney is [SignedMoney] in about five characters, for where there is no room: +1.2k.
func CompactMoney(amount op.Decimal) string {
	value, suffix := amount.InexactFloat64(), ""
	for _, larger := range []string{"k", "m", "bn"} {
		if math.Abs(value) >= 999.5 {
			value, suffix = value/1000, larger
		}
	}
	decimals := 0
	if value != 0 && math.Abs(value) < 9.95 {
		decimals = 1
	}
	return plus(value > 0) + Number(value, decimals) + suffix
}
