// Package skipped prints the line that says which tests skip on this machine. Its path sorts
// last, so go test ./... runs it last. In a pipe or a log, see the line with go test -v ./testenv/skipped.
package skipped

import (
	"fmt"
	"os"
	"testing"

	"github.com/ballast-desk/ballast/testenv"
)

// TestMain does not call m.Run, which keeps go test from caching the result, so the line is printed every time.
func TestMain(*testing.M) {
	line := testenv.Skipped()
	if line == "" {
		return
	}
	// go test ./... hides all that a passing package prints, but the terminal can still be written to.
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		fmt.Fprintln(terminal, line)
	}
	fmt.Println(line)
}
