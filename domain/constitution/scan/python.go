package scan

import "strings"

// python reads Python 3.14, whose strings take in those of every earlier version.
type python struct{ *lexer }

type pythonString struct {
	quote     string // one quote or three
	raw       bool
	formatted bool // an f-string or a t-string
}

func lexPython(l *lexer) {
	for p := (python{l}); p.more(); {
		p.step()
	}
}

func (p python) step() {
	if p.peek(0) == '#' {
		p.skipLine()
	} else if prefix, isString := p.stringPrefix(); isString {
		p.string(prefix)
	} else {
		p.token()
	}
}

// stringPrefix reports whether a string is next, and its prefix in lower case.
func (p python) stringPrefix() (string, bool) {
	n := 0
	for n < 2 && isLetter(p.peek(n)) {
		n++
	}
	if !isQuote(p.peek(n)) {
		return "", false
	}
	switch prefix := strings.ToLower(p.code[p.pos : p.pos+n]); prefix {
	case "", "r", "u", "b", "f", "t", "ur", "br", "rb", "fr", "rf", "tr", "rt":
		return prefix, true
	}
	return "", false
}

func (p python) string(prefix string) {
	start := p.pos
	p.literal()
	p.pos += len(prefix)
	s := pythonString{
		quote:     p.code[p.pos : p.pos+1],
		raw:       strings.Contains(prefix, "r"),
		formatted: strings.ContainsAny(prefix, "ft"),
	}
	if p.at(`"""`) || p.at(`'''`) {
		s.quote = p.code[p.pos : p.pos+3]
	}
	p.pos += len(s.quote)

	intact := true
	for p.within(s) {
		if s.formatted && p.accept("{{") {
			continue
		}
		intact = p.text(s) && intact
	}
	if !p.accept(s.quote) || !intact {
		p.report(start, openString)
	}
}

// within reports whether the text of s goes on.
func (p python) within(s pythonString) bool {
	return p.more() && !p.at(s.quote) && (len(s.quote) == 3 || !p.atLineEnd())
}

// text passes one piece of a string: a byte, an escape or a replacement field.
// It returns false for a field that is left open.
func (p python) text(s pythonString) bool {
	closed := true
	switch {
	case s.formatted && p.accept("{"):
		p.interpolation(func() { closed = p.field(s) })
	case s.formatted && !s.raw && p.accept(`\N{`): // a character by its name
		for p.within(s) && !p.accept("}") {
			p.pos++
		}
	case s.formatted && (p.at(`\{`) || p.at(`\}`)): // a backslash does not escape a brace
		p.pos++
	case p.peek(0) == '\\': // even in a raw string, it keeps a quote from closing
		p.skipEscape()
	default:
		p.pos++
	}
	return closed
}

// field reads `expression!conversion:spec}` and reports whether it closed.
func (p python) field(s pythonString) bool {
	for depth := 0; p.more(); {
		c := p.peek(0)
		if depth == 0 && (c == '}' || c == ':' || c == '!' && p.peek(1) != '=') {
			break
		}
		depth = bracketDepth(depth, c)
		p.step()
	}
	// The conversion and the spec are text, which may have fields of its own.
	for p.within(s) && p.peek(0) != '}' {
		p.text(s)
	}
	return p.accept("}")
}
