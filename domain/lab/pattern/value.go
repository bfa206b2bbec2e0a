package pattern

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxShown is how much of a wrong value an error quotes, and the longest symbol.
const maxShown = 60

// readValue gives one value as the format spells it, and as the field's column holds it.
func readValue(path string, field *feature.Field, value any) (normal any, number float64, err error) {
	text, isText := value.(string)
	switch field.Unit {
	case feature.Choice:
		index := slices.Index(field.Choices, strings.ToLower(strings.TrimSpace(text)))
		if index < 0 {
			return nil, 0, op.Invalid(path, "must be one of %s; got %s", strings.Join(field.Choices, ", "), shown(value))
		}
		return field.Choices[index], float64(index), nil
	case feature.Name:
		symbol := bars.NormalSymbol(text)
		if symbol == "" || len(symbol) > maxShown || strings.ContainsFunc(symbol, unicode.IsControl) {
			return nil, 0, op.Invalid(path, `must be a symbol, such as "BTCUSDT"; got %s`, shown(value))
		}
		return symbol, 0, nil
	case feature.Instant:
		if !isText {
			text = shown(value)
		}
		instant, err := op.ParseTime(path, text, time.UTC)
		return instant.Format(time.RFC3339Nano), float64(instant.UnixMicro()), err
	default:
		number, isNumber := numberOf(value)
		if !isNumber {
			return nil, 0, op.Invalid(path, "must be %s; got %s", numberForm(field), shown(value))
		}
		return number, number, nil
	}
}

// numberForm says what a numeric field can be compared with.
func numberForm(field *feature.Field) string {
	var peers []string
	for _, peer := range feature.Fields() {
		if field.Measures() && peer != field && peer.Unit == field.Unit {
			peers = append(peers, peer.Name)
		}
	}
	if len(peers) == 0 {
		return "a number"
	}
	return "a number, or under gt, gte, lt and lte one of " + strings.Join(peers, ", ")
}

// numberOf also reads a number that a client put in a string.
func numberOf(value any) (float64, bool) {
	switch typed := value.(type) {
	case float64:
		return typed, !math.IsNaN(typed) && !math.IsInf(typed, 0)
	case int:
		return float64(typed), true
	case string:
		var number *float64
		if json.Unmarshal([]byte(typed), &number) == nil && number != nil {
			return *number, true
		}
	}
	return 0, false
}

// listOf also reads a list that a client put in a string.
func listOf(value any) ([]any, bool) {
	items, isList := value.([]any)
	if text, isText := value.(string); isText && strings.HasPrefix(text, "[") {
		isList = json.Unmarshal([]byte(text), &items) == nil
	}
	return items, isList
}

// shown quotes a caller's value for an error.
func shown(value any) string {
	encoded := &strings.Builder{}
	encoder := json.NewEncoder(encoded)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprintf("%.*s", maxShown, fmt.Sprint(value))
	}
	return fmt.Sprintf("%.*s", maxShown, strings.TrimSpace(encoded.String()))
}
