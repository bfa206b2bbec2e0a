package claudetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// apiVersion is the one that this server follows, and the SDK sends.
const apiVersion = "2026-10-21"

// Request is all that the server accepts. Any other field, such as temperature, is refused.
type Request struct {
	Model     string  `json:"model"`
	MaxTokens int     `json:"max_tokens"`
	System    []Block `json:"system"`
	Messages  []struct {
		Role    string  `json:"role"`
		Content []Block `json:"content"`
	} `json:"messages"`
	OutputConfig struct {
		Effort string `json:"effort"`
		Format struct {
			Type   string          `json:"type"`
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
}

// longThought is what the stand-in spends on thinking at high effort and above. The real model's varies.
const longThought = 2000

// thinksPastItsTokens follows the documentation: the effort is high unless it is given, the model then almost always thinks, and thinking counts towards max_tokens.
func (r Request) thinksPastItsTokens() bool {
	return r.OutputConfig.Effort != "low" && r.OutputConfig.Effort != "medium" && r.MaxTokens <= longThought
}

// Block is a piece of a message.
type Block struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// check returns the refusal of a request that is not sound.
func check(r *http.Request) (request Request, refusal Reply) {
	defer io.Copy(io.Discard, r.Body) //nolint:errcheck // The server sees a client leave only once the body is read.
	invalid := func(reason string) (Request, Reply) { return request, failWith(http.StatusBadRequest, reason) }
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&request); {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/messages":
		return request, Fail(http.StatusNotFound)
	case r.Header.Get("Authorization") != "Bearer "+Key && r.Header.Get("X-Api-Key") != Key:
		return request, Fail(http.StatusUnauthorized)
	case r.Header.Get("Anthropic-Version") != apiVersion:
		return invalid("anthropic-version: must be " + apiVersion)
	case err != nil:
		return invalid(err.Error())
	case request.Model != Model:
		return request, Fail(http.StatusNotFound)
	case request.MaxTokens < 1:
		return invalid("max_tokens: must be at least 1")
	case len(request.Messages) == 0 || request.Messages[len(request.Messages)-1].Role != "user":
		return invalid("messages: must end with a user message")
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, request.OutputConfig.Effort):
		return invalid("output_config.effort: must be low, medium, high, xhigh or max")
	case request.OutputConfig.Format.Type != "json_schema":
		return invalid("output_config.format.type: must be json_schema")
	}
	if err := checkSchema(request.OutputConfig.Format.Schema); err != nil {
		return invalid("output_config.format.schema: " + err.Error())
	}
	return request, nil
}

// unsupported are the keywords that structured outputs refuse.
var unsupported = []string{"oneOf", "not", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems"}

func checkSchema(document json.RawMessage) error {
	var keywords map[string]json.RawMessage
	var parts struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Defs       map[string]json.RawMessage `json:"$defs"`
		AnyOf      []json.RawMessage          `json:"anyOf"`
		Items      json.RawMessage            `json:"items"`
		MinItems   int                        `json:"minItems"`
	}
	if err := errors.Join(json.Unmarshal(document, &keywords), json.Unmarshal(document, &parts)); err != nil {
		return err
	}
	for _, keyword := range unsupported {
		if keywords[keyword] != nil {
			return fmt.Errorf("%s is not supported", keyword)
		}
	}
	if parts.MinItems > 1 {
		return errors.New("minItems may be only 0 or 1")
	}
	if string(keywords["type"]) == `"object"` && string(keywords["additionalProperties"]) != "false" {
		return errors.New("additionalProperties must be false for an object")
	}
	children := parts.AnyOf
	if parts.Items != nil {
		children = append(children, parts.Items)
	}
	for _, named := range []map[string]json.RawMessage{parts.Properties, parts.Defs} {
		for _, child := range named {
			children = append(children, child)
		}
	}
	for _, child := range children {
		if err := checkSchema(child); err != nil {
			return err
		}
	}
	return nil
}
