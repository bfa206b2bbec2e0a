package scan

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// token passes a space, or emits the name, number or single sign that is next.
// It returns the source of a name or number, and "" for anything else.
func (l *lexer) token() string {
	start := l.pos
	r, size := l.nextRune()
	switch {
	case l.inName(r):
		l.word()
		return l.code[start:l.pos]
	case isSpace(r) || r == '\\': // a backslash outside a literal joins lines
		l.pos += size
	case (r == '?' || r == '!') && l.peek(1) == '.' && !isDigit(l.peek(2)):
		l.pos++ // `a?.b` and `a!.b` use b as `a.b` does
	default:
		l.pos += size
		l.folded = utf8.AppendRune(l.folded[:0], r)
		l.emit(l.folded, start, l.pos)
	}
	return ""
}

// word emits a name or a number, folded.
func (l *lexer) word() {
	start := l.pos
	number, ascii := isDigit(l.peek(0)), true
	l.folded = l.folded[:0]
	for l.more() {
		r, size := l.nextRune()
		decimalPoint := number && r == '.' && isDigit(l.peek(1))
		if !l.inName(r) && !decimalPoint {
			break
		}
		l.pos += size
		l.folded = utf8.AppendRune(l.folded, r)
		ascii = ascii && r < utf8.RuneSelf
	}
	if !ascii {
		l.folded = foldUnicode(l.folded)
	}
	l.folded = foldASCII(l.folded)
	l.emit(l.folded, start, l.pos)
}

// foldASCII lowers a name and drops its underscores, in place. A name with
// nothing else becomes "_".
func foldASCII(name []byte) []byte {
	folded := name[:0]
	for _, c := range name {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != '_' {
			folded = append(folded, c)
		}
	}
	if len(folded) == 0 {
		return append(folded, '_')
	}
	return folded
}

// foldUnicode gives one spelling to names that a compiler takes for the same:
// Python reads them in NFKC, and C# ignores formatting characters.
func foldUnicode(name []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKC.Bytes(name))
}

func (l *lexer) inName(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r)) || r == '_' || r == '$' && l.dollarInNames
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Cf) && !isSpace(r)
}

func (l *lexer) nextRune() (r rune, size int) {
	c := l.code[l.pos]
	if c == '\\' && l.escapesInNames {
		return unicodeEscape(l.code[l.pos:])
	}
	if c < utf8.RuneSelf {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(l.code[l.pos:])
}

// unicodeEscape reads `\u0041`, `\U00000041` or `\u{41}`. Anything else is a
// plain backslash.
func unicodeEscape(text string) (r rune, size int) {
	const longest = len(`\u{00000041}`)
	text = text[:min(len(text), longest)]
	var digits string
	switch closer := strings.IndexByte(text, '}'); {
	case strings.HasPrefix(text, `\u{`) && closer > 0:
		digits, size = text[3:closer], closer+1
	case strings.HasPrefix(text, `\u`) && len(text) >= 6:
		digits, size = text[2:6], 6
	case strings.HasPrefix(text, `\U`) && len(text) >= 10:
		digits, size = text[2:10], 10
	}
	value, err := strconv.ParseUint(digits, 16, 21)
	if err != nil {
		return '\\', 1
	}
	return rune(value), size
}

func isSpace(r rune) bool  { return unicode.IsSpace(r) || r == '\uFEFF' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

// directive emits the `#` of a preprocessor line and the name after it, which
// it returns.
func (l *lexer) directive() string {
	l.token()
	l.skipBlanks()
	if !isLetter(l.peek(0)) {
		return ""
	}
	return l.token()
}
