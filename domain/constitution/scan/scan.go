// Package scan finds a team's bans in strategy code. A small lexer for each
// language passes over comments and literals, and one automaton matches every
// ban against the tokens that are left, so time is linear in the code and does
// not depend on the number of bans. docs/reference/constitution.md has the rules.
package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxBytes is the most code, as UTF-8, that one scan takes: some 50,000
	// lines, and half of what a request may carry.
	MaxBytes = 2 << 20
	// MaxListed bounds the violations, and the problems, that a Result lists.
	// Nobody reads further, and an agent pays for every line.
	MaxListed = 500
)

var (
	errTooLarge = fmt.Errorf("the code is over the limit of %d MiB: scan it one file at a time", MaxBytes>>20)
	errNotText  = errors.New("the code holds NUL characters, so it is binary or was read in the wrong encoding: send it as UTF-8")
)

// Position is a place in the code, as an editor shows it.
type Position struct {
	Line    int    // from 1; LF, CRLF and CR each end a line
	Column  int    // from 1, in characters; a tab is one
	Content string // the source line; a very long one is cut around the column, with "…"
}

// Violation is one use of a ban.
type Violation struct {
	Position
	Pattern    string // the ban, as NewMatcher was given it
	Ban        int    // its index in that list
	Start, End int    // code[Start:End] is the use, which may span lines
}

// Problem is a place where the code could not be read, so that a use of a ban
// may have been missed.
type Problem struct {
	Position
	Message string // such as "unterminated string"
	Start   int    // the byte offset of the position
}

// Result is what a scan found, in the order of the code.
type Result struct {
	Violations []Violation // at most MaxListed
	Total      int         // how many violations there are, listed or not
	Problems   []Problem   // at most MaxListed
}

// Clean reports whether all the code was read and none of it uses a ban.
func (r Result) Clean() bool {
	return r.Total == 0 && len(r.Problems) == 0
}

// Scan finds the bans in code. It fails, with a message fit for the caller,
// when the language is unknown or the code is too large or is not text.
func (m *Matcher) Scan(code string, language Language) (Result, error) {
	lex, known := lexers[language]
	switch {
	case !known:
		return Result{}, fmt.Errorf("unknown language %q: use one of %s", language, languageList())
	case len(code) > MaxBytes:
		return Result{}, errTooLarge
	case strings.Contains(code, "\x00"):
		return Result{}, errNotText
	}

	search := search{matcher: m, at: m.root}
	l := newLexer(code, search.take)
	lex(l)

	result := Result{Violations: search.found, Total: search.total, Problems: l.problems}
	slices.SortStableFunc(result.Violations, func(a, b Violation) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortStableFunc(result.Problems, func(a, b Problem) int { return cmp.Compare(a.Start, b.Start) })

	places := newLocator(code)
	for i := range result.Violations {
		result.Violations[i].Position = places.find(result.Violations[i].Start)
	}
	places = newLocator(code)
	for i := range result.Problems {
		result.Problems[i].Position = places.find(result.Problems[i].Start)
	}
	return result, nil
}
