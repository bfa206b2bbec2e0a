package pgtest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/domain/audit"
)

var generatedID = regexp.MustCompile(`\b([a-z]+)_[0-9a-z]{26}\b`)

// AssertGolden compares the events' bytes, a line each, with a file in testdata;
// go test -update writes it. Generated ids are numbered in order of appearance,
// and the team's name becomes desk. Stop the clock before making the desk.
func (d *Desk) AssertGolden(t *testing.T, links []audit.Link, file string) {
	t.Helper()
	var lines strings.Builder
	for _, link := range links {
		lines.Write(link.Body)
		lines.WriteByte('\n')
	}
	numbered, counts := map[string]string{}, map[string]int{}
	text := generatedID.ReplaceAllStringFunc(lines.String(), func(id string) string {
		if _, seen := numbered[id]; !seen {
			kind, _, _ := strings.Cut(id, "_")
			counts[kind]++
			numbered[id] = fmt.Sprintf("%s_%d", kind, counts[kind])
		}
		return numbered[id]
	})
	golden.Assert(t, strings.ReplaceAll(text, d.Owner.TeamSlug, "desk"), file)
}
