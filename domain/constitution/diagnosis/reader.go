package diagnosis

import (
	"slices"
	"strings"
)

// longestName is the most tokens in a heading, or in a label on a line of its own.
const longestName = 10

// reader gathers a report's readings. It follows which parts of the report are
// foreign: about a benchmark or a limit, and not about what the strategy did.
type reader struct {
	readings map[Kind][]reading
	// barePercents means that the report leaves the sign off its percents, so that 0.8 may be 0.8%.
	barePercents bool
	section      section
	braces       []bool // for each open brace, whether its object is foreign
}

// section is the stretch under a heading.
type section struct {
	foreign    bool
	marked     bool // by Markdown's #, so that it lasts until the next heading
	indent     int  // the heading's
	bodyIndent int  // its first line's, or -1 before that
}

func readLines(lines []line) map[Kind][]reading {
	r := reader{readings: map[Kind][]reading{}, barePercents: slices.ContainsFunc(lines, hasBarePercent)}
	for len(lines) > 0 {
		r.follow(lines[0])
		used := r.table(lines)
		if used == 0 {
			used = r.stack(lines)
		}
		if used == 0 {
			r.prose(lines[0].tokens, lines[0].source())
			used = 1
		}
		lines = lines[used:]
	}
	return r.readings
}

// hasBarePercent looks for "Win rate: 55", which can be neither a fraction nor money.
func hasBarePercent(l line) bool {
	for i, t := range l.tokens {
		if t.text != "胜 率" && (t.text != "rate" || l.tokens.at(i-1).text != "win") {
			continue
		}
		value := l.tokens.at(i + 1)
		if value.is(colon | separator | link) {
			value = l.tokens.at(i + 2)
		}
		if value.is(number) && value.figure.unit == bare && value.figure.value > 1 {
			return true
		}
	}
	return false
}

// follow starts or ends a section at a line.
func (r *reader) follow(l line) {
	s := &r.section
	switch {
	case isName(l) && !l.tokens.has(anyLabel):
		foreign := isForeign(l.tokens) && !hasUnknown(slices.DeleteFunc(slices.Clone(l.tokens), isSign))
		*s = section{foreign: foreign, marked: l.tokens[0].text == "#", indent: l.indent(), bodyIndent: -1}
	case s.marked:
		s.foreign = s.foreign && !strings.HasPrefix(l.text, "#")
	case s.bodyIndent < 0:
		if !l.blank() {
			s.bodyIndent = l.indent()
		}
	case l.blank(), s.bodyIndent > s.indent && l.indent() <= s.indent:
		s.foreign = false
	}
}

// isName reports whether a line only names something: a heading or a label.
func isName(l line) bool {
	words := slices.DeleteFunc(slices.Clone(l.tokens), isSign)
	if len(words) == 0 || len(words) > longestName || l.tokens.has(number|date|separator|openBrace) {
		return false
	}
	colonAt := l.tokens.index(colon)
	return colonAt < 0 || colonAt == len(l.tokens)-1
}

func isSign(t token) bool { return !t.is(number|date) && !hasLetter(t.text) }

func isForeign(name tokens) bool {
	return name.has(benchmark|rule) && !name.has(own|clauseEnd)
}

// prose reads each label in a run of tokens.
func (r *reader) prose(ts tokens, from source) {
	foreignSubject := false
	for i, t := range ts {
		switch {
		case t.is(openBrace):
			r.braces = append(r.braces, r.inForeignObject() || lead(ts, i)&(benchmark|rule) != 0)
		case t.is(closeBrace):
			r.braces = r.braces[:max(0, len(r.braces)-1)]
		case t.is(sentenceStop | own), t.text == ";":
			foreignSubject = false
		case t.is(narrative):
			foreignSubject = foreignSubject || lead(ts, i)&(benchmark|ticker) != 0
		case t.is(colon) && startsLabel(ts, i+1): // "Limits: drawdown 50%, zero rate 60%"
			foreignSubject = foreignSubject || ts.at(i-1).is(benchmark|rule)
		}
		if t.is(anyLabel) && !foreignSubject {
			r.claim(ts, i, 0, from)
		}
	}
}

func startsLabel(ts tokens, i int) bool {
	for end := i + reach; i < end && ts.at(i).is(modifier) && !ts.at(i).is(anyLabel); {
		i++
	}
	return ts.at(i).is(anyLabel)
}

// pair reads a label and a value that the layout has put together.
func (r *reader) pair(label, value tokens, about role, from source) {
	ts := slices.Concat(label, tokens{{text: ":", roles: colon}}, value)
	for i, t := range label {
		if t.is(anyLabel) {
			r.claim(ts, i, about, from)
		}
	}
}

func (r *reader) claim(ts tokens, i int, about role, from source) {
	c, found := claimAt(ts, i)
	if !found || r.inForeignObject() || r.section.foreign && c.about&own == 0 {
		return
	}
	c.about |= about
	c.mayBePercent = r.barePercents
	if kind, reading, known := c.meaning(); known {
		reading.depth, reading.source = len(r.braces), from
		r.readings[kind] = append(r.readings[kind], reading)
	}
}

func (r *reader) inForeignObject() bool {
	return len(r.braces) > 0 && r.braces[len(r.braces)-1]
}

// stack reads labels that each have their value on the next line, as text copied
// from a web page does, and says how many lines they took. If a name follows the
// last value, the values may as well be above their labels, and are passed over.
func (r *reader) stack(lines []line) int {
	end := 0
	for end+1 < len(lines) && isName(lines[end]) && isValue(lines[end+1].tokens) {
		end += 2
	}
	inDoubt := end < len(lines) && isName(lines[end])
	for i := 0; i < end; i += 2 {
		if label := lines[i]; !inDoubt || label.tokens.has(colon) || label.tokens[0].text == "#" {
			r.pair(label.tokens, lines[i+1].tokens, 0, lines[i+1].below(label))
		}
	}
	return end
}

// isValue reports whether tokens are a figure, with no label of their own.
func isValue(ts tokens) bool {
	return startsFigure(ts, 0) && !ts.has(anyLabel|colon|metric)
}
