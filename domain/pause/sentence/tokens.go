package sentence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

type token struct {
	// text is as it was written, and word is in lower case.
	text, word string
	// glued says that no space came before it, as with the k of 5k.
	glued bool
}

func (t token) numeral() bool { return numeralStart.MatchString(t.word) }

func (t token) hasLower() bool { return strings.ContainsFunc(t.text, unicode.IsLower) }

var (
	// A token is a numeral, a word or ticker, or any other single character. A numeral keeps a comma that leads it, as in ",5".
	tokenForm    = regexp.MustCompile(`(?:\.|\B,)?\d+(?:[.,/]\d+)*|\$?\pL[\pL\d]*(?:[./_'-][\pL\d]+)*|\S`)
	numeralStart = regexp.MustCompile(`^[.,]?\d`)
	typography   = strings.NewReplacer("’", "'", "−", "-", "–", "-", "—", "-", "\u00a0", " ", "？", "?")
)

func tokenize(text string) []token {
	text = typography.Replace(text)
	var tokens []token
	previousEnd := -1
	for _, span := range tokenForm.FindAllStringIndex(text, -1) {
		for _, part := range splitCompound(text[span[0]:span[1]]) {
			tokens = append(tokens, token{text: part, word: strings.ToLower(part), glued: span[0] == previousEnd})
		}
		previousEnd = span[1]
	}
	return tokens
}

// splitCompound parts twenty-five and stop-loss, and leaves BTC-USD whole.
func splitCompound(word string) []string {
	parts := strings.Split(word, "-")
	first := strings.ToLower(parts[0])
	if _, isNumber := smallNumbers[first]; (isNumber || slices.Contains(compoundStarts, first)) && !slices.Contains(parts, "") {
		return parts
	}
	return []string{word}
}

// dropNoStop removes "with no stop", whose "no" does not negate the order. It
// must end the sentence, so that it cannot hide anything.
func dropNoStop(tokens []token) []token {
	for i := range tokens {
		c := cursor{tokens: tokens, at: i}
		if !c.take("with no", "without a", "without", "no") || !c.take(stopWords...) {
			continue
		}
		if c.skip(".", "!"); c.done() {
			return tokens[:i]
		}
	}
	return tokens
}

// cursor reads tokens from left to right. Copy it to look ahead.
type cursor struct {
	tokens []token
	at     int
}

func (c *cursor) done() bool { return c.at >= len(c.tokens) }

// peek is the zero token at the end.
func (c *cursor) peek() token {
	if c.done() {
		return token{}
	}
	return c.tokens[c.at]
}

// take moves past the longest of the phrases that comes next, and reports whether one did.
func (c *cursor) take(phrases ...string) bool {
	longest := 0
	for _, phrase := range phrases {
		longest = max(longest, c.match(phrase))
	}
	c.at += longest
	return longest > 0
}

// sees is take without moving.
func (c *cursor) sees(phrases ...string) bool {
	ahead := *c
	return ahead.take(phrases...)
}

// skip moves past any run of the phrases.
func (c *cursor) skip(phrases ...string) {
	for more := true; more; {
		more = c.take(phrases...)
	}
}

// match is the phrase's length in tokens if it comes next, else 0.
func (c *cursor) match(phrase string) int {
	length := 0
	for word := range strings.SplitSeq(phrase, " ") {
		if c.at+length >= len(c.tokens) || c.tokens[c.at+length].word != word {
			return 0
		}
		length++
	}
	return length
}
