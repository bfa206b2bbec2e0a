package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
)

// pathArguments are those of validate_strategy that name a file, each with the one that takes its content.
var pathArguments = [][2]string{{"file_path", "csv"}, {"benchmark_path", "benchmark_csv"}}

// dataExtensions are the only files that the bridge reads. A model chooses the path,
// and one that has been misled must not be able to send a key or a profile.
var dataExtensions = []string{".csv", ".tsv", ".txt", ".xlsx", ".htm", ".html", ".xml", ".json", ".zip", ".gz"}

// withFiles replaces the paths in a call of validate_strategy with the files' content.
// Any other message, or one that is not well formed, is returned as it is.
func withFiles(line []byte, sent message) ([]byte, error) {
	var call struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if sent.Method != protocol.MethodToolsCall || json.Unmarshal(sent.Params, &call) != nil || call.Name != validation.ValidateStrategy.Name {
		return line, nil //nolint:nilerr // The server says what is wrong with it.
	}
	args, err := op.ParseArgs(call.Arguments)
	if err != nil {
		return nil, err
	}
	for _, pair := range pathArguments {
		var path, content string
		_, _ = json.Unmarshal(args[pair[0]], &path), json.Unmarshal(args[pair[1]], &content) // either may be absent
		if path == "" || content != "" {
			continue
		}
		file, err := readDataFile(path)
		if err != nil {
			return nil, op.Invalid(pair[0], "cannot be read: %v", err)
		}
		args.SetText(pair[1], validation.Inline(file))
		delete(args, pair[0])
	}
	if line, err = replaceMember(line, args, "params", "arguments"); err == nil && len(line) > op.MaxCallBytes {
		return nil, op.Errorf(op.TooLarge, "a call carries at most %d MiB, and this is more even when compressed: run ballast validate on the file instead", op.MaxCallBytes>>20)
	}
	return line, err
}

func readDataFile(path string) ([]byte, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s", path)
	} else if err != nil {
		return nil, err
	}
	if info, err := os.Stat(target); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || !slices.Contains(dataExtensions, strings.ToLower(filepath.Ext(target))) {
		return nil, fmt.Errorf("%s is not a data file: the bridge reads only %s", path, strings.Join(dataExtensions, ", "))
	} else if info.Size() == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	file, err := os.Open(target)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return validation.ValidateFile.Upload.Read(file)
}

// replaceMember sets the member at a path in a JSON object, and keeps all the others.
func replaceMember(document []byte, value any, path ...string) ([]byte, error) {
	if len(path) == 0 {
		return encode(value)
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(document, &members)
	if err != nil {
		return nil, err
	}
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	if members[path[0]], err = replaceMember(members[path[0]], value, path[1:]...); err != nil {
		return nil, err
	}
	return encode(members)
}

// refuseCall answers a tool call as the server would, so that the model reads the reason and can act on it.
func (b *Bridge) refuseCall(id json.RawMessage, err error) {
	coded := op.AsError(err)
	reason, _ := encode(failure{Error: coded.Message, Code: coded.Code, Field: coded.Field}) // strings always encode
	text, _ := encode(string(reason))
	b.deliver(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":%s}]}}`, id, text))
}
