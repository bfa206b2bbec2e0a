package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

const megabyte = 1 << 20

// strategy reads much alike in every language. %[1]s opens a comment.
const strategy = `
%[1]s Rebalance when signal %[2]d crosses its average.
fast_%[2]d = self.indicators.ema(bars.close, 12) / self.indicators.ema(bars.close, 26)
if (fast_%[2]d > 1.005 && !self.portfolio.invested) { self.market_order("SPY", size * 0.5) }
self.log("crossed at", bars.time, fast_%[2]d)
`

// benchBans are single names and phrases. The phrases begin as the code's do,
// so that the matcher is kept busy, and none is in the code.
func benchBans(count int) []string {
	forms := []string{"SetHoldings%d", "self.indicators.ema(bars.close, 9%d9)", "self.portfolio.reset%d()", "import talib%d"}
	bans := make([]string, count)
	for i := range bans {
		bans[i] = fmt.Sprintf(forms[i%len(forms)], i)
	}
	return bans
}

func benchScan(b *testing.B, language scan.Language, code string, bans []string) {
	matcher, err := scan.NewMatcher(bans)
	require.NoError(b, err)
	b.SetBytes(int64(len(code)))
	for b.Loop() {
		_, err := matcher.Scan(code, language)
		require.NoError(b, err)
	}
}

func BenchmarkScan(b *testing.B) {
	for _, language := range scan.Languages() {
		comment := "//"
		if language == scan.Python {
			comment = "#"
		}
		var code strings.Builder
		for i := 0; code.Len() < megabyte; i++ {
			fmt.Fprintf(&code, strategy, comment, i)
		}
		for _, count := range []int{1, 1000} {
			b.Run(fmt.Sprintf("%s/bans=%d", language, count), func(b *testing.B) {
				benchScan(b, language, code.String(), benchBans(count))
			})
		}
	}
}

func BenchmarkNewMatcher(b *testing.B) {
	bans := benchBans(1000)
	for b.Loop() {
		_, err := scan.NewMatcher(bans)
		require.NoError(b, err)
	}
}

// BenchmarkAdverse repeats what would make a careless lexer or matcher
// quadratic. Time is linear if the rate is the same at both sizes.
func BenchmarkAdverse(b *testing.B) {
	var suffixes []string
	for n := 1; n <= 64; n++ {
		suffixes = append(suffixes, strings.Repeat("a ", n))
	}
	for _, c := range []struct {
		name     string
		language scan.Language
		piece    string
	}{
		{"overlapping bans", scan.Python, "a "},
		{"open strings", scan.Python, "'\n"},
		{"fields", scan.Python, `f"{a:{a}}"`},
		{"dollars", scan.CSharp, "$"},
		{"escapes", scan.CSharp, `\u{`},
		{"open classes", scan.JavaScript, "/["},
		{"brackets", scan.JavaScript, "("},
		{"combining marks", scan.Go, "\u0301"},
	} {
		for _, size := range []int{megabyte / 8, megabyte} {
			b.Run(fmt.Sprintf("%s/bytes=%d", c.name, size), func(b *testing.B) {
				benchScan(b, c.language, strings.Repeat(c.piece, size/len(c.piece)), suffixes)
			})
		}
	}
}
