package scan

import (
	"strings"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF"
	// maxContent is the most of a line that is quoted, in bytes. Minified code
	// is one line, which each violation would otherwise repeat.
	maxContent = 400
)

// locator turns ascending offsets into positions, in one pass over the code.
type locator struct {
	code               string
	offset             int
	line, column       int
	lineStart, lineEnd int
}

func newLocator(code string) *locator {
	l := &locator{code: code}
	l.startLine(textStart(code))
	return l
}

// textStart is the offset of the first character after a byte order mark.
func textStart(code string) int {
	return len(code) - len(strings.TrimPrefix(code, byteOrderMark))
}

func (l *locator) startLine(offset int) {
	l.line++
	l.offset, l.column = offset, 1
	l.lineStart, l.lineEnd = offset, len(l.code)
	if n := strings.IndexAny(l.code[offset:], "\r\n"); n >= 0 {
		l.lineEnd = offset + n
	}
}

func (l *locator) find(offset int) Position {
	for offset > l.lineEnd {
		l.startLine(l.lineEnd + lineBreak(l.code[l.lineEnd:]))
	}
	l.column += utf8.RuneCountInString(l.code[l.offset:offset])
	l.offset = offset
	return Position{Line: l.line, Column: l.column, Content: excerpt(l.code[l.lineStart:l.lineEnd], offset-l.lineStart)}
}

// lineBreak is the length of the line ending that text starts with, or 0.
func lineBreak(text string) int {
	switch {
	case strings.HasPrefix(text, "\r\n"):
		return 2
	case strings.HasPrefix(text, "\n"), strings.HasPrefix(text, "\r"):
		return 1
	}
	return 0
}

// excerpt is the line, or the part of a long one that surrounds an offset.
func excerpt(line string, offset int) string {
	start := max(0, min(offset-maxContent/4, len(line)-maxContent))
	end := min(len(line), start+maxContent)
	text := strings.ToValidUTF8(line[start:end], "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
