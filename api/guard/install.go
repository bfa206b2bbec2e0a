package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// marker ends the command that runs the guard. It makes a missing binary block too, and tells the guard's entries from others.
const marker = " || exit 2 # ballast guard"

// hookSeconds is how long a client waits for the hook. It must be longer than the guard's own wait, or the call would go through.
const hookSeconds = 60

// hook is an entry of a client's settings. Claude Code's hold the commands in Hooks.
type hook struct {
	Matcher    string `json:"matcher,omitempty"`
	Hooks      []hook `json:"hooks,omitempty"`
	Type       string `json:"type,omitempty"`
	Command    string `json:"command,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
}

// client is how one program is told to run hooks.
type client struct {
	file string
	// events are those that run the guard. The first comes before a call.
	events []string
	// commandAt finds the command in an entry.
	commandAt string
	entry     func(command string) hook
}

const cursor = "cursor"

var clients = map[string]client{
	"claude": {".claude/settings.json", []string{preToolUse, postToolUse, postToolUseFailure}, "hooks.0.command", func(command string) hook {
		return hook{Matcher: "mcp__.*", Hooks: []hook{{Type: "command", Command: command + marker, Timeout: hookSeconds, OnFailure: "block"}}}
	}},
	// Cursor takes silence for a failure. It is not told "allow", which could skip the user's own prompt.
	cursor: {".cursor/hooks.json", []string{beforeMCPExecution, afterMCPExecution}, "command", func(command string) hook {
		return hook{Command: command + " && echo '{}'" + marker, Timeout: hookSeconds, FailClosed: true}
	}},
}

// commandIn is the guard's command in an entry, or empty if the entry is another's.
func (c client) commandIn(entry json.RawMessage) string {
	if command := gjson.GetBytes(entry, c.commandAt).Str; strings.HasSuffix(command, marker) {
		return command
	}
	return ""
}

// SettingsFile names a client's settings.
type SettingsFile struct {
	Client   string `arg:"" enum:"claude,cursor" help:"claude (Claude Code) or cursor."`
	Settings string `type:"path" placeholder:"FILE" help:"The settings file, such as a project's. Defaults to the one in your home folder."`
}

// settings is a settings file, with all that is not the guard's kept as it was written.
type settings struct {
	path  string
	keys  map[string]json.RawMessage
	hooks map[string][]json.RawMessage
}

func (f SettingsFile) read() (s settings, err error) {
	s = settings{f.Settings, map[string]json.RawMessage{}, map[string][]json.RawMessage{}}
	if s.path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return s, err
		}
		s.path = filepath.Join(home, clients[f.Client].file)
	}
	// Settings are often a link into a folder of dotfiles.
	if linked, err := filepath.EvalSymlinks(s.path); err == nil {
		s.path = linked
	}
	content, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(content)) == 0 {
		return s, nil
	}
	var onlyHooks struct{ Hooks *map[string][]json.RawMessage }
	onlyHooks.Hooks = &s.hooks
	if err = cmp.Or(err, json.Unmarshal(content, &s.keys), json.Unmarshal(content, &onlyHooks)); err != nil {
		return s, fmt.Errorf("read the settings in %s: %w", s.path, err)
	}
	return s, nil
}

type installCommand struct {
	SettingsFile
	Print bool `help:"Print the settings, and write nothing. They then take the token from BALLAST_TOKEN."`
}

func (i *installCommand) Run(c *Command, out io.Writer) error {
	if _, err := loadBrokers(c.Mapping); err != nil {
		return err
	}
	if c.Timeout.Seconds() > hookSeconds/2 {
		return fmt.Errorf("--timeout must be at most %ds, so that the client does not give up first and let the call through", hookSeconds/2)
	}
	if i.Print {
		content, err := i.addTo(settings{keys: map[string]json.RawMessage{}, hooks: map[string][]json.RawMessage{}}, c)
		_, _ = out.Write(content)
		return err
	}
	s, err := i.read()
	if err != nil {
		return err
	}
	if err := c.keepToken(s.path); err != nil {
		return err
	}
	content, err := i.addTo(s, c)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(s.path), 0o700)); err != nil {
		return err
	}
	if err := replaceFile(s.path, content); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "The guard is in %s. Restart the client, and test it with: ballast guard check %s\n", s.path, i.Client)
	return err
}

// keepToken puts the token in a private file, since settings are often shared.
func (c *Command) keepToken(settingsPath string) error {
	if c.TokenFile != "" {
		return nil
	}
	target, err := c.Target()
	if err = cmp.Or(err, os.MkdirAll(c.stateFolder(), 0o700)); err != nil {
		return err
	}
	c.TokenFile = filepath.Join(c.stateFolder(), digest(settingsPath)+".token")
	return replaceFile(c.TokenFile, []byte(target.Token))
}

// addTo gives the settings with the guard in place of any earlier one.
func (i *installCommand) addTo(s settings, c *Command) ([]byte, error) {
	command, err := c.commandLine()
	if err != nil {
		return nil, err
	}
	client := clients[i.Client]
	for _, name := range client.events {
		others := slices.DeleteFunc(s.hooks[name], func(entry json.RawMessage) bool { return client.commandIn(entry) != "" })
		s.hooks[name] = append(others, encode(client.entry(command)))
	}
	if s.keys["hooks"] = encode(s.hooks); i.Client == cursor && s.keys["version"] == nil {
		s.keys["version"] = encode(1)
	}
	return encode(s.keys), nil
}

// encode is for values that cannot fail to encode. It keeps & readable.
func encode[T any](value T) json.RawMessage {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return content.Bytes()
}

// commandLine runs this binary with the same flags, for a shell.
func (c *Command) commandLine() (string, error) {
	binary, err := os.Executable()
	line := quote(binary) + " guard"
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				line += " --" + flag + "=" + quote(value)
			}
		}
	}
	add("url", c.URL)
	add("token-file", c.TokenFile)
	add("book", c.Book)
	add("strategy", c.Strategy)
	add("mapping", c.Mapping...)
	add("state", c.State)
	add("timeout", c.Timeout.String())
	return line, err
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
