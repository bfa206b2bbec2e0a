package connect_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheInstalledGuardBlocksAndKeepsOtherSettings(t *testing.T) {
	g := newGuarded(t)
	home := filepath.Join(t.TempDir(), "o'clock $HOME")
	require.NoError(t, os.MkdirAll(filepath.Join(home, ".claude"), 0o700))
	built, err := harness.Build(t.Context(), t.TempDir())
	require.NoError(t, err)
	// The test ends by deleting the binary, which may be the one that BALLAST_BINARY names.
	binary := filepath.Join(home, "ballast")
	require.NoError(t, exec.CommandContext(t.Context(), "cp", string(built), binary).Run())
	run := func(input string, words ...string) (int, string) {
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Env, command.Stdin = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, strings.NewReader(input)
		output, _ := command.CombinedOutput()
		return command.ProcessState.ExitCode(), string(output)
	}
	path := filepath.Join(home, ".claude/settings.json")
	require.NoError(t, os.WriteFile(path, []byte(`{"model":"opus","hooks":{"PreToolUse":[{"hooks":[{"command":"a && b"}]}]}}`), 0o600))
	status, output := run("", binary, "guard", "check", "claude")
	assert.Equal(t, 1, status, output)

	for _, client := range []string{"claude", "claude", "cursor"} {
		status, output = run("", binary, "guard", "install", client, "--url", g.URL, "--token", g.Token, "--timeout", "30s")
		require.Zero(t, status, output)
		status, output = run("", binary, "guard", "check", client)
		require.Zero(t, status, output)
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(content), g.Token)
	assert.JSONEq(t, `["opus",2,"a && b"]`, gjson.GetBytes(content, "[model,hooks.PreToolUse.#,hooks.PreToolUse.0.hooks.0.command]").Raw)

	hook := func(shares int) (int, string) {
		event := `{"hook_event_name":"PreToolUse","tool_name":"mcp__alpaca__place_stock_order","tool_input":` + fmt.Sprintf(bracket, shares) + `}`
		return run(event, "sh", "-c", gjson.GetBytes(content, "hooks.PreToolUse.1.hooks.0.command").Str)
	}
	status, output = hook(50)
	assert.Equal(t, "0 ", fmt.Sprint(status, " ", output))
	status, output = hook(51)
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "at most 50")

	g.server.Close()
	status, output = run("", binary, "guard", "check", "claude")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "FAILED the server answers")
	require.NoError(t, os.Remove(binary))
	status, _ = hook(1)
	assert.Equal(t, 2, status, "a missing binary blocks")
}
