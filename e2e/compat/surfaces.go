package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// entry is one thing that can be called.
type entry struct {
	Arguments *schema `json:"arguments"`
	Result    *schema `json:"result,omitempty"`
}

// surface holds entries by name.
type surface map[string]entry

// Tools compares two results of MCP's tools/list.
func Tools(old, now []byte) ([]string, error) { return compare(old, now, readTools) }

// Routes compares two OpenAPI documents.
func Routes(old, now []byte) ([]string, error) { return compare(old, now, readRoutes) }

// Commands compares two results of [DescribeCommands].
func Commands(old, now []byte) ([]string, error) {
	return compare(old, now, func(document []byte) (commands surface, err error) {
		err = json.Unmarshal(document, &commands)
		return commands, err
	})
}

func compare(oldDocument, newDocument []byte, read func([]byte) (surface, error)) ([]string, error) {
	old, oldErr := read(oldDocument)
	now, newErr := read(newDocument)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	if len(old) == 0 {
		return nil, errors.New("the release's document lists nothing")
	}
	var f findings
	for _, name := range slices.Sorted(maps.Keys(old)) {
		kept, ok := now[name]
		if !ok {
			f.note(name, "is gone")
			continue
		}
		f.walk(name+": arguments", old[name].Arguments, kept.Arguments, f.argument)
		f.walk(name+": result", old[name].Result, kept.Result, f.result)
	}
	return f, nil
}

func readTools(document []byte) (surface, error) {
	var list struct {
		Tools []struct {
			Name                      string
			InputSchema, OutputSchema *schema
		}
	}
	err := json.Unmarshal(document, &list)
	tools := surface{}
	for _, tool := range list.Tools {
		tools[tool.Name] = entry{tool.InputSchema, tool.OutputSchema}
	}
	return tools, err
}

// body is a request's or a response's, by media type.
type body struct {
	Required bool
	Content  map[string]struct{ Schema schema }
}

func (b body) schema() *schema {
	var all schema
	for mediaType, content := range b.Content {
		all.add(mediaType, &content.Schema, false)
	}
	return &all
}

type route struct {
	OperationID string
	Security    []any
	Parameters  []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody *body
	Responses   map[string]body
}

func (r route) entry() entry {
	var arguments, result schema
	for _, parameter := range r.Parameters {
		arguments.add(parameter.In+" "+parameter.Name, parameter.Schema, parameter.Required)
	}
	if r.RequestBody != nil {
		arguments.add("body", r.RequestBody.schema(), r.RequestBody.Required)
	}
	arguments.add("token", &schema{}, len(r.Security) > 0)
	for status, response := range r.Responses {
		result.add(status, response.schema(), false)
	}
	return entry{&arguments, &result}
}

func readRoutes(document []byte) (surface, error) {
	var api struct {
		Paths      map[string]map[string]route
		Components struct{ Responses map[string]body }
	}
	err := json.Unmarshal(document, &api)
	routes := surface{}
	for path, methods := range api.Paths {
		for method, route := range methods {
			routes[fmt.Sprintf("%s %s (%s)", strings.ToUpper(method), path, route.OperationID)] = route.entry()
		}
	}
	for name, response := range api.Components.Responses {
		routes[name] = entry{Result: response.schema()}
	}
	return routes, err
}

// DescribeCommands lists each command's arguments, flags and variables as a JSON document.
// Defaults are left out: some, such as a model's name, must move with the times.
func DescribeCommands(program *kong.Application) ([]byte, error) {
	commands := surface{}
	for _, command := range program.Leaves(false) {
		var arguments schema
		for _, flag := range command.Flags {
			arguments.add("--"+flag.Name, describeValue(flag.Value), flag.Required)
			for _, variable := range flag.Envs {
				arguments.add("$"+variable, describeValue(flag.Value), false)
			}
			if flag.Short != 0 {
				arguments.add("-"+string(flag.Short), describeValue(flag.Value), false)
			}
		}
		for i, value := range command.Positional {
			arguments.add(fmt.Sprint(i+1), describeValue(value), value.Required)
		}
		commands[command.Path()] = entry{Arguments: &arguments}
	}
	return json.MarshalIndent(commands, "", " ")
}

func describeValue(value *kong.Value) *schema {
	described := &schema{Type: types{strings.TrimPrefix(value.Target.Type().String(), "*")}}
	if value.Enum != "" {
		for _, choice := range value.EnumSlice() {
			described.Enum = append(described.Enum, choice)
		}
	}
	return described
}
