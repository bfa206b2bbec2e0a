package scan

// csharp reads C# 14. Every branch of an `#if` is read as code.
type csharp struct{ *lexer }

func lexCSharp(l *lexer) {
	l.escapesInNames, l.unicodeLines = true, true
	for c := (csharp{l}); c.more(); {
		c.step()
	}
}

func (c csharp) step() {
	switch c.peek(0) {
	case '\'':
		c.quoted(openCharacter)
	case '"', '$', '@':
		c.string()
	case '#':
		c.preprocessor()
	default:
		if !c.comment() {
			c.token()
		}
	}
}

// preprocessor reads the directives that name symbols as code. The others, such
// as `#region Don't`, hold free text.
func (c csharp) preprocessor() {
	switch c.directive() {
	case "if", "elif", "else", "endif", "define", "undef":
	default:
		c.skipLine()
	}
}

// string passes a string of any form. A prefix without one, as in the name
// `@class`, is dropped.
func (c csharp) string() {
	start := c.pos
	verbatim := c.accept("@")
	dollars := c.acceptRun('$')
	verbatim = verbatim || c.accept("@")
	if c.peek(0) != '"' {
		return
	}
	c.literal()

	var closed bool
	if !verbatim && c.at(`"""`) {
		closed = c.raw(dollars)
	} else {
		closed = c.ordinary(verbatim, dollars > 0)
	}
	if !closed {
		c.report(start, openString)
	}
}

// ordinary passes a string that one quote opens, and reports whether it closed.
func (c csharp) ordinary(verbatim, interpolated bool) bool {
	c.pos++
	inFormat := false // between a hole's expression and its closing brace
	for c.more() && (verbatim || !c.atLineEnd()) {
		switch {
		case verbatim && c.accept(`""`), interpolated && c.accept("{{"):
		case c.accept(`"`):
			return !inFormat
		case interpolated && c.accept("{"):
			c.interpolation(c.hole)
			inFormat = true
		case c.accept("}"):
			inFormat = false
		case !verbatim && c.peek(0) == '\\':
			c.skipEscape()
		default:
			c.pos++
		}
	}
	return false
}

// raw passes a string that three or more quotes open, and reports whether it
// closed. It takes as many braces to open a hole as the string has dollars.
func (c csharp) raw(dollars int) bool {
	quotes := c.acceptRun('"')
	c.skipBlanks()
	manyLines := c.atLineEnd()
	for c.more() && (manyLines || !c.atLineEnd()) {
		switch c.peek(0) {
		case '"':
			if c.acceptRun('"') >= quotes {
				return true
			}
		case '{':
			if braces := c.acceptRun('{'); dollars > 0 && braces >= dollars {
				c.interpolation(c.hole)
			}
		default:
			c.pos++
		}
	}
	return false
}

// hole reads an interpolated expression, up to its format or its closing brace.
func (c csharp) hole() {
	for depth := 0; c.more(); {
		next := c.peek(0)
		if depth == 0 && (next == '}' || next == ':') {
			return
		}
		depth = bracketDepth(depth, next)
		c.step()
	}
}
