package ledger

import "testing"

// ShortenSpans lets a small book have many spans of each level, until the test ends.
func ShortenSpans(t *testing.T) {
	usual := spanEntries
	spanEntries = [levels]int{3, 12}
	t.Cleanup(func() { spanEntries = usual })
}
