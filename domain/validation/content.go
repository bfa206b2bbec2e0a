package validation

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// MaxInlineBytes is the room for files in one call's JSON.
	MaxInlineBytes = op.MaxCallBytes - 64<<10
	// largestPlainText stays within that room even as one of two files, with every character escaped.
	largestPlainText = 256 << 10
)

// Inline writes a file as the csv argument takes it: small UTF-8 text as it is, and anything else as a gzipped data: URL.
func Inline(file []byte) string {
	if len(file) <= largestPlainText && utf8.Valid(file) && bytes.IndexByte(file, 0) < 0 && !bytes.HasPrefix(file, []byte("data:")) {
		return string(file)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(file) // a buffer takes everything
	_ = writer.Close()
	return "data:application/gzip;base64," + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// contentOf is the file in an argument, or nil. A path is never opened: it names a file on someone else's machine.
func contentOf(field, text, pathField, path string) ([]byte, error) {
	switch {
	case text == "" && path != "":
		return nil, op.Invalid(pathField, "is read only by the stdio bridge (ballast mcp), on your machine. The server opens no path: send the file's content as %s", field)
	case text == "":
		return nil, nil
	}
	kind, encoded, isURL := strings.Cut(text, ";base64,")
	if !isURL || !strings.HasPrefix(kind, "data:") || strings.Contains(kind, "\n") {
		return []byte(text), nil
	}
	file, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(file) == 0 {
		return nil, op.Invalid(field, "is a data: URL whose base64 is broken or empty: encode the file again")
	}
	return file, nil
}
