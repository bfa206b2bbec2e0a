package op

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Limits that hold for an argument whose tags name none.
const (
	DefaultMaxLength = 200
	DefaultMaxItems  = 50
)

// field is one argument, as its struct tags describe it.
type field struct {
	name     string
	index    []int
	required bool
	// mayBeBlank lets a required string be sent empty.
	mayBeBlank bool
	fallback   json.RawMessage

	minimum, exclusiveMinimum, maximum *float64
	maxLength, maxItems                int
	enum                               []string
	aliases                            map[string]string
}

var fieldCache sync.Map // reflect.Type -> []field

// fieldsOf lists a struct's arguments, those of embedded structs included.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, member := range reflect.VisibleFields(t) {
		if !member.Anonymous && member.IsExported() && member.Tag.Get("json") != "-" {
			fields = append(fields, describe(member))
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func describe(member reflect.StructField) field {
	name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
	if name == "" {
		panic("op: argument " + member.Name + " has no json name")
	}
	f := field{
		name:             name,
		index:            member.Index,
		required:         options == "",
		mayBeBlank:       member.Tag.Get("minLength") == "0",
		minimum:          numberTag(member, "minimum"),
		exclusiveMinimum: numberTag(member, "exclusiveMinimum"),
		maximum:          numberTag(member, "maximum"),
		maxLength:        DefaultMaxLength,
		maxItems:         DefaultMaxItems,
	}
	if limit := numberTag(member, "maxLength"); limit != nil {
		f.maxLength = int(*limit)
	}
	if limit := numberTag(member, "maxItems"); limit != nil {
		f.maxItems = int(*limit)
	}
	if values := member.Tag.Get("enum"); values != "" {
		f.enum = strings.Split(values, ",")
		f.aliases = map[string]string{}
		for pair := range strings.SplitSeq(member.Tag.Get("alias"), ",") {
			if alias, value, ok := strings.Cut(pair, "="); ok {
				f.aliases[alias] = value
			}
		}
	}
	// A handler that must know whether an argument was sent applies the published default itself.
	if text, ok := member.Tag.Lookup("default"); ok {
		f.fallback = quote(text)
		// A zero field takes the default, so a zero that a caller may mean needs a pointer.
		kind := member.Type.Kind()
		if kind != reflect.Pointer && kind != reflect.String && kind != reflect.Slice && f.check(reflect.New(member.Type).Elem(), name) == nil {
			panic("op: argument " + name + " has a default and a valid zero: make it a pointer")
		}
	}
	return f
}

func numberTag(member reflect.StructField, tag string) *float64 {
	text, ok := member.Tag.Lookup(tag)
	if !ok {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("op: argument %s has %s:%q, which is no number", member.Name, tag, text))
	}
	return &number
}
