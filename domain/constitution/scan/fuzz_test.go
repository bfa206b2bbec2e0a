package scan_test

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

func FuzzPython(f *testing.F)     { fuzzLexer(f, scan.Python) }
func FuzzCSharp(f *testing.F)     { fuzzLexer(f, scan.CSharp) }
func FuzzMQL(f *testing.F)        { fuzzLexer(f, scan.MQL) }
func FuzzPine(f *testing.F)       { fuzzLexer(f, scan.Pine) }
func FuzzJavaScript(f *testing.F) { fuzzLexer(f, scan.JavaScript) }
func FuzzGo(f *testing.F)         { fuzzLexer(f, scan.Go) }

var lineEnding = regexp.MustCompile(`\r\n|\r|\n`)

// fuzzLexer checks that positions are right, and that no code can hide what
// comes after it without being reported.
func fuzzLexer(f *testing.F, language scan.Language) {
	for _, marked := range hardLiterals[language] {
		f.Add(strings.ReplaceAll(marked, "»", ""))
	}
	f.Fuzz(func(t *testing.T, code string) {
		code = strings.ReplaceAll(code, "\x00", "") + "\n;last"
		result := scanned(t, language, code, "bad", "bad(", "last")

		for _, v := range result.Violations {
			lines := lineEnding.Split(strings.TrimPrefix(code[:v.Start], "\uFEFF"), -1)
			require.Equal(t, len(lines), v.Line)
			require.Equal(t, utf8.RuneCountInString(lines[len(lines)-1])+1, v.Column)
			require.True(t, utf8.ValidString(v.Content))
		}
		if len(result.Problems) == 0 && result.Total <= scan.MaxListed {
			require.NotEmpty(t, result.Violations)
			require.Equal(t, len(code), result.Violations[result.Total-1].End)
		}
	})
}

func FuzzGoAgreesWithTheStandardLibrary(f *testing.F) {
	for _, marked := range golangLiterals {
		f.Add(marked)
	}
	f.Fuzz(func(t *testing.T, code string) {
		// Go takes a lone CR for a space, and splits "1bad" where a scan sees one word.
		if len(code) > scan.MaxListed || strings.ContainsAny(code, "\r0123456789") {
			t.Skip()
		}
		var want, got []int
		var reference scanner.Scanner
		file := token.NewFileSet().AddFile("", -1, len(code))
		reference.Init(file, []byte(code), nil, 0)
		for pos, kind, text := reference.Scan(); kind != token.EOF; pos, kind, text = reference.Scan() {
			if kind == token.IDENT && strings.EqualFold(strings.ReplaceAll(text, "_", ""), "bad") {
				want = append(want, file.Offset(pos))
			}
		}
		if reference.ErrorCount > 0 {
			t.Skip()
		}
		result := scanned(t, scan.Go, code, "bad")
		for _, v := range result.Violations {
			got = append(got, v.Start)
		}
		require.Equal(t, want, got)
		require.Empty(t, result.Problems)
	})
}
