package web

import (
	"maps"
	"reflect"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// glossary has the arguments whose names do not become words by losing their underscores.
var glossary = map[string]string{
	"pnl": "P&L", "pnl_r": "R", "otp": "two-step code",
	"entry_timestamp": "the entry time", "exit_timestamp": "the exit time",
	"num_strategies": "the number of strategies tried",
	"from_seq":       "the first event", "to_seq": "the last event",
}

// plainNames has words for every operation and argument whose name is not an ordinary word.
func plainNames(definitions []*op.Definition) map[string]string {
	names := map[string]string{}
	for _, definition := range definitions {
		addArguments(names, definition.Input)
		if strings.Contains(definition.Name, "_") {
			names[definition.Name] = "“" + definition.Title + "”"
		}
	}
	maps.Copy(names, glossary)
	return names
}

func addArguments(names map[string]string, input reflect.Type) {
	for input.Kind() == reflect.Pointer || input.Kind() == reflect.Slice {
		input = input.Elem()
	}
	if input.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if strings.Contains(name, "_") {
			names[name] = strings.ReplaceAll(name, "_", " ")
		}
		if name != "" && name != "-" {
			addArguments(names, field.Type)
		}
	}
}
