package scan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// keywords are the words that stand right beside a name in one of the languages.
var keywords = strings.Fields(`import from as using namespace new class struct def func function lambda return yield await async go goto defer
	raise throw except catch global static extern input const var varip let while for foreach if elif else in is not and or with del assert
	case define include property pragma public private unsafe void int long float double decimal bool string`)

var (
	emptyCall = regexp.MustCompile(`^(.*[\pL\pN_])\(\s*\);?$`)
	nameList  = regexp.MustCompile(`^[\pL\pN_.]+(\s*[,;|/]\s*[\pL\pN_.]+)+$`)
	// hyphenated is "stop-loss", which code reads as a subtraction.
	hyphenated = regexp.MustCompile(`^\pL{2,}(-\pL{2,})+$`)
)

// Caution says how a ban may match less than its author meant, and is empty if nothing suggests so.
// Such a ban is still kept, since the briefing shows it to agents.
func Caution(ban string) string {
	ban = strings.TrimSpace(ban)
	tokens, err := banTokens(ban)
	call := emptyCall.FindStringSubmatch(ban)
	switch {
	case err != nil:
		return ""
	case isProse(tokens) || hyphenated.MatchString(ban):
		return fmt.Sprintf("%q reads as prose. The briefing shows it, but a scan flags only code with those very words in that order: ban the name that the code would use too.", ban)
	case call != nil:
		return fmt.Sprintf("%q matches only a call with no arguments. For every call, ban %q too.", ban, call[1])
	case nameList.MatchString(ban):
		return fmt.Sprintf("%q matches only all of those names in a row. To forbid each, ban each.", ban)
	}
	return ""
}

// isProse looks for what code does not have: two plain words in a row, or Chinese, which has no spaces to go by.
func isProse(tokens []string) bool {
	plain := func(token string) bool {
		return strings.ContainsFunc(token, isAlphanumeric) && !slices.Contains(keywords, token)
	}
	for i, token := range tokens {
		if i > 0 && plain(tokens[i-1]) && plain(token) || strings.ContainsFunc(token, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			return true
		}
	}
	return false
}
