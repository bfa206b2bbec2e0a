package tabular

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/op"
)

// sniffBytes of a file are enough to show its encoding, or that it is not text.
const sniffBytes = 4096

var declaredCharset = regexp.MustCompile(`(?i)<(?:meta|\?xml)[^>]*(?:charset|encoding)\s*=\s*["']?([\w-]+)`)

// decode turns bytes into text.
func (l *loader) decode(content []byte) (string, error) {
	start := content[:min(len(content), sniffBytes)]
	if wide := utf16Of(start); wide != nil {
		return decodeAs(wide, content)
	}
	if isBinary(start) {
		return "", Refuse("is not text, a workbook, an archive or an SQLite database")
	}
	if text, marked := bytes.CutPrefix(content, []byte("\ufeff")); marked || utf8.Valid(content) {
		return string(text), nil
	}
	if l.encoding != "" {
		page, err := htmlindex.Get(l.encoding)
		if err != nil {
			return "", op.Invalid("encoding", "must name a code page, such as windows-1250 or shift_jis; got %s", Quote(l.encoding))
		}
		return decodeAs(page, content)
	}
	// A file that was saved again may still declare the Unicode that it once was.
	if declared := declaredCharset.FindSubmatch(start); declared != nil && !bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		if page, err := htmlindex.Get(string(declared[1])); err == nil {
			return decodeAs(page, content)
		}
	}
	name := guessCodePage(content)
	l.file.Warnings = append(l.file.Warnings, fmt.Sprintf("The file is not Unicode, and was read as %s. If names look wrong, set its encoding, or code page.", name))
	page, err := htmlindex.Get(name)
	if err != nil {
		return "", err
	}
	return decodeAs(page, content)
}

func decodeAs(page encoding.Encoding, content []byte) (string, error) {
	text, err := page.NewDecoder().Bytes(content)
	if err != nil {
		return "", damaged(err)
	}
	return string(text), nil
}

// utf16Of knows UTF-16 by its mark, or else by the zero in every other byte of digits and separators.
func utf16Of(start []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > len(start)/4 && zeros[1-side] <= len(start)/64 }
	switch {
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(start, []byte{0xfe, 0xff}), mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func isBinary(start []byte) bool {
	controls := 0
	for _, b := range start {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' {
			controls++
		}
	}
	// Random bytes have one in nine, and an untidy export a stray few.
	return controls > 2+len(start)/20
}

// guessCodePage tells the commonest code pages apart by how their letters fall.
// Digits and separators are the same in all, so a wrong guess spoils only names.
func guessCodePage(content []byte) string {
	sample := content[:min(len(content), 1<<20)]
	var high, inRuns, cyrillic, shiftLeads int
	for i, b := range sample {
		if b < 0x80 {
			continue
		}
		high++
		if i > 0 && sample[i-1] >= 0x80 {
			inRuns++
		}
		switch {
		case b >= 0xc0, b == 0xa8, b == 0xb8:
			cyrillic++
		case b < 0xa0:
			shiftLeads++
		}
	}
	switch {
	case inRuns*3 <= high:
		// Western accents stand alone among plain letters.
		return "windows-1252"
	case cyrillic*10 >= high*9:
		return "windows-1251"
	case shiftLeads*4 >= high:
		return "shift_jis"
	default:
		return "gbk"
	}
}

// lineEnds makes old Macintosh line ends, a bare carriage return, into line feeds.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
