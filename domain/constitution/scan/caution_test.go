package scan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

func TestABanThatWillMatchLessThanWasMeantGetsACaution(t *testing.T) {
	for caution, bans := range map[string][]string{
		"reads as prose":      {"never average down", "Do not use leverage.", "3x leverage", "market orders", "stop-loss", "禁止使用市价单"},
		`ban "SetHoldings"`:   {"SetHoldings()", "SetHoldings( );"},
		"To forbid each, ban": {"SetHoldings, Liquidate", "talib|ta"},
	} {
		for _, ban := range bans {
			assert.Contains(t, scan.Caution(ban), caution, ban)
		}
	}
	for _, code := range []string{"SetHoldings", "Liquidate(", "import talib", "from talib import RSI", "while True", "leverage = 10", "new Random(1)", "shift(-1)", "Buy(a, b)", "n-1"} {
		assert.Empty(t, scan.Caution(code), code)
	}
}

func TestAnEllipsisForTheArgumentsIsRefused(t *testing.T) {
	for _, ban := range []string{"SetHoldings(...)", "SetHoldings(…)", "SetHoldings(SPY, ...)", "SetHoldings(*)"} {
		_, err := scan.Normalize(ban)
		assert.ErrorContains(t, err, "wildcards", ban)
	}
	for _, ban := range []string{"Math.max(...prices)", "append(a, b...)", "f(*args)"} {
		_, err := scan.Normalize(ban)
		assert.NoError(t, err, ban)
	}
}
