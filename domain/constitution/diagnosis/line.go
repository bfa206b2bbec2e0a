package diagnosis

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// longLine is the size, in bytes, over which a paragraph or a dump is read
	// in pieces, so that a quote shows the figure.
	longLine = 300
	// wrappedLine is the least size of a line that an editor may have wrapped.
	wrappedLine = 50
	// maxQuote bounds each quoted line, in characters.
	maxQuote = 400
)

// line is a line of the report, or a piece of a long one.
type line struct {
	raw    string
	text   string // folded
	tokens tokens
}

// source is where a reading came from.
type source struct {
	header, row string
}

func (l line) source() source { return source{row: l.raw} }

func (l line) below(header line) source {
	return source{header: header.raw, row: l.raw}
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

// ruled reports whether a line is blank or only draws a table's rule.
func (l line) ruled() bool { return !strings.ContainsFunc(l.text, isAlphanumeric) }

func (l line) indent() int { return len(l.raw) - len(strings.TrimLeft(l.raw, " \t")) }

func (s source) quote() string {
	if s.header == "" {
		return clip(s.row)
	}
	return clip(s.header) + "\n" + clip(s.row)
}

func clip(raw string) string { return op.Clip(strings.TrimSpace(raw), maxQuote) }

var (
	lineEnding = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// invisible matches a terminal's colours, byte order and direction marks,
	// and control characters other than the tab.
	invisible = regexp.MustCompile(`\x1b\[[0-9;]*m|[\p{Cf}\x00-\x08\x0b-\x1f]`)
	// A piece ends where the first group does.
	sentenceEnd = regexp.MustCompile(`((?:\pL{4}|[\d%)])[.!?] |[。！？])`)
	memberEnd   = regexp.MustCompile(`([,{])\s*["']`)
)

func splitLines(report string) []line {
	var lines []line
	raws := lineEnding.Split(strings.ToValidUTF8(report, "\uFFFD"), -1)
	for i := 0; i < len(raws); i++ {
		first := i
		for i+1 < len(raws) && wraps(raws[i], raws[i+1]) {
			i++
		}
		for _, raw := range pieces(invisible.ReplaceAllString(strings.Join(raws[first:i+1], " "), "")) {
			text := fold(raw)
			lines = append(lines, line{raw: raw, text: text, tokens: tokenize(text)})
		}
	}
	return lines
}

// wraps reports whether a sentence runs on from one line to the next.
func wraps(raw, next string) bool {
	const leastWords = 8
	if len(raw) < wrappedLine || next == "" || strings.ContainsAny(raw, "|\t") || strings.Contains(raw, "  ") {
		return false
	}
	last, first := rune(raw[len(raw)-1]), rune(next[0])
	opensFigure := first == '-' && len(next) > 1 && unicode.IsDigit(rune(next[1])) || unicode.IsDigit(first)
	return strings.Count(raw, " ") >= leastWords && 'a' <= last && last <= 'z' && ('a' <= first && first <= 'z' || opensFigure)
}

func pieces(raw string) []string {
	if len(raw) <= longLine || strings.ContainsAny(raw, "|│┃\t") && !strings.Contains(raw, "{") {
		return []string{raw}
	}
	boundary := sentenceEnd
	if strings.Contains(raw, "{") {
		boundary = memberEnd
	}
	var parts []string
	start := 0
	for _, match := range boundary.FindAllStringSubmatchIndex(raw, -1) {
		parts = append(parts, raw[start:match[3]])
		start = match[3]
	}
	return append(parts, raw[start:])
}

var (
	camelHump      = regexp.MustCompile(`([a-z])([A-Z])`)
	abbreviation   = regexp.MustCompile(`\b(max|min|avg|ann|tot|cum|abs|rel|approx|vs|std|dev|exp)\.`)
	numpyScalar    = regexp.MustCompile(`(?:np\.float\d*|decimal)\(['"]?([^()'"]*)['"]?\)`)
	leaderDots     = regexp.MustCompile(`\.{3,}`)
	chinesePercent = regexp.MustCompile(`百分之([\d.]+)`)
	markup         = regexp.MustCompile(`</?(?:t[dhr]|b|i|p|br|em|strong|span|div|li)\b[^<>]*>`)
	pictures       = regexp.MustCompile(`[\x{25a0}-\x{27bf}\x{2b00}-\x{2bff}\x{fe0f}\x{1f000}-\x{1faff}]`)
	spellings      = strings.NewReplacer(
		"</td>", "|", "</th>", "|", "_", " ", "*", "", "`", "", "│", "|", "┃", "|", "║", "|", "、", ",", "。", ". ", "【", "[", "】", "]",
		"‐", "-", "‒", "-", "–", "-", "—", "-", "―", "-", "➖", "−", "˗", "−", "→", "->", "=>", "->", "“", `"`, "”", `"`, "’", "'",
	)
)

// fold gives one spelling to what reads alike: case, width, dashes, table rules
// and markup. A true minus sign stays apart from the dashes.
func fold(raw string) string {
	text := strings.ToLower(camelHump.ReplaceAllString(norm.NFKC.String(raw), "$1 $2"))
	text = abbreviation.ReplaceAllString(spellings.Replace(text), "$1")
	text = markup.ReplaceAllString(text, "")
	text = pictures.ReplaceAllString(text, "")
	text = leaderDots.ReplaceAllString(text, "  ")
	text = chinesePercent.ReplaceAllString(text, "$1%")
	return numpyScalar.ReplaceAllString(text, "$1")
}
