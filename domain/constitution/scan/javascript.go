package scan

// javascript reads ECMAScript, and TypeScript without JSX. A slash divides
// after a value and opens a regular expression anywhere else, so the lexer
// follows just enough of the grammar to know which it has passed.
type javascript struct {
	*lexer
	place jsPlace
	// closers has, for each open bracket, the place that closing it leads to.
	closers []jsPlace
}

// jsPlace is what the tokens so far lead one to expect.
type jsPlace uint8

const (
	jsStatement jsPlace = iota // `/` opens a regular expression, and `{` a block
	jsOperand                  // `/` opens a regular expression, and `{` an object
	jsOperator                 // a value has ended: `/` divides
	jsProperty                 // after `.` or `#`: a keyword is only a name
	jsCondition                // after `if` and its like: a statement follows the brackets
)

var jsKeywords = map[string]jsPlace{
	"if": jsCondition, "for": jsCondition, "while": jsCondition, "with": jsCondition,
	"do": jsStatement, "else": jsStatement, "break": jsStatement, "continue": jsStatement,
	"await": jsOperand, "case": jsOperand, "default": jsOperand, "delete": jsOperand, "extends": jsOperand,
	"in": jsOperand, "instanceof": jsOperand, "new": jsOperand, "return": jsOperand, "throw": jsOperand,
	"typeof": jsOperand, "void": jsOperand, "yield": jsOperand,
}

func lexJavaScript(l *lexer) {
	l.dollarInNames, l.escapesInNames, l.unicodeLines = true, true, true
	if l.at("#!") {
		l.skipLine()
	}
	for j := (&javascript{lexer: l}); j.more(); {
		j.step()
	}
}

func (j *javascript) step() {
	switch c := j.peek(0); {
	case j.comment():
	case isQuote(c):
		j.quoted(openString)
		j.place = jsOperator
	case c == '`':
		j.template()
		j.place = jsOperator
	case c == '/' && j.place != jsOperator:
		j.regexp()
		j.place = jsOperator
	case j.at("++"), j.at("--"): // before a value or after one, they change nothing
		j.signs(2)
	case j.at("=>"):
		j.signs(2)
		j.place = jsStatement
	case j.at("..."):
		j.signs(3)
		j.place = jsOperand
	default:
		j.wordOrSign()
	}
}

func (j *javascript) signs(count int) {
	for range count {
		j.token()
	}
}

func (j *javascript) wordOrSign() {
	start := j.pos
	first, _ := j.nextRune()
	if word := j.token(); word != "" {
		j.place = j.afterWord(word)
	} else if !isSpace(first) {
		j.place = j.afterSign(start)
	}
}

func (j *javascript) afterWord(word string) jsPlace {
	switch {
	case j.place == jsProperty:
		return jsOperator
	case j.place == jsCondition && word == "await": // for await (
		return jsCondition
	case j.place == jsOperator && word == "of": // elsewhere it is a name
		return jsOperand
	}
	if place, isKeyword := jsKeywords[word]; isKeyword {
		return place
	}
	return jsOperator
}

// afterSign is the place after the sign at an offset, and keeps track of brackets.
func (j *javascript) afterSign(offset int) jsPlace {
	var before byte
	if offset > 0 {
		before = j.code[offset-1]
	}
	switch sign := j.code[offset]; sign {
	case '(', '[':
		j.open(j.place == jsCondition)
	case '{':
		j.open(j.place != jsOperand)
		return jsStatement
	case ')', ']', '}':
		return j.close()
	case ';':
		return jsStatement
	case '.', '#':
		if j.place == jsOperator && isDigit(before) && !isLetter(j.peek(0)) { // `1./n`
			return jsOperator
		}
		return jsProperty
	case '!':
		if j.place == jsOperator && before > ' ' { // TypeScript's `n! / 2`
			return jsOperator
		}
	}
	return jsOperand
}

func (j *javascript) open(statementFollows bool) {
	after := jsOperator
	if statementFollows {
		after = jsStatement
	}
	j.closers = append(j.closers, after)
}

func (j *javascript) close() jsPlace {
	if len(j.closers) == 0 {
		return jsOperator
	}
	last := len(j.closers) - 1
	after := j.closers[last]
	j.closers = j.closers[:last]
	return after
}

func (j *javascript) template() {
	start := j.pos
	j.literal()
	j.pos++
	for j.more() {
		switch {
		case j.accept("`"):
			return
		case j.accept("${"):
			j.interpolation(j.substitution)
		case j.peek(0) == '\\':
			j.skipEscape()
		default:
			j.pos++
		}
	}
	j.report(start, openString)
}

// substitution reads the code of a `${`, up to its closing brace.
func (j *javascript) substitution() {
	outer := j.closers
	j.closers, j.place = nil, jsOperand
	for j.more() && (len(j.closers) > 0 || j.peek(0) != '}') {
		j.step()
	}
	j.closers = outer
}

func (j *javascript) regexp() {
	start := j.pos
	j.literal()
	j.pos++
	for inClass := false; !j.atLineEnd(); {
		c := j.peek(0)
		j.pos++
		switch {
		case c == '\\' && !j.atLineEnd():
			j.pos++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			for isLetter(j.peek(0)) { // flags
				j.pos++
			}
			return
		}
	}
	j.report(start, openRegexp)
}
