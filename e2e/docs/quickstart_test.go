package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

const (
	// pagesAddress is where the quick start's server listens. The test's own takes its place.
	pagesAddress = "http://127.0.0.1:8080"
	endOfStep    = "-- end of step --\n"
)

// The pages' sh blocks run in order in one shell, against a new server. A text block right after one is
// what it prints, with … for any text. A block marked shell, such as the one that starts the server, is not run.
func TestTheExamplesPrintWhatTheyShow(t *testing.T) {
	testenv.Shell.Require(t)
	require.NoError(t, harness.DependOn(checkout))
	binary, err := harness.Build(t.Context(), t.TempDir())
	require.NoError(t, err)
	inOrder := []string{"README.md", "docs/quickstart.md"}
	for _, guide := range []string{"agents", "importing", "brakes", "research", "audit"} {
		t.Run("the quick start and "+guide, func(t *testing.T) { runExamples(t, binary, "docs/quickstart.md", "docs/"+guide+".md") })
		inOrder = append(inOrder, "docs/"+guide+".md")
	}
	// A reader who goes straight through keeps one server, so no page may spoil a later one's examples.
	t.Run("the README and every guide in order", func(t *testing.T) { runExamples(t, binary, inOrder...) })
}

func runExamples(t *testing.T, binary harness.Binary, pages ...string) {
	var blocks []block
	for _, name := range pages {
		p, err := readPage(os.DirFS(checkout), name)
		require.NoError(t, err)
		blocks = append(blocks, p.blocks...)
	}
	var commands, shown []string
	for i, b := range blocks {
		if b.language == "sh" {
			commands, shown = append(commands, b.text), append(shown, "…")
		} else if b.language == "text" && b.followsCode && blocks[i-1].language == "sh" {
			shown[len(shown)-1] = b.text
		}
	}
	require.NotEmpty(t, commands)

	server, err := binary.Serve(harness.Options{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Close()) }()
	programs := t.TempDir()
	require.NoError(t, os.Symlink(string(binary), filepath.Join(programs, "ballast")))

	script := strings.ReplaceAll(strings.Join(commands, "echo "+endOfStep), pagesAddress, server.URL)
	shell := harness.Command("bash", []string{"PATH=" + programs + ":" + os.Getenv("PATH")}, "-euo", "pipefail", "-c", script)
	shell.Dir = t.TempDir()
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	printed := strings.Split(strings.ReplaceAll(string(output), server.URL, pagesAddress), endOfStep)
	require.Len(t, printed, len(commands))
	for i := range commands {
		assert.True(t, matches(shown[i], printed[i]), "%s\nprinted:\n%s\nbut the page shows:\n%s", commands[i], printed[i], shown[i])
	}
}

func matches(shown, printed string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*")
	return regexp.MustCompile(`(?s)\A` + pattern + `\z`).MatchString(strings.TrimSpace(printed))
}
