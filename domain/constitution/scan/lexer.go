package scan

import (
	"strings"
	"unicode/utf8"
)

// maxNesting bounds strings within interpolations within strings, and with
// them the stack. CPython stops at 150.
const maxNesting = 200

const (
	openString    = "unterminated string"
	openCharacter = "unterminated character literal"
	openComment   = "unterminated comment"
	openRegexp    = "unterminated regular expression"
	tooDeep       = "strings are nested too deeply, and the rest of the code was not scanned"
)

// lexer is a cursor over code, with the steps that the languages share. It
// never moves back, which is what keeps a scan linear.
type lexer struct {
	code string
	pos  int
	// emit takes each token of code, folded, and an empty token for each
	// literal. The bytes are only valid during the call.
	emit     func(token []byte, start, end int)
	problems []Problem

	dollarInNames  bool // `$` is a letter
	escapesInNames bool // so is `\u0041`
	unicodeLines   bool // U+2028 and U+2029 end a comment

	folded    []byte
	nesting   int
	abandoned bool
}

func newLexer(code string, emit func(token []byte, start, end int)) *lexer {
	return &lexer{code: code, pos: textStart(code), emit: emit}
}

func (l *lexer) more() bool { return l.pos < len(l.code) }

// peek is the byte some way ahead of the cursor, or 0 past the end.
func (l *lexer) peek(ahead int) byte {
	if l.pos+ahead >= len(l.code) {
		return 0
	}
	return l.code[l.pos+ahead]
}

func (l *lexer) at(text string) bool { return strings.HasPrefix(l.code[l.pos:], text) }

func (l *lexer) atLineEnd() bool {
	c := l.peek(0)
	return c == '\n' || c == '\r' || !l.more()
}

// accept passes text if it is next.
func (l *lexer) accept(text string) bool {
	if !l.at(text) {
		return false
	}
	l.pos += len(text)
	return true
}

// acceptRun passes every c that is next, and counts them.
func (l *lexer) acceptRun(c byte) int {
	start := l.pos
	for l.peek(0) == c {
		l.pos++
	}
	return l.pos - start
}

func (l *lexer) skipBlanks() {
	for l.peek(0) == ' ' || l.peek(0) == '\t' {
		l.pos++
	}
}

// skipEscape passes a backslash and the byte or line ending after it.
func (l *lexer) skipEscape() {
	l.pos++
	if l.more() {
		l.pos += max(1, lineBreak(l.code[l.pos:]))
	}
}

func (l *lexer) skipLine() {
	for !l.atLineEnd() {
		if l.unicodeLines && l.peek(0) >= utf8.RuneSelf && (l.at("\u2028") || l.at("\u2029")) {
			return
		}
		l.pos++
	}
}

// skipPast passes the next closer, or reports what opened at start.
func (l *lexer) skipPast(closer string, start int, problem string) {
	n := strings.Index(l.code[l.pos:], closer)
	if n < 0 {
		l.pos = len(l.code)
		l.report(start, problem)
		return
	}
	l.pos += n + len(closer)
}

// comment passes a `//` or `/* */` comment if one is next.
func (l *lexer) comment() bool {
	start := l.pos
	switch {
	case l.accept("//"):
		l.skipLine()
	case l.accept("/*"):
		l.skipPast("*/", start, openComment)
	}
	return l.pos > start
}

// literal marks a literal, so that no ban matches across it.
func (l *lexer) literal() { l.emit(nil, l.pos, l.pos) }

// quoted passes a one-line literal with backslash escapes, from its opening
// quote. One that is left open ends with its line.
func (l *lexer) quoted(problem string) {
	start, quote := l.pos, l.peek(0)
	l.literal()
	l.pos++
	for !l.atLineEnd() {
		switch l.peek(0) {
		case quote:
			l.pos++
			return
		case '\\':
			l.skipEscape()
		default:
			l.pos++
		}
	}
	l.report(start, problem)
}

// interpolation calls read to lex the code inside a string, unless that would nest too deeply.
func (l *lexer) interpolation(read func()) {
	if l.nesting == maxNesting {
		l.report(l.pos-1, tooDeep)
		l.pos, l.abandoned = len(l.code), true
		return
	}
	l.nesting++
	l.literal()
	read()
	l.literal()
	l.nesting--
}

func (l *lexer) report(start int, message string) {
	if len(l.problems) < MaxListed && !l.abandoned {
		l.problems = append(l.problems, Problem{Message: message, Start: start})
	}
}

// bracketDepth is the number of open brackets after c, given the number before.
func bracketDepth(depth int, c byte) int {
	switch c {
	case '(', '[', '{':
		return depth + 1
	case ')', ']', '}':
		return max(0, depth-1)
	}
	return depth
}
