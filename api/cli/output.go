package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode"
)

// ErrFinding ends a command that ran, found something wrong and has printed it. Its exit status is 1.
var ErrFinding = errors.New("a finding")

// Output is the flag of every command that prints a result.
type Output struct {
	JSON bool `help:"Print JSON instead of text."`
}

// Print writes the result as JSON if --json was given, else the text.
func (o Output) Print(w io.Writer, result any, text string) error {
	if !o.JSON {
		_, err := io.WriteString(w, text)
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// inert replaces control characters with spaces, so that untrusted text cannot start a new line or send commands to the terminal.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
