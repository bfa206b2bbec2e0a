package scan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

// hardLiterals has each language's table. Both spellings of the name match the
// ban: BAD stands where it is code, and bad where it is not. The mark » is taken
// out of the code, and shows where something unterminated begins.
var hardLiterals = map[scan.Language][]string{
	scan.Python:     pythonLiterals,
	scan.CSharp:     csharpLiterals,
	scan.MQL:        mqlLiterals,
	scan.Pine:       pineLiterals,
	scan.JavaScript: javascriptLiterals,
	scan.Go:         golangLiterals,
}

func TestHardLiteralsAreToldFromCodeWithAnyLineEnding(t *testing.T) {
	for _, language := range scan.Languages() {
		t.Run(string(language), func(t *testing.T) {
			assert.NotEmpty(t, hardLiterals[language])
			for _, marked := range hardLiterals[language] {
				for _, ending := range []string{"\n", "\r\n", "\r"} {
					assertMarked(t, language, strings.ReplaceAll(marked, "\n", ending))
				}
			}
		})
	}
}

func assertMarked(t *testing.T, language scan.Language, marked string) {
	t.Helper()
	code := strings.ReplaceAll(marked, "»", "")
	result := scanned(t, language, code, "Bad")

	got := []byte(strings.ReplaceAll(code, "BAD", "bad"))
	for _, v := range result.Violations {
		copy(got[v.Start:v.End], "BAD")
	}
	remarked, last := "", 0
	for _, p := range result.Problems {
		remarked, last = remarked+string(got[last:p.Start])+"»", p.Start
	}
	assert.Equal(t, marked, remarked+string(got[last:]))
}
