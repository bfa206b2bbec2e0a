package scan

// pineIndent is the width of a block's indent. A line indented by any other
// number of spaces continues the one before.
const pineIndent = 4

// lexPine reads Pine Script, which has no block comments and no interpolation.
func lexPine(l *lexer) {
	for depth := 0; l.more(); {
		switch c := l.peek(0); {
		case l.at("//"):
			l.skipLine()
		case isQuote(c):
			pineString(l, depth > 0)
		default:
			depth = bracketDepth(depth, c)
			l.token()
		}
	}
}

func pineString(l *lexer, inBrackets bool) {
	start := l.pos
	l.literal()
	quote := l.code[start : start+1]
	if l.at(`"""`) || l.at(`'''`) {
		quote = l.code[start : start+3]
	}
	l.pos += len(quote)
	for l.more() {
		switch {
		case l.accept(quote):
			return
		case l.peek(0) == '\\':
			l.skipEscape()
		case len(quote) == 1 && l.atLineEnd():
			if !pineWraps(l, inBrackets) {
				l.report(start, openString)
				return
			}
		default:
			l.pos++
		}
	}
	l.report(start, openString)
}

// pineWraps passes a line ending and the next indent, and reports whether that
// line continues the last. Within brackets, any indent does.
func pineWraps(l *lexer, inBrackets bool) bool {
	l.pos += lineBreak(l.code[l.pos:])
	indent := l.acceptRun(' ')
	return indent%pineIndent != 0 || inBrackets && indent > 0
}
