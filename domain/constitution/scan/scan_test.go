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

func TestABanMatchesWholeTokens(t *testing.T) {
	for _, c := range []struct {
		language        scan.Language
		ban, code, want string
	}{
		{scan.Python, "SetHoldings", "ResetHoldings(); SetHoldingsLater(); set_holdings_2", ""},
		{scan.Python, "set_holdings", "SETHOLDINGS; _SetHoldings_", "1:1 1:14"},
		{scan.Python, "self.SetHoldings", "(self # why\n  . set_holdings(1))", "1:2"},
		{scan.Python, "self.SetHoldings", "self \\\n.SetHoldings; myself.SetHoldings; self.x.SetHoldings", "1:1"},
		{scan.Python, "Liquidate()", "Liquidate( ); Liquidate(x); Liquidate('SPY'); Liquidate(f'{x}')", "1:1"},
		{scan.Python, "Liquidate(", "Liquidate('SPY'); liquidate = 1", "1:1"},
		{scan.Python, "import talib", "import  talib.abstract\nimport_talib\nimport talib2", "1:1"},
		{scan.Python, "import talib", `f"{import}{talib}"`, ""},
		{scan.Python, "leverage = 10", "leverage=10; leverage=100; leverage=10.5; leverage==10", "1:1"},
		{scan.Python, "from x import *", "from x import*", "1:1"},
		{scan.Python, "SetHoldings", "ＳｅｔＨｏｌｄｉｎｇｓ()", "1:1"},
		{scan.Python, "Größe", "GRÖßE; größen; 满仓", "1:1"},
		{scan.Python, "满仓", "不满仓(); 满仓()", "1:8"},
		{scan.CSharp, "algo.SetHoldings", "algo?.SetHoldings(); algo!./**/SetHoldings()", "1:1 1:22"},
		{scan.CSharp, "SetHoldings", `\u0053etHoldings(); Set\U00000048oldings();` + " Set\u200dHoldings()", "1:1 1:21 1:45"},
		{scan.JavaScript, "SetHoldings", `\u{53}etHoldings()`, "1:1"},
		{scan.JavaScript, "$.ajax", "$ . ajax(); a$.ajax()", "1:1"},
		{scan.MQL, "#property strict", "# property strict", "1:1"},
		{scan.MQL, "C", "C'1,2,3' + C", "1:12"},
		{scan.Pine, "strategy.close_all", "strategy.close_all()\nstrategy.close()", "1:1"},
	} {
		assert.Equal(t, c.want, places(scanned(t, c.language, c.code, c.ban)), "%s in %s", c.ban, c.code)
	}
}

func TestAViolationSaysWhereItIs(t *testing.T) {
	code := "\uFEFFbuy()\r\n\r\t价格 = '😀'; self.\n  Buy()"
	assert.Equal(t, []scan.Violation{
		{Position: scan.Position{Line: 1, Column: 1, Content: "buy()"}, Pattern: "BUY", Ban: 1, Start: 3, End: 6},
		{Position: scan.Position{Line: 3, Column: 12, Content: "\t价格 = '😀'; self."}, Pattern: "self.buy", Start: 29, End: 40},
		{Position: scan.Position{Line: 4, Column: 3, Content: "  Buy()"}, Pattern: "BUY", Ban: 1, Start: 37, End: 40},
	}, scanned(t, scan.Python, code, "self.buy", "BUY", "b_u_y").Violations)
}

func TestUnterminatedCodeIsNotCleanEvenWithoutBans(t *testing.T) {
	result := scanned(t, scan.Go, "x := 1\ny /* z")
	assert.False(t, result.Clean())
	assert.Equal(t, []scan.Problem{
		{Position: scan.Position{Line: 2, Column: 3, Content: "y /* z"}, Message: "unterminated comment", Start: 9},
	}, result.Problems)
}

func TestCodeThatCannotBeScannedIsRefused(t *testing.T) {
	matcher, err := scan.NewMatcher(nil)
	require.NoError(t, err)
	_, err = matcher.Scan("x", "rust")
	assert.ErrorContains(t, err, `"rust": use one of python, csharp`)
	_, err = matcher.Scan(strings.Repeat(" ", scan.MaxBytes+1), scan.Go)
	assert.ErrorContains(t, err, "limit of 2 MiB")
	_, err = matcher.Scan("b\x00u\x00y\x00", scan.Go)
	assert.ErrorContains(t, err, "wrong encoding")
	assert.True(t, scanned(t, scan.Go, strings.Repeat(" ", scan.MaxBytes)).Clean())
}

func TestOutputIsBounded(t *testing.T) {
	result := scanned(t, scan.JavaScript, strings.Repeat("é=buy();", 10_000)+strings.Repeat("'\n", 10_000), "buy")
	assert.Equal(t, 10_000, result.Total)
	assert.Len(t, result.Problems, scan.MaxListed)
	require.Len(t, result.Violations, scan.MaxListed)

	last := result.Violations[scan.MaxListed-1]
	assert.Equal(t, 8*(scan.MaxListed-1)+3, last.Column)
	assert.Regexp(t, `^….{300,400}…$`, last.Content)
}

func TestDeepNestingIsReportedOnce(t *testing.T) {
	for _, c := range []struct {
		language       scan.Language
		opener, closer string
	}{
		{scan.Python, `f"{`, `}"`}, {scan.CSharp, `$"{`, `}"`}, {scan.CSharp, `$$"""{{`, `}}"""`}, {scan.JavaScript, "`${", "}`"},
	} {
		nested := func(depth int) scan.Result {
			return scanned(t, c.language, strings.Repeat(c.opener, depth)+"buy"+strings.Repeat(c.closer, depth), "buy")
		}
		assert.Empty(t, nested(200).Problems, c.opener)
		assert.Equal(t, 1, nested(200).Total, c.opener)
		problems := nested(100_000).Problems
		require.Len(t, problems, 1, c.opener)
		assert.Contains(t, problems[0].Message, "nested too deeply")
	}
	assert.Len(t, scanned(t, scan.Python, `f"`+strings.Repeat("{x:", 100_000)).Problems, 1)
	assert.Equal(t, 1, scanned(t, scan.JavaScript, strings.Repeat("({[", 100_000)+"buy", "buy").Total)
}
