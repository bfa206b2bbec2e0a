package op

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Validate gives an input's unset fields their defaults and checks the rest
// against their tags. The Runner does this for every operation.
func Validate[In any](in *In) error { return complete(reflect.ValueOf(in).Elem(), "") }

func complete(input reflect.Value, prefix string) error {
	for _, f := range fieldsOf(input.Type()) {
		value, path := input.FieldByIndex(f.index), prefix+f.name
		if value.IsZero() && f.fallback != nil {
			if err := f.bind(value, f.fallback, path); err != nil {
				return err
			}
		}
		if f.required && !f.mayBeBlank && value.Kind() == reflect.String && strings.TrimSpace(value.String()) == "" {
			return Invalid(path, "is required")
		}
		if value.IsZero() && (!f.required || f.mayBeBlank) {
			continue
		}
		if err := f.check(value, path); err != nil {
			return err
		}
	}
	return nil
}

func (f field) check(value reflect.Value, path string) error {
	switch typed := value.Interface().(type) {
	case json.RawMessage:
		return nil
	case Decimal:
		return f.checkNumber(typed.InexactFloat64(), path)
	}
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return Invalid(path, "is required")
		}
		return f.check(value.Elem(), path)
	case reflect.String:
		if f.enum != nil {
			return f.chooseFromEnum(value, path)
		}
		return checkText(path, value.String(), f.maxLength)
	case reflect.Int, reflect.Int64:
		return f.checkNumber(float64(value.Int()), path)
	case reflect.Float64:
		return f.checkNumber(value.Float(), path)
	case reflect.Slice:
		if value.Len() > f.maxItems {
			return f.tooManyItems(path)
		}
		for i := range value.Len() {
			if err := f.check(value.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		return complete(value, path+".")
	default:
	}
	return nil
}

func (f field) tooManyItems(path string) error {
	return Invalid(path, "may hold at most %d items", f.maxItems)
}

// chooseFromEnum replaces the value with the enum's own spelling of it.
func (f field) chooseFromEnum(value reflect.Value, path string) error {
	sent := strings.TrimSpace(value.String())
	if meant, ok := f.aliases[strings.ToLower(sent)]; ok {
		sent = meant
	}
	i := slices.IndexFunc(f.enum, func(choice string) bool { return strings.EqualFold(choice, sent) })
	if i < 0 {
		return Invalid(path, "must be one of %s; got %q", strings.Join(f.enum, ", "), clip(value.String()))
	}
	if value.String() != f.enum[i] {
		value.SetString(f.enum[i])
	}
	return nil
}

func (f field) checkNumber(number float64, path string) error {
	got := plain(number)
	tooLow, tooHigh := f.minimum != nil && number < *f.minimum, f.maximum != nil && number > *f.maximum
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return Invalid(path, "must be a finite number; got %s", got)
	case f.exclusiveMinimum != nil && number <= *f.exclusiveMinimum:
		return Invalid(path, "must be more than %s; got %s", plain(*f.exclusiveMinimum), got)
	case (tooLow || tooHigh) && f.minimum != nil && f.maximum != nil:
		return Invalid(path, "must be from %s to %s; got %s", plain(*f.minimum), plain(*f.maximum), got)
	case tooLow:
		return Invalid(path, "must be at least %s; got %s", plain(*f.minimum), got)
	case tooHigh:
		return Invalid(path, "must be at most %s; got %s", plain(*f.maximum), got)
	}
	return nil
}

func checkText(path, text string, maxLength int) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Invalid(path, "must be UTF-8 text with no NUL character")
	}
	if length := utf8.RuneCountInString(text); length > maxLength {
		return Invalid(path, "may be at most %d characters long; got %d", maxLength, length)
	}
	return nil
}

func plain(number float64) string { return clip(strconv.FormatFloat(number, 'f', -1, 64)) }
