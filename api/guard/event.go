package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// maxEventBytes is more than any reply that a model could be shown.
const maxEventBytes = 64 << 20

// The names of the hook events: Claude Code's, then Cursor's. The last is sent by [checkCommand].
const (
	preToolUse         = "PreToolUse"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
	beforeMCPExecution = "beforeMCPExecution"
	afterMCPExecution  = "afterMCPExecution"
	connectionTest     = "BallastConnectionTest"
)

// event is a hook event of either client.
type event struct {
	name string
	// tool is empty unless the call is to an MCP server. callID is empty if the client gives none.
	server, tool, callID string
	arguments, reply     gjson.Result
}

func readEvent(from io.Reader) (event, error) {
	var sent struct {
		Name     string          `json:"hook_event_name"`
		Tool     string          `json:"tool_name"`
		Input    json.RawMessage `json:"tool_input"`
		CallID   string          `json:"tool_use_id"`
		Response json.RawMessage `json:"tool_response"`
		Error    json.RawMessage `json:"error"`

		// Only Cursor sends these.
		Server  string          `json:"mcp_server_name"`
		Command string          `json:"command"`
		URL     string          `json:"url"`
		Result  json.RawMessage `json:"result_json"`
	}
	if err := json.NewDecoder(io.LimitReader(from, maxEventBytes)).Decode(&sent); err != nil {
		return event{}, fmt.Errorf("standard input is not a hook event in JSON: %w", err)
	}
	e := event{name: sent.Name, callID: sent.CallID, arguments: gjson.ParseBytes(sent.Input)}
	if e.arguments.Type == gjson.String {
		e.arguments = gjson.Parse(e.arguments.Str) // as Cursor sends them
	}
	switch sent.Name {
	case "":
		return e, errors.New("the hook event has no hook_event_name")
	case preToolUse, postToolUse, postToolUseFailure:
		if e.reply = payload(gjson.ParseBytes(sent.Response)); sent.Name == postToolUseFailure {
			e.reply = payload(gjson.ParseBytes(sent.Error))
		}
		if rest, ok := strings.CutPrefix(sent.Tool, "mcp__"); ok {
			if cut := strings.LastIndex(rest, "__"); cut > 0 {
				e.server, e.tool = rest[:cut], rest[cut+len("__"):]
			}
		}
	case beforeMCPExecution, afterMCPExecution:
		e.server, e.tool = strings.TrimSpace(sent.Server+" "+cmp.Or(sent.Command, sent.URL)), sent.Tool
		e.reply = payload(gjson.ParseBytes(sent.Result))
	default:
		return e, nil
	}
	if sent.Tool == "" {
		return e, errors.New("the hook event has no tool_name")
	}
	return e, nil
}

// checkArguments refuses arguments that the broker could parse differently from the guard. If a key
// comes twice, gjson takes the first value and most parsers take the last.
func (e event) checkArguments() error {
	if e.arguments.Raw != "" && (!e.arguments.IsObject() || !jsontext.Value(e.arguments.Raw).IsValid()) {
		return fmt.Errorf("%s is blocked: its arguments must be one JSON object, with no key twice", e.tool)
	}
	return nil
}

// follows reports whether the event comes after the tool call, rather than before it.
func (e event) follows() bool {
	return e.name == postToolUse || e.name == postToolUseFailure || e.name == afterMCPExecution
}

// payload takes a reply out of what clients pass it in: a string, an MCP result, or that result's list of content.
// Plain text, which is how a tool's failure comes, becomes {"text": ...}.
func payload(value gjson.Result) gjson.Result {
	switch {
	case value.Type == gjson.String && gjson.Valid(value.Str):
		return payload(gjson.Parse(value.Str))
	case value.Type == gjson.String:
		return gjson.Parse(`{"text":` + value.Raw + `}`)
	case value.Get("structuredContent").IsObject():
		return value.Get("structuredContent")
	case value.Get("content").IsArray():
		return payload(value.Get("content"))
	case value.Get("0.type").Str == "text":
		return payload(value.Get("0.text"))
	default:
		return value
	}
}
