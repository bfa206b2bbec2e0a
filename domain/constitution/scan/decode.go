package scan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding means that a file is not text in the encoding that it was read in, so its owner must name the right one.
var ErrEncoding = errors.New("name its encoding, such as windows-1252, windows-1251, gbk or utf-16le")

// Decode turns a file into text by its byte order mark, which is dropped, or else
// in the named encoding, or else as UTF-8. It never guesses. Line endings are kept.
func Decode(file []byte, encoding string) (string, error) {
	encoding = cmp.Or(encoding, "UTF-8")
	named, err := htmlindex.Get(encoding)
	if err != nil {
		return "", fmt.Errorf("%q is not a known encoding: %w", encoding, ErrEncoding)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), file)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 || lostCharacters(file, text) {
		return "", fmt.Errorf("the file is binary, or is not %s text: %w", encoding, ErrEncoding)
	}
	return string(text), nil
}

// lostCharacters reports whether a decoder wrote U+FFFD for bytes that it could not read.
// A file may have that character itself, in UTF-8 or in either order of UTF-16.
func lostCharacters(file, text []byte) bool {
	const inUTF8 = "\uFFFD"
	own := 0
	for _, spelling := range []string{inUTF8, "\xfd\xff", "\xff\xfd"} {
		own += bytes.Count(file, []byte(spelling))
	}
	return bytes.Count(text, []byte(inUTF8)) > own
}
