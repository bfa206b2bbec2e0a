package scan

func lexGo(l *lexer) {
	for l.more() {
		switch start := l.pos; {
		case l.comment():
		case l.peek(0) == '"':
			l.quoted(openString)
		case l.peek(0) == '\'':
			l.quoted(openCharacter)
		case l.accept("`"):
			l.literal()
			l.skipPast("`", start, openString)
		default:
			l.token()
		}
	}
}
