package op

import (
	"bytes"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxCallBytes bounds the JSON of one call, so that an operation takes the same input on every surface.
	MaxCallBytes = 4 << 20
	// MaxCallValues bounds its keys and values, which is room for the largest input: 1,000 fills with every field.
	MaxCallValues = 32_000
	// maxDepth is far below any decoder's own limit, and far above what an input needs.
	maxDepth = 64
)

// CheckShape refuses JSON that has more than so many keys and values, or is nested too deeply. It stops
// at the first one too many and builds nothing, so call it before decoding. Bad syntax is left to the decoder.
func CheckShape(document []byte, mostValues int) error {
	decoder := newDecoder(document)
	values := 0
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if kind := token.Kind(); kind != ']' && kind != '}' {
			values++
		}
		switch {
		case values > mostValues:
			return Errorf(InvalidArgument, "the JSON may hold at most %d keys and values in all", mostValues)
		case decoder.StackDepth() > maxDepth:
			return Errorf(InvalidArgument, "the JSON may be nested at most %d deep", maxDepth)
		}
	}
	return nil
}

// lenient accepts the same JSON as encoding/json.
// A stricter decoder would stop early in [CheckShape], and the rest of the document would reach encoding/json uncounted.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func newDecoder(document []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(document), lenient)
}
