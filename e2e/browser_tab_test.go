package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
)

// stepLimit turns a wait for something that never appears into a failure.
const stepLimit = 2 * time.Minute

// tab is a page in a fresh Chromium. Any error in its console, a policy violation included, fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.NotEqual(t, "required", os.Getenv("BALLAST_TEST_BROWSER"), "there is no Chromium on PATH")
	t.Skip("there is no Chromium on PATH")
	return ""
}

func newTab(t *testing.T) tab {
	t.Helper()
	require.NoError(t, dependOnSource())
	// chromedp adds --no-sandbox itself, and only for root.
	// The default window is narrow enough to hide columns, and a click waits for all that it matches to show.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1440, 900))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)

	messages, finished := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(finished)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.IsException() {
				t.Errorf("the browser's console at %s: %s", message.URL, message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-finished
		stopBrowser()
	})
	return tab{t, ctx}
}

// step returns the context of one action in the tab.
func (b tab) step() context.Context {
	ctx, cancel := context.WithTimeout(b.ctx, stepLimit)
	b.t.Cleanup(cancel)
	return ctx
}

func inTab[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.step(), action)
	require.NoError(b.t, err)
	return result
}

// load runs an action that leads to a page, which must be no error page.
func (b tab) load(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.step(), action)
	require.NoError(b.t, err)
	require.EqualValues(b.t, 200, response.Status, response.URL)
}

func (b tab) open(url string) { b.t.Helper(); b.load(chromedp.Navigate(url)) }

// press clicks the link or button with the text, and waits for the next page.
func (b tab) press(text string) {
	b.t.Helper()
	b.load(chromedp.Click(`(//a|//button[@type="submit"])[normalize-space()="` + text + `"]`))
}

// fill types into the fields with the names, given in turn with their text.
func (b tab) fill(pairs ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		inTab(b, chromedp.SendKeys(`//*[@name="`+pair[0]+`"]`, pair[1]))
	}
}

func (b tab) text(xpath string) string { b.t.Helper(); return inTab(b, chromedp.Text(xpath)) }

func (b tab) signIn(person harness.Person) {
	b.t.Helper()
	b.open(person.URL + "/login")
	b.fill("email", person.Email, "password", person.Password)
	b.press("Sign in")
}

// inspect checks that the page fits a phone and a desktop. If BALLAST_SCREENSHOTS
// names a folder, it leaves a picture there of each, light and dark.
func (b tab) inspect(name string) {
	b.t.Helper()
	for device, width := range map[string]int64{"phone": 390, "desktop": 1440} {
		inTab(b, chromedp.EmulateViewport(width, 900))
		assert.LessOrEqual(b.t, inTab(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")), width, "%s is too wide for a %s", name, device)
		for _, scheme := range []string{"dark", "light"} {
			b.prefer(scheme)
			b.snap(name + "-" + device + "-" + scheme)
		}
	}
	inTab(b, chromedp.EmulateViewport(1440, 900))
}

// prefer chooses the colour scheme, light or dark.
func (b tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.step(), emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

// snap leaves a picture of the page in the folder that BALLAST_SCREENSHOTS names, if it names one.
func (b tab) snap(name string) {
	b.t.Helper()
	if folder := os.Getenv("BALLAST_SCREENSHOTS"); folder != "" {
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), inTab(b, chromedp.FullScreenshot(100)), 0o600))
	}
}
