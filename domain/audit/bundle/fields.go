package bundle

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// member is a place in an event's JSON, and the index of its value in [fields].
type member struct {
	index    int
	children map[string]*member
}

var (
	wholeEvent  = &member{}
	memberCount = 1

	versionAt     = memberAt("version")
	teamAt        = memberAt("team_id")
	seqAt         = memberAt("seq")
	typeAt        = memberAt("type")
	recordedAt    = memberAt("recorded_at")
	valueAt       = memberAt("value")
	importCountAt = memberAt("value.records_count")
	importRootAt  = memberAt("value.records_root")
)

// memberAt adds a dotted path to those that [fields] picks out. It is for package variables only.
func memberAt(path string) *member {
	parent := wholeEvent
	for name := range strings.SplitSeq(path, ".") {
		if parent.children == nil {
			parent.children = map[string]*member{}
		}
		if parent.children[name] == nil {
			parent.children[name] = &member{index: memberCount}
			memberCount++
		}
		parent = parent.children[name]
	}
	return parent
}

// fields picks the members that a bundle needs out of one event after another,
// in one pass and without copying. Unlike encoding/json it refuses a repeated
// name and bad UTF-8, so that no other reader can see different values in the same bytes.
type fields struct {
	// values are slices of the bytes that were read last.
	values  []jsontext.Value
	input   bytes.Buffer
	decoder jsontext.Decoder
	scratch []byte
}

func newFields() *fields { return &fields{values: make([]jsontext.Value, memberCount)} }

func (f *fields) readEvent(body []byte) error { return f.read(wholeEvent, body) }

// readRecord puts an imported record in the place of its event's value.
func (f *fields) readRecord(record []byte) error { return f.read(valueAt, record) }

func (f *fields) read(into *member, document []byte) error {
	f.forget(into)
	f.input = *bytes.NewBuffer(document)
	f.decoder.Reset(&f.input)
	if err := f.walk(into, document); err != nil {
		return err
	}
	if _, err := f.decoder.ReadToken(); document[0] != '{' || !errors.Is(err, io.EOF) {
		return errors.New("it is not one object")
	}
	return nil
}

func (f *fields) forget(m *member) {
	if m == wholeEvent {
		clear(f.values)
		return
	}
	f.values[m.index] = nil
	for _, child := range m.children {
		f.forget(child)
	}
}

// walk reads the next value, which is m's, or of no interest if m is nil.
func (f *fields) walk(m *member, document []byte) error {
	if m == nil || m.children == nil || f.decoder.PeekKind() != '{' {
		value, err := f.decoder.ReadValue()
		if err == nil && m != nil {
			end := int(f.decoder.InputOffset())
			f.values[m.index] = document[end-len(value) : end]
		}
		return err
	}
	if _, err := f.decoder.ReadToken(); err != nil {
		return err
	}
	for f.decoder.PeekKind() != '}' {
		name, err := f.decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := f.walk(m.children[string(f.unquote(name))], document); err != nil {
			return err
		}
	}
	_, err := f.decoder.ReadToken()
	return err
}

// raw is a member's JSON, or nil if it is absent.
func (f *fields) raw(m *member) []byte { return f.values[m.index] }

// text is a string's content, nothing for null or an absent member, and the JSON
// of anything else. It is good until the next call.
func (f *fields) text(m *member) []byte {
	switch value := f.values[m.index]; {
	case len(value) == 0 || value[0] == 'n':
		return nil
	case value[0] == '"':
		return f.unquote(value)
	default:
		return value
	}
}

func (f *fields) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	f.scratch, _ = jsontext.AppendUnquote(f.scratch[:0], quoted) // the decoder has validated it
	return f.scratch
}
