package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/op/schema"
)

const (
	jsonType     = "application/json"
	bearerScheme = "bearer"
)

func openAPI(config Config) ([]byte, error) {
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Ballast", Version: config.Version,
			Description: "Memory, brakes and proof for trading agents. An operationId is also the name of the MCP tool, where there is one.",
		},
		Servers: []*huma.Server{{URL: config.PublicURL}},
		Components: &huma.Components{
			SecuritySchemes: map[string]*huma.SecurityScheme{bearerScheme: {Type: "http", Scheme: "bearer", BearerFormat: "JWT"}},
			Responses: map[string]*huma.Response{"Problem": {
				Description: "A failure, as RFC 9457 describes. 429 and 503 carry Retry-After.",
				Content:     map[string]*huma.MediaType{problemType: {Schema: schema.Reply(reflect.TypeFor[Problem]())}},
			}},
		},
	}
	for _, definition := range config.Runner.Definitions() {
		document.AddOperation(describe(definition))
	}
	return json.Marshal(document)
}

func describe(definition *op.Definition) *huma.Operation {
	success := &huma.Response{Description: http.StatusText(successStatus(definition))}
	if definition.Downloads() {
		success.Description = "A file, named in Content-Disposition. If the server fails part way, it aborts the connection."
		success.Content = fileContent(definition.Produces...)
	} else if definition.Output != reflect.TypeFor[op.None]() {
		success.Content = map[string]*huma.MediaType{jsonType: {Schema: schema.Output(definition)}}
	}
	operation := &huma.Operation{
		OperationID: definition.Name, Summary: definition.Title, Description: definition.Description,
		Method: definition.Method, Path: Route(definition),
		Responses: map[string]*huma.Response{
			strconv.Itoa(successStatus(definition)): success,
			"default":                               {Ref: "#/components/responses/Problem"},
		},
	}
	if definition.Audience != op.Anyone {
		scopes := []string{}
		if definition.Scope != "" {
			scopes = append(scopes, string(definition.Scope))
		}
		operation.Security = []map[string][]string{{bearerScheme: scopes}}
	}
	if definition.Audience == op.Members {
		operation.Parameters = []*huma.Param{{Name: "team", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
		if definition.Effect != op.Reads && !definition.Downloads() {
			operation.Parameters = append(operation.Parameters, &huma.Param{
				Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: huma.TypeString},
				Description: "A retry with the same key and request gets the first answer; with another request, a conflict.",
			})
		}
	}
	placeArguments(operation, definition)
	if upload := definition.Upload; upload != nil {
		operation.RequestBody = &huma.RequestBody{
			Required: true, Content: fileContent("application/octet-stream"),
			Description: strings.TrimSpace(fmt.Sprintf("%s At most %d MiB.", upload.Doc, upload.MaxMiB)),
		}
	}
	return operation
}

func fileContent(contentTypes ...string) map[string]*huma.MediaType {
	content := map[string]*huma.MediaType{}
	for _, contentType := range contentTypes {
		content[contentType] = &huma.MediaType{}
		// A schema would describe the parsed JSON, not the file.
		if contentType != jsonType {
			content[contentType].Schema = &huma.Schema{Type: huma.TypeString, Format: "binary"}
		}
	}
	return content
}

// placeArguments puts each argument in the path, else in the query or the body, by the method.
func placeArguments(operation *huma.Operation, definition *op.Definition) {
	input := schema.Input(definition)
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		property := input.Properties[name]
		parameter := &huma.Param{
			Name: name, In: "query", Required: slices.Contains(input.Required, name),
			Description: property.Description, Schema: property,
		}
		if strings.Contains(definition.Path, "{"+name+"}") {
			parameter.In, parameter.Required = "path", true
		} else if TakesJSON(definition) {
			continue
		}
		operation.Parameters = append(operation.Parameters, parameter)
		delete(input.Properties, name)
		input.Required = slices.DeleteFunc(input.Required, func(required string) bool { return required == name })
	}
	if len(input.Properties) > 0 {
		operation.RequestBody = &huma.RequestBody{
			Required: len(input.Required) > 0, Content: map[string]*huma.MediaType{jsonType: {Schema: input}},
		}
	}
}
