package scan

// lexMQL reads MQL4 and MQL5. Directives are code like any other line, so the
// body of a `#define` is scanned and the strings of a `#property` are not.
func lexMQL(l *lexer) {
	for l.more() {
		switch c := l.peek(0); {
		case l.comment():
		case c == '"':
			l.quoted(openString)
		case c == '\'':
			l.quoted(openCharacter)
		case (c == 'C' || c == 'D') && l.peek(1) == '\'': // a colour or a date
			l.pos++
			l.quoted(openString)
		case c == '#':
			if l.directive() == "include" {
				mqlInclude(l)
			}
		default:
			l.token()
		}
	}
}

// mqlInclude reads a header's path, in which neither a backslash nor an
// apostrophe is special. Its names are code in either form, as an import's are
// in Python: including a banned library is using it.
func mqlInclude(l *lexer) {
	l.skipBlanks()
	start := l.pos
	var closer byte
	switch l.peek(0) {
	case '<':
		closer = '>'
	case '"':
		closer = '"'
	default:
		return
	}
	l.token()
	for !l.atLineEnd() {
		last := l.peek(0) == closer
		l.token()
		if last {
			return
		}
	}
	l.report(start, openString)
}
