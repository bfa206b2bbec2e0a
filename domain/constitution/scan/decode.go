package scan

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file into text: UTF-8 or UTF-16, with or without a byte order
// mark, which is dropped. Line endings are kept. Other bytes become U+FFFD, so
// a comment in an old code page does no harm. A binary file is an error.
func Decode(file []byte) (string, error) {
	unmarked := unicode.UTF8
	// Only UTF-16 puts zero bytes in text: the high half of each ASCII character.
	var zeros [2]int
	for i, b := range file {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > len(file)/minASCIIShare:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > len(file)/minASCIIShare:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}

	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), file)
	if err != nil {
		return "", fmt.Errorf("decoding the file: %w", err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errNotText
	}
	return string(bytes.ToValidUTF8(text, []byte("\uFFFD"))), nil
}

// minASCIIShare keeps a stray NUL from making UTF-8 pass for UTF-16, and so for
// clean: one byte in this many must be zero, which is a quarter of the characters.
const minASCIIShare = 8
