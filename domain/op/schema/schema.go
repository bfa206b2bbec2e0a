// Package schema describes an operation's input and output in JSON Schema, for
// MCP and OpenAPI alike. Schemas are written out in place, with no $ref.
package schema

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ballast-desk/ballast/domain/op"
)

// Input is a plain object with no null types, since many model providers refuse anything richer.
func Input(definition *op.Definition) *huma.Schema {
	root := inline{}.Schema(definition.Input, false, "")
	walk(root, func(s *huma.Schema) {
		s.Nullable = false
		if s.MinLength != nil && *s.MinLength == 0 {
			s.MinLength = nil
		}
	})
	return root
}

// Output allows keys that it does not name, so that later releases can add some.
func Output(definition *op.Definition) *huma.Schema {
	return Reply(definition.Output)
}

// Reply describes any type that is sent to clients.
func Reply(t reflect.Type) *huma.Schema {
	root := inline{}.Schema(t, false, "")
	walk(root, func(s *huma.Schema) {
		if s.AdditionalProperties == false {
			s.AdditionalProperties = nil
		}
		if s.Nullable && s.Enum != nil {
			s.Enum = append(s.Enum, nil)
		}
	})
	return root
}

func walk(s *huma.Schema, visit func(*huma.Schema)) {
	visit(s)
	for _, property := range s.Properties {
		walk(property, visit)
	}
	if s.Items != nil {
		walk(s.Items, visit)
	}
	if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
		walk(values, visit)
	}
}

// inline is a registry that keeps nothing. Huma calls its other methods only to follow a $ref.
type inline struct{ huma.Registry }

func (r inline) Schema(t reflect.Type, _ bool, _ string) *huma.Schema {
	isPointer := t.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}
	var s *huma.Schema
	switch t {
	case reflect.TypeFor[op.Decimal]():
		s = &huma.Schema{Type: huma.TypeNumber}
	case reflect.TypeFor[json.RawMessage]():
		s = &huma.Schema{Type: huma.TypeObject}
	default:
		s = huma.SchemaFromType(r, t)
	}
	s.Nullable = isPointer
	// int64 and double are OpenAPI's formats, which JSON Schema validators warn about.
	if s.Type == huma.TypeInteger || s.Type == huma.TypeNumber {
		s.Format = ""
	}
	return s
}
