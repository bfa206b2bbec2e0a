package diagnosis

import (
	"regexp"
	"slices"
	"strings"
)

// token is a phrase of the vocabulary, an unknown word, a sign or a figure.
type token struct {
	text   string
	roles  role
	figure figure // when roles has number
	// spaced is whether a space comes before it.
	spaced bool
}

func (t token) is(roles role) bool { return t.roles&roles != 0 }

// tokens is a sequence that can be read past either end, where a sentence stops.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{roles: sentenceStop}
	}
	return ts[i]
}

// roles is every role that some token has.
func (ts tokens) roles() role {
	var all role
	for _, t := range ts {
		all |= t.roles
	}
	return all
}

func (ts tokens) has(roles role) bool { return ts.roles()&roles != 0 }

// gap stands for a tab or a run of spaces, which parts columns.
const gap = "\t"

const (
	datePattern = `\d{4}[-/.]\d{1,2}[-/.]\d{1,2}t?|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?` +
		`|(?:19|20)\d\d ?- ?(?:19|20)\d\d\b`
	groupedPattern = `\d{1,3}(?:(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+|(?:[ ']\d{3})+[.,]\d+|(?:,\d{3}){2,})`
	plainPattern   = `(?:\d+(?:[.,]\d+)?|\B\.\d+)(?:e[-+]?\d+)?`
)

var (
	wordPattern = regexp.MustCompile(`(` + datePattern + `)|(` + groupedPattern + `|` + plainPattern + `)` +
		`|([ \t]*\t[ \t]*| {2,})|[a-z][a-z0-9]*|->|[^\s"']`)
	yearPattern = regexp.MustCompile(`^(?:19|20)\d\d$`)
)

// split cuts folded text into dates, unsigned numbers, gaps, words and signs.
func split(text string) tokens {
	var words tokens
	for _, match := range wordPattern.FindAllStringSubmatchIndex(text, -1) {
		word := token{text: text[match[0]:match[1]], spaced: match[0] == 0 || strings.IndexByte(" \t", text[match[0]-1]) >= 0}
		switch {
		case match[2] >= 0:
			word.roles = date
		case match[4] >= 0:
			word.roles = number
		case match[6] >= 0:
			word.text = gap
		}
		words = append(words, word)
	}
	return words
}

func tokenize(folded string) tokens {
	words := split(simplified.Replace(strings.TrimSpace(folded)))
	var known tokens
	for len(words) > 0 {
		phrase, length := nextPhrase(words)
		words = words[length:]
		// Padding beside a border or a colon says nothing more.
		last := known.at(len(known) - 1)
		if last.text == gap && phrase.is(separator|colon) {
			known = known[:len(known)-1]
		}
		if phrase.text != gap || !last.is(separator|colon) {
			known = append(known, phrase)
		}
	}
	return joinFigures(known)
}

// nextPhrase is the longest phrase that the words start with, or else the first
// word. A hyphen within a phrase counts as a space.
func nextPhrase(words tokens) (token, int) {
	found, length := words[0], 1
	key := ""
	for i, word := range words[:min(len(words), longestPhrase)] {
		if i > 0 && word.text == "-" && !word.spaced {
			continue
		}
		if i > 0 {
			key += " "
		}
		key += word.text
		if roles, known := vocabulary[key]; known {
			found.text, found.roles, length = key, roles, i+1
		}
	}
	return found, length
}

func (ts tokens) index(roles role) int {
	return slices.IndexFunc(ts, func(t token) bool { return t.is(roles) })
}
