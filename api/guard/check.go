package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
)

// blocks is the exit status by which a hook blocks a call.
const blocks = 2

// checkCommand runs the installed hook as its client would. It places and reserves nothing.
type checkCommand struct{ SettingsFile }

func (c *checkCommand) Run(ctx context.Context, out io.Writer) error {
	s, err := c.read()
	if err != nil {
		return err
	}
	client := clients[c.Client]
	installed := func(name string) (command string) {
		for _, entry := range s.hooks[name] {
			command = cmp.Or(command, client.commandIn(entry))
		}
		return command
	}
	command, outcome := installed(client.events[0]), error(nil)
	say := func(claim string, failure error) {
		if failure == nil {
			_, _ = fmt.Fprintln(out, "ok    ", claim)
		} else {
			_, _ = fmt.Fprintf(out, "FAILED %s: %v\n", claim, failure)
			outcome = cli.ErrFinding
		}
	}
	var missing error
	if slices.ContainsFunc(client.events, func(name string) bool { return installed(name) == "" }) {
		missing = fmt.Errorf("run ballast guard install %s", c.Client)
	} else if string(s.keys["disableAllHooks"]) == "true" {
		missing = errors.New("disableAllHooks is set")
	}
	if say(s.path+" runs the guard before and after each call", missing); missing != nil {
		return outcome
	}
	const event = `{"hook_event_name":%q,"tool_name":"mcp__alpaca__%s","tool_input":{}}`
	say("a reading tool goes on", runHook(ctx, command, fmt.Sprintf(event, preToolUse, "get_clock"), 0))
	say("an unknown tool is blocked", runHook(ctx, command, fmt.Sprintf(event, preToolUse, "unknown"), blocks))
	say("the server answers for its token and book", runHook(ctx, command, fmt.Sprintf(event, connectionTest, ""), 0))
	return outcome
}

// runHook fails unless the command exits with the status.
func runHook(ctx context.Context, command, event string, status int) error {
	ctx, cancel := context.WithTimeout(ctx, hookSeconds*time.Second)
	defer cancel()
	var reason bytes.Buffer
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	shell.Stdin, shell.Stderr = strings.NewReader(event), &reason
	if err := shell.Run(); shell.ProcessState == nil {
		return err
	}
	if got := shell.ProcessState.ExitCode(); got != status {
		return fmt.Errorf("it exited with %d: %s", got, strings.TrimSpace(reason.String()))
	}
	return nil
}
