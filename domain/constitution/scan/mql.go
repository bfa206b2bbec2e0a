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
// apostrophe is special. In quotes it is a string; in angle brackets, code.
func mqlInclude(l *lexer) {
	l.skipBlanks()
	switch start := l.pos; {
	case l.at("<"):
		for !l.atLineEnd() && !l.at(">") {
			l.token()
		}
	case l.accept(`"`):
		l.literal()
		for !l.atLineEnd() && !l.at(`"`) {
			l.pos++
		}
		if !l.accept(`"`) {
			l.report(start, openString)
		}
	}
}
