package op

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Args are an operation's arguments by name, as a client sent them.
type Args map[string]json.RawMessage

// JSONText is a string argument that holds JSON. A client may send the JSON value itself instead.
type JSONText string

// ParseArgs reads a JSON object. An empty or null document has no arguments.
func ParseArgs(document []byte) (Args, error) {
	args := Args{}
	if isBlank(document) {
		return args, nil
	}
	object := unquoteJSON(bytes.TrimSpace(document))
	if err := CheckShape(object, MaxCallValues); err != nil {
		return nil, err
	}
	err := jsonv2.Unmarshal(object, &args, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, Errorf(InvalidArgument, `the arguments must be one JSON object, as in {"limit": 5}: at byte %d, %v`, syntax.ByteOffset+1, syntax.Err)
	}
	if err != nil || args == nil || !utf8.Valid(document) {
		return nil, Errorf(InvalidArgument, `the arguments must be one JSON object in UTF-8, as in {"limit": 5}`)
	}
	return args, nil
}

// FormArgs reads a query string or a form. A repeated name is a list.
func FormArgs(values url.Values) Args {
	args := make(Args, len(values))
	for name, texts := range values {
		if len(texts) == 1 {
			args.SetText(name, texts[0])
		} else {
			args[name], _ = json.Marshal(texts) // strings always encode
		}
	}
	return args
}

// SetText sets an argument from its text, whatever its type.
func (a Args) SetText(name, text string) { a[name] = quote(text) }

// Bind turns arguments into an input, taking them as clients really send them:
// null or "" for an unused optional; numbers, booleans, lists and objects in
// strings; an enum in any letter case. It refuses an unknown argument by name.
//
// The tags are those that describe the schema. A field is required unless its
// json tag has omitempty; a required string may be blank if it has minLength:"0".
// The others are default, minimum, exclusiveMinimum, maximum, maxLength (of a
// string, or of each in a list), maxItems, enum, and alias ("buy=long,sell=short").
func Bind[In any](args Args) (In, error) {
	var in In
	err := bindStruct(reflect.ValueOf(&in).Elem(), args, "")
	return in, err
}

func bindStruct(target reflect.Value, args Args, prefix string) error {
	fields := fieldsOf(target.Type())
	if err := refuseUnknown(fields, args, prefix); err != nil {
		return err
	}
	for _, f := range fields {
		raw, path := args[f.name], prefix+f.name
		if isBlank(raw) {
			if f.required && (!f.mayBeBlank || raw == nil) {
				return Invalid(path, "is required")
			}
			continue
		}
		value := target.FieldByIndex(f.index)
		if err := f.bind(value, raw, path); err != nil {
			return err
		}
		// A zero that was sent must be refused now, before it can pass for an unused optional.
		if value.IsZero() {
			if err := f.check(value, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func refuseUnknown(fields []field, args Args, prefix string) error {
	known := make([]string, len(fields))
	for i, f := range fields {
		known[i] = f.name
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		switch {
		case slices.Contains(known, name):
		case len(known) == 0:
			return Invalid(prefix+clip(name), "is not an argument; there are none")
		default:
			return Invalid(prefix+clip(name), "is not an argument; the arguments are %s", strings.Join(known, ", "))
		}
	}
	return nil
}

func (f field) bind(target reflect.Value, raw json.RawMessage, path string) error {
	text, isScalar := string(unquoteJSON(raw)), raw[0] != '{' && raw[0] != '[' && string(raw) != "null"
	refuse := func(form string) error { return Invalid(path, "must be %s; got %s", form, clip(string(raw))) }

	switch target.Interface().(type) {
	case json.RawMessage:
		target.SetBytes(raw)
		return nil
	case JSONText:
		target.SetString(text)
		return nil
	case Decimal:
		number, err := ParseDecimal(text)
		if err != nil {
			return refuse(decimalForm)
		}
		target.Set(reflect.ValueOf(number))
		return nil
	}

	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return f.bind(target.Elem(), raw, path)
	case reflect.String:
		if !isScalar {
			return refuse("text")
		}
		target.SetString(text)
	case reflect.Bool:
		flag, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return refuse("true or false")
		}
		target.SetBool(flag)
	case reflect.Int, reflect.Int64:
		number, err := ParseDecimal(text)
		if err != nil || !number.IsInteger() {
			return refuse("a whole number, such as 5")
		}
		target.SetInt(number.IntPart())
	case reflect.Float64:
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		// ParseFloat also reads Go's own literals, in which 1_5 is 15.
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || strings.ContainsAny(text, "_xX") {
			return refuse("a finite number, such as 1.5")
		}
		target.SetFloat(number)
	case reflect.Slice:
		items, ok := listItems(text, f.maxItems+1)
		if !ok || !isScalar && raw[0] != '[' {
			return refuse(`a list, such as ["a", "b"]`)
		}
		if len(items) > f.maxItems {
			return f.tooManyItems(path)
		}
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			if err := f.bind(target.Index(i), item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		members, err := ParseArgs([]byte(text))
		if err != nil {
			return refuse("a JSON object")
		}
		return bindStruct(target, members, path+".")
	default:
		return fmt.Errorf("argument %s has the unsupported type %s", path, target.Type())
	}
	return nil
}

// listItems reads a JSON array, or words with commas between them. It stops after so many items.
func listItems(text string, most int) (items []json.RawMessage, ok bool) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "[") {
		return arrayItems([]byte(text), most)
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		if len(items) == most {
			break
		}
		if word = strings.TrimSpace(word); word != "" {
			items = append(items, quote(word))
		}
	}
	return items, true
}

func arrayItems(array []byte, most int) (items []json.RawMessage, ok bool) {
	decoder := newDecoder(array)
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if len(items) == most {
			return items, true
		}
		var item jsontext.Value
		item, err = decoder.ReadValue()
		items = append(items, bytes.Clone(item))
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return items, err == nil && decoder.InputOffset() == int64(len(array))
}

// unquoteJSON is a JSON string's content, or any other value unchanged.
func unquoteJSON(raw []byte) []byte {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) && jsonv2.Unmarshal(raw, &text, lenient) == nil {
		return []byte(text)
	}
	return raw
}

func isBlank(raw []byte) bool {
	raw = bytes.TrimSpace(raw)
	// Nearly every string shows by its first character that it is not blank, and a long one is slow to unquote.
	if len(raw) > 1 && raw[0] == '"' && raw[1] > ' ' && raw[1] < utf8.RuneSelf && raw[1] != '"' && raw[1] != '\\' {
		return false
	}
	return string(raw) == "null" || len(bytes.TrimSpace(unquoteJSON(raw))) == 0
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// clip shortens a caller's text for quoting in an error.
func clip(text string) string { return Clip(text, 60) }
