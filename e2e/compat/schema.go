// Package compat finds what a later build has taken away from a release: a name, route, argument or
// result key that is gone, has another type, or has become required. Additions are no finding.
package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// schema is the part of JSON Schema that Ballast publishes, in which nothing is a reference.
type schema struct {
	Type       types              `json:"type,omitempty"`
	Format     string             `json:"format,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Values     *schema            `json:"additionalProperties,omitempty"`
	Enum       []any              `json:"enum,omitempty"`
	Default    any                `json:"default,omitempty"`

	Minimum          *float64 `json:"minimum,omitempty"`
	ExclusiveMinimum *float64 `json:"exclusiveMinimum,omitempty"`
	MinLength        *float64 `json:"minLength,omitempty"`
	MinItems         *float64 `json:"minItems,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	ExclusiveMaximum *float64 `json:"exclusiveMaximum,omitempty"`
	MaxLength        *float64 `json:"maxLength,omitempty"`
	MaxItems         *float64 `json:"maxItems,omitempty"`
}

// UnmarshalJSON takes true and false, which are schemas too, as ones that promise nothing.
func (s *schema) UnmarshalJSON(text []byte) error {
	if string(text) == "true" || string(text) == "false" {
		return nil
	}
	type plain schema
	return json.Unmarshal(text, (*plain)(s))
}

// add gives an object a property.
func (s *schema) add(name string, property *schema, required bool) {
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	s.Properties[name] = property
	if required {
		s.Required = append(s.Required, name)
	}
}

// types is empty when any will do.
type types []string

func (t *types) UnmarshalJSON(text []byte) error {
	var one string
	if json.Unmarshal(text, &one) == nil {
		*t = types{one}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(t))
}

func (t types) within(wider types) bool {
	outside := func(name string) bool {
		return !slices.Contains(wider, name) && (name != "integer" || !slices.Contains(wider, "number"))
	}
	return len(wider) == 0 || len(t) > 0 && !slices.ContainsFunc(t, outside)
}

// findings are sentences, each of which starts with where.
type findings []string

func (f *findings) note(where, format string, args ...any) {
	*f = append(*f, where+" "+fmt.Sprintf(format, args...))
}

// walk applies rule to each part of the old schema and its counterpart.
func (f *findings) walk(where string, old, now *schema, rule func(where string, old, now *schema)) {
	if old == nil {
		return
	}
	if now == nil {
		f.note(where, "is gone")
		return
	}
	rule(where, old, now)
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		f.walk(where+"."+name, old.Properties[name], now.Properties[name], rule)
	}
	f.walk(where+"[]", old.Items, now.Items, rule)
	if old.Values != nil && len(old.Values.Type) > 0 {
		f.walk(where+".*", old.Values, now.Values, rule)
	}
}

// argument holds that whatever a caller could send is still taken, and means the same.
func (f *findings) argument(where string, old, now *schema) {
	if !old.Type.within(now.Type) {
		f.note(where, "took %v and takes %v", old.Type, now.Type)
	}
	for _, name := range now.Required {
		if !slices.Contains(old.Required, name) {
			f.note(where+"."+name, "has become required")
		}
	}
	dropped := func(value any) bool { return !slices.Contains(now.Enum, value) }
	if now.Enum != nil && (old.Enum == nil || slices.ContainsFunc(old.Enum, dropped)) {
		f.note(where, "takes only %v", now.Enum)
	}
	if old.Default != nil && !reflect.DeepEqual(old.Default, now.Default) {
		f.note(where, "had the default %v and has %v", old.Default, now.Default)
	}
	const upper, lower = 1, -1
	for _, bound := range []struct {
		name     string
		side     float64
		old, now *float64
	}{
		{"minimum", lower, old.Minimum, now.Minimum}, {"exclusiveMinimum", lower, old.ExclusiveMinimum, now.ExclusiveMinimum},
		{"minLength", lower, old.MinLength, now.MinLength}, {"minItems", lower, old.MinItems, now.MinItems},
		{"maximum", upper, old.Maximum, now.Maximum}, {"exclusiveMaximum", upper, old.ExclusiveMaximum, now.ExclusiveMaximum},
		{"maxLength", upper, old.MaxLength, now.MaxLength}, {"maxItems", upper, old.MaxItems, now.MaxItems},
	} {
		if bound.now != nil && (bound.old == nil || (*bound.old-*bound.now)*bound.side > 0) {
			f.note(where, "has a tighter %s, %v", bound.name, *bound.now)
		}
	}
}

// result holds that whatever a caller could count on getting still comes.
func (f *findings) result(where string, old, now *schema) {
	if !now.Type.within(old.Type) {
		f.note(where, "was %v and is %v", old.Type, now.Type)
	} else if old.Format != "" && old.Format != now.Format {
		f.note(where, "had the format %q and has %q", old.Format, now.Format)
	}
	for _, name := range old.Required {
		if now.Properties[name] != nil && !slices.Contains(now.Required, name) {
			f.note(where+"."+name, "may now be absent")
		}
	}
}
