package bars

import (
	"regexp"
	"strings"
)

var pairForm = regexp.MustCompile(`^([A-Z0-9]{2,})/([A-Z]{3,})$`)

// NormalSymbol is the label under which bars are kept: btc/usdt is BTCUSDT. It keeps a venue's prefix or suffix, so that
// two venues' bars of one instrument are never mixed. Whatever looks for bars compares instruments.
func NormalSymbol(text string) string {
	return pairForm.ReplaceAllString(strings.ToUpper(strings.TrimSpace(text)), "$1$2")
}
