package scan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxBanLength is the longest ban, in characters: a ban is a name or a
	// phrase of code, and goes into every briefing.
	MaxBanLength = 200
	// maxBanTokens is how far back a search must remember where tokens began.
	maxBanTokens = 64
)

// wildcard matches the globs and regular expressions that people try, such as
// "Set*", "*Holdings", "talib.*" and "Buy(...)", but not "import *" or "x*2".
var wildcard = regexp.MustCompile(`^\*\pL|[\pL\pN_]\*$|\.\*|[(,]\s*(\.{3}|…|\*)\s*\)`)

// Normalize gives a ban's canonical form: its tokens in lower case, without
// underscores, and with one space between them. Bans with the same form match
// the same code. It is a key; show people the ban as it was written. The error
// says why the ban could not match what its author meant.
func Normalize(ban string) (string, error) {
	tokens, err := banTokens(ban)
	return strings.Join(tokens, " "), err
}

func banTokens(ban string) ([]string, error) {
	ban = strings.TrimSpace(ban)
	switch {
	case ban == "":
		return nil, errors.New("a ban cannot be empty")
	case utf8.RuneCountInString(ban) > MaxBanLength:
		return nil, fmt.Errorf("a ban has at most %d characters", MaxBanLength)
	case !utf8.ValidString(ban) || strings.ContainsFunc(ban, isControl):
		return nil, errors.New("a ban cannot hold control characters or bytes that are not UTF-8")
	case strings.ContainsAny(ban, "\"'`“”‘’"):
		return nil, errors.New("a ban with quotes could never match, since strings are not scanned: ban a name or a call, without them")
	case strings.Contains(ban, "/*") || strings.HasPrefix(ban, "//") || strings.HasPrefix(ban, "# "):
		return nil, errors.New("a ban on a comment could never match, since comments are not scanned")
	case strings.Contains(ban, `\`) || wildcard.MatchString(ban):
		return nil, errors.New("a ban is plain code, without wildcards or escapes: add one ban for each whole name")
	case !strings.ContainsFunc(ban, isAlphanumeric):
		return nil, errors.New("a ban needs a name or a number")
	}

	var tokens []string
	l := newLexer(ban, func(token []byte, _, _ int) { tokens = append(tokens, string(token)) })
	l.dollarInNames = true
	for l.more() {
		l.token()
	}
	if len(tokens) > maxBanTokens {
		return nil, fmt.Errorf("a ban has at most %d names and signs", maxBanTokens)
	}
	return tokens, nil
}

func isControl(r rune) bool {
	return unicode.IsControl(r) && !unicode.IsSpace(r)
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
