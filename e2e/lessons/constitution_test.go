package lessons

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAFailureAndABanReachTheBriefingAndStopCodeThatUsesTheBan(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	w := e2e.NewShellWith(t, agent.Client, map[string]string{
		"uses.py":     "def on_data(self):\n    self.set_holdings('SPY', 1)\n",
		"mentions.py": "def on_data(self):\n    self.market_order('SPY', 1)  # never SetHoldings\n",
	})

	recorded := w.Exits(0, "record", "--name", "Momentum v2", "--blueprint", "trend", "--dimension", "position_sizing",
		"--hypothesis", "Full weight compounds faster.", "--status", "failed", "--drawdown", "0.55", "--code", "uses.py")
	assert.Contains(t, recorded, "Warning: This code was never scanned.")
	e2e.Call[harness.None](t, e2e.Connect(t, agent.Client), "add_lesson", e2e.WeightsLesson)

	briefing := w.Exits(0, "briefing")
	assert.Contains(t, briefing, "- [critical] Momentum v2 (drawdown): This hypothesis failed: Full weight compounds faster.")
	assert.Contains(t, briefing, "- SetHoldings | After Momentum v2: A target weight ignores the stop.")

	assert.Contains(t, w.Exits(1, "scan", "--code", "uses.py"), "uses.py:2:10: SetHoldings is banned: A target weight ignores the stop.\n")
	assert.Contains(t, w.Exits(0, "scan", "--code", "mentions.py"), "Clean against 1 ban.")
}

func TestScanTakesManyFilesAndItsStatusTellsAFindingFromAFailure(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	e2e.REST[harness.None](t, agent.Client, http.MethodPost, "lessons", e2e.WeightsLesson)
	w := e2e.NewShellWith(t, agent.Client, map[string]string{
		"__init__.py": "", "a,b.CS": "// SetHoldings\n", "uses.go": "x.SetHoldings()", "open.js": "/* SetHoldings", "notes.txt": "SetHoldings",
	})

	w.Exits(0, "scan", "--code", "a,b.CS", "__init__.py")
	w.Exits(1, "scan", "uses.go", "a,b.CS")
	assert.Contains(t, w.Exits(1, "scan", "open.js"), "open.js:1:1: unterminated")
	w.Exits(1, "scan", "--language", "pine", "notes.txt")

	mixed := w.Exits(2, "scan", "notes.txt", "missing.py", "uses.go")
	for _, said := range []string{"with --language", "missing.py: no such file", "uses.go:1:3:"} {
		assert.Contains(t, mixed, said)
	}
	assert.Contains(t, w.Exits(2, "scan"), "--code FILE")
	assert.Contains(t, w.Exits(2, "record", "--name=a", "--blueprint=b", "--dimension=c", "--hypothesis=d", "--status=failed", "--drawdown=55%"), "0.55 for 55%")
}

func TestAFileHasOneHashOverMCPAndFromTheCommandInAnyEncoding(t *testing.T) {
	const code = "// Größe\r\nvoid OnTick() { }\r\n"
	want := fmt.Sprintf("%x", sha256.Sum256([]byte(code)))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(code)
	require.NoError(t, err)
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	files := map[string]string{"plain.mq5": code, "marked.mq5": "\uFEFF" + code, "wide.mq5": utf16}
	w := e2e.NewShellWith(t, agent.Client, files)

	overMCP := e2e.Call[constitution.Scanned](t, e2e.Connect(t, agent.Client), "scan_code", constitution.ScanInput{Code: code, Language: "mql"})
	assert.Equal(t, want, overMCP.CodeSHA256)
	assert.Contains(t, w.Exits(0, "record", "--json", "--name=a", "--blueprint=b", "--dimension=c", "--hypothesis=d", "--status=success", "--code=wide.mq5"), `"code_check": "clean"`)
	for name := range files {
		var scanned constitution.Scanned
		require.NoError(t, json.Unmarshal([]byte(w.Exits(0, "scan", "--json", "--code", name)), &scanned))
		assert.Equal(t, want, scanned.CodeSHA256, name)
	}
}

func TestTheBriefingIsAPromptAndAResourceForThoseWhoMayReadIt(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	agent := e2e.NewAgent(t, owner)
	e2e.REST[harness.None](t, agent.Client, http.MethodPost, "lessons", e2e.WeightsLesson)
	bridged, err := e2e.Binary.Bridge(t.Context(), agent.Client)
	require.NoError(t, err)
	defer bridged.Close()
	resource := &sdk.ReadResourceParams{URI: "ballast://constitution"}

	for _, session := range []*harness.Session{e2e.Connect(t, agent.Client), bridged} {
		assert.Equal(t, []int{1, 1}, countOffers(t, session))
		read, err := session.ReadResource(t.Context(), resource)
		require.NoError(t, err)
		assert.Equal(t, e2e.Call[constitution.Briefing](t, session, "get_context", harness.None{}).Context, read.Contents[0].Text)

		prompt, err := session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "constitution", Arguments: map[string]string{"max_lessons": "0"}})
		require.NoError(t, err)
		assert.Contains(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "1 lesson left out (1 high)")
	}

	narrow, err := owner.NewAgent(t.Context(), harness.TokenRequest{Name: "Memory only", Scopes: []string{"memory"}})
	require.NoError(t, err)
	session := e2e.Connect(t, narrow.Client)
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
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	b.SignIn(owner)
	b.Open(e2e.Shared.URL + "/t/" + owner.Team + "/constitution")
	b.Inspect("lessons-empty")
	b.Press("Add a lesson")
	b.Fill("strategy_name", "Momentum", "category", "survival structure", "description", "Adding to a loser turns one loss into several.", "new_ban", "average_down")
	b.Inspect("lesson-new")
	b.Press("Add lesson")
	b.Inspect("lesson")

	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "lessons", e2e.WeightsLesson)
	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "bans.json", []string{"martingale"})
	for _, status := range []string{"failed", "success"} {
		e2e.REST[harness.None](t, owner.Client, http.MethodPost, "iterations", json.RawMessage(`{"name": "Momentum v2", "blueprint": "trend", "dimension": "timing",
			"hypothesis": "Waiting for the close avoids false breaks.", "drawdown": 0.55, "status": "`+status+`", "code_sha256": "`+strings.Repeat("ab", 32)+`"}`))
	}
	b.Go("Lessons")
	for _, tab := range []string{"Lessons", "Bans", "Iterations", "Briefing", "Files", "Scan"} {
		b.Press(tab)
		b.Inspect("constitution-" + strings.ToLower(tab))
	}
	b.Fill("code", "def on_data(self):\n    # SetHoldings is only named here\n    self.set_holdings('SPY', 1)\n    return")
	b.Press("Scan code")
	assert.Equal(t, "set_holdings", b.Text("//mark"))
	b.Inspect("constitution-scanned")
}
