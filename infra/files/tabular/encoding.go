package tabular

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

// sniffBytes of a file are enough to show what kind it is, and the encoding that it declares.
const sniffBytes = 4096

var declaredEncoding = regexp.MustCompile(`(?is)^\s*(?:<\?xml|<.*?<meta|<meta)[^>]*(?:charset|encoding)\s*=\s*["']?([\w-]+)`)

// decode turns bytes into text. It goes by a byte-order mark, then the encoding that the caller gave, then one that
// the file declares, and otherwise expects UTF-8. If that fails, it asks instead of guessing.
func (l *loader) decode(content []byte) (string, error) {
	start := content[:min(len(content), sniffBytes)]
	page := cmp.Or(l.encoding, declaredIn(start), encoding.Nop)
	decoded, _, err := transform.Bytes(unicode.BOMOverride(page.NewDecoder()), content)
	if err != nil {
		return "", damaged(err)
	}
	controls, zeros := countControls(decoded[:min(len(decoded), sniffBytes)])
	switch {
	case zeros && !hasMark(start):
		// UTF-16 without a byte-order mark passes as valid UTF-8, but has a zero byte beside each ASCII character.
		return "", askEncoding(start)
	case controls:
		return "", Refuse("is not text, a workbook, an archive or an SQLite database")
	case !utf8.Valid(decoded), page != encoding.Nop && !hasMark(start) && bytes.ContainsRune(decoded, utf8.RuneError):
		return "", askEncoding(content)
	}
	return string(decoded), nil
}

// namedEncoding is nil for a blank name.
func namedEncoding(name string) (page encoding.Encoding, err error) {
	if name == "" {
		return page, nil
	}
	if page, err = htmlindex.Get(name); err != nil {
		return nil, op.Invalid(string(imports.AskEncoding), "must name an encoding, such as windows-1250 or shift_jis; got %s", Quote(name))
	}
	if page == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return page, nil
}

// declaredIn is the encoding in an XML declaration or a meta tag, or nil.
func declaredIn(start []byte) encoding.Encoding {
	declared := declaredEncoding.FindSubmatch(start)
	// Ignore a declared UTF-16: if the declaration can be read as ASCII, the file has since been saved in another encoding.
	if declared == nil || bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		return nil
	}
	page, _ := namedEncoding(string(declared[1]))
	return page
}

func hasMark(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

// countControls reports whether there are too many control characters for text, and whether a quarter of all are zeros.
func countControls(start []byte) (controls, zeros bool) {
	count := 0
	for _, b := range start {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' {
			count++
		}
	}
	// One in nine random bytes is a control character, while an untidy export has only a few.
	return count > 2+len(start)/20, bytes.Count(start, []byte{0}) > 2+len(start)/4
}

var commonEncodings = []imports.Choice{
	{Value: "windows-1252", Label: "Western European"},
	{Value: "windows-1250", Label: "Central European"},
	{Value: "windows-1251", Label: "Cyrillic"},
	{Value: "windows-1253", Label: "Greek"},
	{Value: "windows-1254", Label: "Turkish"},
	{Value: "windows-1255", Label: "Hebrew"},
	{Value: "windows-1256", Label: "Arabic"},
	{Value: "windows-1257", Label: "Baltic"},
	{Value: "windows-1258", Label: "Vietnamese"},
	{Value: "windows-874", Label: "Thai"},
	{Value: "shift_jis", Label: "Japanese"},
	{Value: "gbk", Label: "Simplified Chinese"},
	{Value: "big5", Label: "Traditional Chinese"},
	{Value: "euc-kr", Label: "Korean"},
	{Value: "macintosh", Label: "Western, from a Mac"},
	{Value: "utf-16le", Label: "UTF-16"},
	{Value: "utf-16be", Label: "UTF-16, big-endian"},
	{Value: "utf-8", Label: "UTF-8"},
}

// askEncoding shows how each choice would read the first words that are not plain ASCII.
func askEncoding(content []byte) error {
	const before, length = 8, 40
	from := max(bytes.IndexFunc(content, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf })-before, 0)
	// Start at an even offset, so that UTF-16's pairs of bytes stay aligned.
	sample := content[from&^1:]
	question := imports.Question{
		Parameter: imports.AskEncoding,
		Text:      "The file's text cannot be read without its encoding. Which was it saved in? Give encoding as a name such as windows-1252, windows-1251 or utf-16le.",
	}
	for _, choice := range commonEncodings {
		page, _ := htmlindex.Get(choice.Value)
		text, _ := page.NewDecoder().Bytes(sample[:min(len(sample), length)])
		choice.Label += ": " + strings.Join(strings.Fields(Clean(string(text))), " ")
		question.Choices = append(question.Choices, choice)
	}
	return imports.Ask(question)
}
