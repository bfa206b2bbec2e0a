package bars

import (
	"regexp"
	"strings"
)

var pairForm = regexp.MustCompile(`^([A-Z0-9]{2,})/([A-Z]{3,})$`)

// NormalSymbol gives a symbol the one spelling under which its bars are kept: btc/usdt is BTCUSDT.
func NormalSymbol(text string) string {
	return pairForm.ReplaceAllString(strings.ToUpper(strings.TrimSpace(text)), "$1$2")
}
