package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// workspace is a folder of strategy code in which an agent runs commands.
type workspace struct {
	t      *testing.T
	client harness.Client
	folder string
}

func newWorkspace(t *testing.T, client harness.Client, files map[string]string) workspace {
	w := workspace{t, client, t.TempDir()}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(w.folder, name), []byte(content), 0o600))
	}
	return w
}

// run returns all that a command printed, which must end with the status.
func (w workspace) run(status int, args ...string) string {
	w.t.Helper()
	command := binary.Command([]string{"BALLAST_URL=" + w.client.URL, "BALLAST_TOKEN=" + w.client.Token}, args...)
	command.Dir = w.folder
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(w.t, err)
	}
	require.Equal(w.t, status, command.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

var weightsLesson = constitution.AddLessonInput{
	StrategyName: "Momentum v2", Category: "position_sizing", Description: "A target weight ignores the stop.", Severity: "high", NewBan: "SetHoldings",
}

func TestAFailureAndABanReachTheBriefingAndStopCodeThatUsesTheBan(t *testing.T) {
	agent := newAgent(t, newTeam(t, shared))
	w := newWorkspace(t, agent.Client, map[string]string{
		"uses.py":     "def on_data(self):\n    self.set_holdings('SPY', 1)\n",
		"mentions.py": "def on_data(self):\n    self.market_order('SPY', 1)  # never SetHoldings\n",
	})

	recorded := w.run(0, "record", "--name", "Momentum v2", "--blueprint", "trend", "--dimension", "position_sizing",
		"--hypothesis", "Full weight compounds faster.", "--status", "failed", "--drawdown", "0.55", "--code", "uses.py")
	assert.Contains(t, recorded, "Warning: This code was never scanned.")
	call[harness.None](t, connect(t, agent.Client), "add_lesson", weightsLesson)

	briefing := w.run(0, "briefing")
	assert.Contains(t, briefing, "- [critical] Momentum v2 (drawdown): This hypothesis failed: Full weight compounds faster.")
	assert.Contains(t, briefing, "- SetHoldings | After Momentum v2: A target weight ignores the stop.")

	assert.Contains(t, w.run(1, "scan", "--code", "uses.py"), "uses.py:2:10: SetHoldings is banned: A target weight ignores the stop.\n")
	assert.Contains(t, w.run(0, "scan", "--code", "mentions.py"), "Clean against 1 ban.")
}

func TestScanTakesManyFilesAndItsStatusTellsAFindingFromAFailure(t *testing.T) {
	agent := newAgent(t, newTeam(t, shared))
	rest[harness.None](t, agent.Client, http.MethodPost, "lessons", weightsLesson)
	w := newWorkspace(t, agent.Client, map[string]string{
		"__init__.py": "", "a,b.CS": "// SetHoldings\n", "uses.go": "x.SetHoldings()", "open.js": "/* SetHoldings", "notes.txt": "SetHoldings",
	})

	w.run(0, "scan", "--code", "a,b.CS", "__init__.py")
	w.run(1, "scan", "uses.go", "a,b.CS")
	assert.Contains(t, w.run(1, "scan", "open.js"), "open.js:1:1: unterminated")
	w.run(1, "scan", "--language", "pine", "notes.txt")

	mixed := w.run(2, "scan", "notes.txt", "missing.py", "uses.go")
	for _, said := range []string{"with --language", "missing.py: no such file", "uses.go:1:3:"} {
		assert.Contains(t, mixed, said)
	}
	assert.Contains(t, w.run(2, "scan"), "--code FILE")
	assert.Contains(t, w.run(2, "record", "--name=a", "--blueprint=b", "--dimension=c", "--hypothesis=d", "--status=failed", "--drawdown=55%"), "0.55 for 55%")
}

func TestAFileHasOneHashOverMCPAndFromTheCommandInAnyEncoding(t *testing.T) {
	const code = "// Größe\r\nvoid OnTick() { }\r\n"
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(code)))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(code)
	require.NoError(t, err)
	agent := newAgent(t, newTeam(t, shared))
	files := map[string]string{"plain.mq5": code, "marked.mq5": "\uFEFF" + code, "wide.mq5": utf16}
	w := newWorkspace(t, agent.Client, files)

	overMCP := call[constitution.Scanned](t, connect(t, agent.Client), "scan_code", constitution.ScanInput{Code: code, Language: "mql"})
	assert.Equal(t, want, overMCP.CodeSHA256)
	assert.Contains(t, w.run(0, "record", "--json", "--name=a", "--blueprint=b", "--dimension=c", "--hypothesis=d", "--status=success", "--code=wide.mq5"), `"code_check": "clean"`)
	for name := range files {
		var scanned constitution.Scanned
		require.NoError(t, json.Unmarshal([]byte(w.run(0, "scan", "--json", "--code", name)), &scanned))
		assert.Equal(t, want, scanned.CodeSHA256, name)
	}
}

func TestTheBriefingIsAPromptAndAResourceForThoseWhoMayReadIt(t *testing.T) {
	owner := newTeam(t, shared)
	agent := newAgent(t, owner)
	rest[harness.None](t, agent.Client, http.MethodPost, "lessons", weightsLesson)
	bridged, err := binary.Bridge(t.Context(), agent.Client)
	require.NoError(t, err)
	defer bridged.Close()
	resource := &sdk.ReadResourceParams{URI: "ballast://constitution"}

	for _, session := range []*harness.Session{connect(t, agent.Client), bridged} {
		assert.Equal(t, []int{1, 1}, countOffers(t, session))
		read, err := session.ReadResource(t.Context(), resource)
		require.NoError(t, err)
		assert.Equal(t, call[constitution.Briefing](t, session, "get_context", harness.None{}).Context, read.Contents[0].Text)

		prompt, err := session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "constitution", Arguments: map[string]string{"max_lessons": "0"}})
		require.NoError(t, err)
		assert.Contains(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "1 lesson left out (1 high)")
	}

	narrow, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "Memory only", Scopes: []string{"memory"}})
	require.NoError(t, err)
	session := connect(t, narrow.Client)
	assert.Equal(t, []int{0, 0}, countOffers(t, session))
	_, err = session.ReadResource(t.Context(), resource)
	assert.ErrorContains(t, err, `needs the scope "constitution"`)
	_, err = session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "constitution"})
	assert.ErrorContains(t, err, `needs the scope "constitution"`)
}

func countOffers(t *testing.T, session *harness.Session) []int {
	prompts, err := session.ListPrompts(t.Context(), nil)
	require.NoError(t, err)
	resources, err := session.ListResources(t.Context(), nil)
	require.NoError(t, err)
	return []int{len(prompts.Prompts), len(resources.Resources)}
}

func TestTheConstitutionsPagesWorkInABrowser(t *testing.T) {
	b, owner := newTab(t), newTeam(t, shared)
	b.signIn(owner)
	b.open(shared.URL + "/t/" + owner.Team + "/constitution")
	b.inspect("lessons-empty")
	b.press("Add a lesson")
	b.fill("strategy_name", "Momentum", "category", "survival structure", "description", "Adding to a loser turns one loss into several.", "new_ban", "average_down")
	b.inspect("lesson-new")
	b.press("Add lesson")
	b.inspect("lesson")

	rest[harness.None](t, owner.Client, http.MethodPost, "lessons", weightsLesson)
	rest[harness.None](t, owner.Client, http.MethodPost, "bans.json", []string{"martingale"})
	for _, status := range []string{"failed", "success"} {
		rest[harness.None](t, owner.Client, http.MethodPost, "iterations", json.RawMessage(`{"name": "Momentum v2", "blueprint": "trend", "dimension": "timing",
			"hypothesis": "Waiting for the close avoids false breaks.", "drawdown": 0.55, "status": "`+status+`", "code_sha256": "`+strings.Repeat("ab", 32)+`"}`))
	}
	b.press("Constitution")
	for _, tab := range []string{"Lessons", "Bans", "Iterations", "Briefing", "Files", "Scan"} {
		b.press(tab)
		b.inspect("constitution-" + strings.ToLower(tab))
	}
	b.fill("code", "def on_data(self):\n    # SetHoldings is only named here\n    self.set_holdings('SPY', 1)\n    return")
	b.press("Scan code")
	assert.Equal(t, "set_holdings", b.text("//mark"))
	b.inspect("constitution-scanned")
}

// exerciseConstitution reads an empty constitution, then one with every kind of entry.
func exerciseConstitution(t *testing.T, c *strictClient) {
	readAll := func() constitution.Scanned {
		strictCall[harness.None](c, "get_context", harness.None{})
		strictCall[harness.None](c, "list_lessons", harness.None{})
		return strictCall[constitution.Scanned](c, "scan_code", constitution.ScanInput{Code: "SetHoldings(1)\ns = '"})
	}
	require.Empty(t, readAll().Violations)

	strictCall[harness.None](c, "add_lesson", weightsLesson)
	for _, report := range []string{"Max Drawdown: -62.5 %", "All is well."} {
		strictCall[harness.None](c, "add_lesson_from_diagnosis", constitution.DiagnosisInput{StrategyName: "Momentum", Report: report})
	}
	for _, outcome := range []string{`"status": "failed", "drawdown": 0.55`, `"status": "success"`} {
		strictCall[harness.None](c, "record_iteration", json.RawMessage(`{"name": "a", "blueprint": "b", "dimension": "c", "hypothesis": "d", `+outcome+`}`))
	}
	require.Len(t, readAll().Violations, 1)
}
