package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

func scanned(t testing.TB, language scan.Language, code string, bans ...string) scan.Result {
	t.Helper()
	matcher, err := scan.NewMatcher(bans)
	require.NoError(t, err)
	result, err := matcher.Scan(code, language)
	require.NoError(t, err)
	return result
}

// places lists where the violations are, as in "1:6 2:1".
func places(result scan.Result) string {
	var all []string
	for _, v := range result.Violations {
		all = append(all, fmt.Sprintf("%d:%d", v.Line, v.Column))
	}
	return strings.Join(all, " ")
}

func TestABanIsFoundInCodeAndNotInCommentsOrStrings(t *testing.T) {
	for code, want := range map[string]string{
		"self.setholdings(x)":                    "1:6",
		"self.set_holdings(x)":                   "1:6",
		"x = 1  # SetHoldings":                   "",
		`s = "SetHoldings"`:                      "",
		`"""SetHoldings"""`:                      "",
		"\"\"\"\nSetHoldings\n\"\"\"":            "",
		`s = "#"; SetHoldings(1)`:                "1:10",
		"\"\"\"\ntext\n\"\"\"; SetHoldings(1)":   "3:6",
		`f"{SetHoldings(1)}"`:                    "1:4",
		"s = '\"\"\"'\nself.SetHoldings('A', 1)": "2:6",
	} {
		result := scanned(t, scan.Python, code, "SetHoldings")
		assert.Equal(t, want, places(result), code)
		assert.Equal(t, want == "", result.Clean(), code)
	}
}
