package op

import (
	"fmt"
	"strings"
	"unicode"
)

// Plural writes a count with a noun whose plural takes an s: "1 trade", "0 trades".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Truncate returns the first characters of text, up to the limit.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	// Unlike a slice of text, this copy does not keep a long original in memory.
	return fmt.Sprintf("%.*s", limit, text)
}

// Clip is [Truncate] for text that is shown: it adds an ellipsis if anything was cut.
func Clip(text string, limit int) string {
	if start := Truncate(text, limit); len(start) < len(text) {
		return start + "…"
	}
	return text
}

// OneLine refuses control characters, with which two different names could look the same.
func OneLine(field, name string) error {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return Invalid(field, "must be one line, with no tab or other control character; got %q", name)
	}
	return nil
}
