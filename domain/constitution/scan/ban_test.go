package scan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

func TestBansThatMatchAlikeHaveOneForm(t *testing.T) {
	for want, bans := range map[string][]string{
		"setholdings":        {"SetHoldings", " set_holdings\n", "ＳｅｔＨｏｌｄｉｎｇｓ"},
		"self . setholdings": {"self.SetHoldings", "self ?. set_holdings"},
		"liquidate ( )":      {"Liquidate()", "liquidate ( )"},
		"import talib":       {"import\ttalib"},
		"risk = 0.5":         {"risk=0.5"},
	} {
		for _, ban := range bans {
			got, err := scan.Normalize(ban)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}

func TestABanThatCouldNotMatchIsRefusedWithTheReason(t *testing.T) {
	for reason, bans := range map[string][]string{
		"empty":              {"", " \n"},
		"strings":            {`AddEquity("TQQQ")`, "don't", "`x`"},
		"comments":           {"# TODO", "// hack", "a /* b */"},
		"wildcards":          {"Set*", "*Holdings", "talib.*", `\bbuy\b`},
		"a name or a number": {"()", "___"},
		"control characters": {"a\x00b", "a\xffb"},
		"200 characters":     {strings.Repeat("a", 201)},
		"64 names and signs": {strings.Repeat("a.", 33)},
	} {
		for _, ban := range bans {
			_, err := scan.Normalize(ban)
			assert.ErrorContains(t, err, reason, ban)
			_, err = scan.NewMatcher([]string{"fine", ban})
			assert.ErrorContains(t, err, reason, ban)
		}
	}
}

func TestOverlappingBansAgreeWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	phrase := func(length int) string {
		words := make([]string, length)
		for i := range words {
			words[i] = string(rune('a' + random.IntN(3)))
		}
		return strings.Join(words, " ")
	}
	for range 300 {
		var bans []string
		for range 6 {
			bans = append(bans, phrase(1+random.IntN(5)))
		}
		slices.Sort(bans)
		bans = slices.Compact(bans)
		code := phrase(100)

		var want, got []string
		for start := range code {
			for _, ban := range bans {
				if strings.HasPrefix(code[start:], ban) {
					want = append(want, fmt.Sprint(start, start+len(ban), ban))
				}
			}
		}
		result := scanned(t, scan.Go, code, bans...)
		for _, v := range result.Violations {
			got = append(got, fmt.Sprint(v.Start, v.End, v.Pattern))
		}
		require.Equal(t, want, got, "%q in %s", bans, code)
		require.Equal(t, len(want), result.Total)
	}
}
