package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxProblemBytes is far more than any problem takes; a proxy's error page may be any size.
const maxProblemBytes = 64 << 10

// Call runs an operation on the server. An [op.Upload] in the input is sent as the body.
// A refusal is an [*op.Error], as it would be in the server.
func Call[In, Out any](ctx context.Context, target Target, operation *op.Operation[In, Out], in In) (Out, error) {
	var out Out
	reply, err := target.send(ctx, &operation.Definition, in)
	if err != nil {
		return out, err
	}
	defer reply.Body.Close()
	if _, none := any(out).(op.None); none {
		return out, nil
	}
	if err := json.NewDecoder(reply.Body).Decode(&out); err != nil {
		return out, fmt.Errorf("%s did not answer as Ballast does (%w): check --url", target.Server, err)
	}
	return out, nil
}

// send returns only a successful reply.
func (t Target) send(ctx context.Context, definition *op.Definition, in any) (*http.Response, error) {
	request, err := t.request(ctx, definition, in)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+t.Token)
	request.Header.Set("User-Agent", "ballast-cli")
	patience := CallPatience
	if definition.Upload != nil {
		patience = uploadPatience
	}
	reply, err := NewClient(patience).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("reach %s (%w): check --url, and that the server is running", t.Server, failure.Err)
	} else if err != nil {
		return nil, err
	}
	if reply.StatusCode >= http.StatusOK && reply.StatusCode < http.StatusMultipleChoices {
		return reply, nil
	}
	defer reply.Body.Close()
	var problem api.Problem
	if json.NewDecoder(io.LimitReader(reply.Body, maxProblemBytes)).Decode(&problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("%s answered %s, and not as Ballast does: check --url", t.Server, reply.Status)
	}
	if problem.Code == op.Internal {
		problem.Detail += ", " + problem.RequestID
	}
	return nil, &op.Error{Code: problem.Code, Field: problem.Field, Message: problem.Detail, Questions: problem.Questions}
}

// request puts each argument in the path, else in the query or the body, as the OpenAPI document says.
func (t Target) request(ctx context.Context, definition *op.Definition, in any) (*http.Request, error) {
	document, err := json.Marshal(in)
	if err != nil {
		return nil, fmt.Errorf("encode the arguments: %w", err)
	}
	args, err := op.ParseArgs(document)
	if err != nil {
		return nil, err
	}
	path, query := strings.Replace(api.Route(definition), "{team}", url.PathEscape(t.Team), 1), url.Values{}
	for name, value := range args {
		text := string(value)
		_ = json.Unmarshal(value, &text) // anything but a string goes as its JSON
		if placeholder := "{" + name + "}"; strings.Contains(path, placeholder) {
			path = strings.Replace(path, placeholder, url.PathEscape(text), 1)
			delete(args, name)
		} else if !api.TakesJSON(definition) {
			query.Set(name, text)
		}
	}

	var body []byte
	contentType := "application/json"
	if definition.Upload != nil {
		body, contentType = definition.Upload.Of(in), "application/octet-stream"
	} else if api.TakesJSON(definition) {
		body, _ = json.Marshal(args) // it was JSON a moment ago
	}
	request, err := http.NewRequestWithContext(ctx, definition.Method, t.Server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", contentType)
	if definition.Upload != nil {
		// A refusal then comes before the file is sent, rather than as a broken pipe.
		request.Header.Set("Expect", "100-continue")
	}
	return request, nil
}
