package op

import "strings"

// Regime spells a market regime one way, so that "Trending Up" and "trending-up" are both trending_up.
func Regime(given string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("-", " ", "_", " ").Replace(strings.ToLower(given))), "_")
}
