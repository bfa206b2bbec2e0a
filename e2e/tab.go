package e2e

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// stepLimit turns a wait for something that never appears into a failure.
const stepLimit = 2 * time.Minute

// Tab is a page in a fresh Chromium. Any error in its console, a policy violation included, fails the test.
type Tab struct {
	T   *testing.T
	ctx context.Context
	// refusals counts the refused forms that the test expects, which Chromium has yet to log as errors.
	refusals *atomic.Int32
}

func findChromium(t *testing.T) string {
	t.Helper()
	if os.Getenv("BALLAST_TEST_BROWSER") == "required" {
		require.NotEmpty(t, testenv.Browser.Find(), "there is no Chromium on PATH")
	}
	return testenv.Browser.Require(t)
}

// NewTab starts a browser that closes with the test. It skips the test if there is no Chromium.
func NewTab(t *testing.T) Tab {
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

	refusals := new(atomic.Int32)
	messages, finished := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(finished)
		for message, err := range messages {
			if err != nil {
				return
			}
			if strings.Contains(message.String(), "the server responded with a status of 4") && refusals.Load() > 0 {
				refusals.Add(-1)
			} else if message.Type == chromedp.ConsoleError || message.IsException() {
				t.Errorf("the browser's console at %s: %s", message.URL, message)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-finished
		stopBrowser()
	})
	return Tab{t, ctx, refusals}
}

// step returns the context of one action in the tab.
func (b Tab) step() context.Context {
	ctx, cancel := context.WithTimeout(b.ctx, stepLimit)
	b.T.Cleanup(cancel)
	return ctx
}

// InTab runs an action that must succeed.
func InTab[T any](b Tab, action chromedp.Action[T]) T {
	b.T.Helper()
	result, err := chromedp.Run(b.step(), action)
	require.NoError(b.T, err)
	return result
}

// Load runs an action that leads to a page, which must be no error page.
func (b Tab) Load(action chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	response, err := chromedp.RunResponse(b.step(), action)
	require.NoError(b.T, err)
	require.EqualValues(b.T, 200, response.Status, response.URL)
}

// Open goes to an address, which must be no error page.
func (b Tab) Open(url string) { b.T.Helper(); b.Load(chromedp.Navigate(url)) }

// Press clicks the link or button with the text, and waits for the next page.
func (b Tab) Press(text string) {
	b.T.Helper()
	b.Load(chromedp.Click(`(//a|//button[@type="submit"])[normalize-space()="` + text + `"]`))
}

// Go opens a section from the sidebar, and then one of its tabs, given as "Risk" or "Risk/Pause".
func (b Tab) Go(page string) {
	b.T.Helper()
	section, tab, hasTab := strings.Cut(page, "/")
	b.Load(chromedp.Click(`//nav[@aria-label="Sections"]/a[normalize-space()="` + section + `"]`))
	if hasTab {
		b.Load(chromedp.Click(`//nav[@class="tabs"]/a[normalize-space()="` + tab + `"]`))
	}
}

// PressRefused presses a button whose form must be refused, and returns the reason that the page gives.
func (b Tab) PressRefused(text string) string {
	b.T.Helper()
	b.refusals.Add(1)
	response, err := chromedp.RunResponse(b.step(), chromedp.Click(`//button[@type="submit"][normalize-space()="`+text+`"]`))
	require.NoError(b.T, err)
	require.EqualValues(b.T, 4, response.Status/100, response.URL)
	return b.Text(`//*[@role="alert"]`)
}

// Fill types into the fields with the names, given in turn with their text.
func (b Tab) Fill(pairs ...string) {
	b.T.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		InTab(b, chromedp.SendKeys(`//*[@name="`+pair[0]+`"]`, pair[1]))
	}
}

// Text is the visible text of the first element that matches.
func (b Tab) Text(xpath string) string { b.T.Helper(); return InTab(b, chromedp.Text(xpath)) }

// SignIn signs the person in through the form.
func (b Tab) SignIn(person harness.Person) {
	b.T.Helper()
	b.Open(person.URL + "/login")
	b.Fill("email", person.Email, "password", person.Password)
	b.Press("Sign in")
}

// Inspect checks that the page fits a phone and a desktop. If BALLAST_SCREENSHOTS
// names a folder, it leaves a picture there of each, light and dark.
func (b Tab) Inspect(name string) {
	b.T.Helper()
	for device, width := range map[string]int64{"phone": 390, "desktop": 1440} {
		InTab(b, chromedp.EmulateViewport(width, 900))
		assert.LessOrEqual(b.T, InTab(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")), width, "%s is too wide for a %s", name, device)
		for _, scheme := range []string{"dark", "light"} {
			b.Prefer(scheme)
			b.Snap(name + "-" + device + "-" + scheme)
		}
	}
	InTab(b, chromedp.EmulateViewport(1440, 900))
}

// Prefer chooses the colour scheme, light or dark.
func (b Tab) Prefer(scheme string) {
	b.T.Helper()
	_, err := chromedp.Call(b.step(), emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.T, err)
}

// Snap leaves a picture of the page in the folder that BALLAST_SCREENSHOTS names, if it names one.
func (b Tab) Snap(name string) {
	b.T.Helper()
	if folder := os.Getenv("BALLAST_SCREENSHOTS"); folder != "" {
		require.NoError(b.T, os.WriteFile(filepath.Join(folder, strings.ReplaceAll(name, "/", "-")+".png"), InTab(b, chromedp.FullScreenshot(100)), 0o600))
	}
}

// Download presses a button, and returns the path of the file that it saves.
func (b Tab) Download(button, pattern string) (path string) {
	b.T.Helper()
	folder := b.T.TempDir()
	_, err := chromedp.Call(b.step(), browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(b.T, err)
	InTab(b, chromedp.Click(`//button[normalize-space()="`+button+`"]`))
	require.Eventually(b.T, func() bool {
		found, _ := filepath.Glob(filepath.Join(folder, pattern)) // the pattern is sound
		if len(found) > 0 {
			path = found[0]
		}
		return path != ""
	}, time.Minute, 50*time.Millisecond)
	return path
}

// Drop lets a file go over the page, and waits for the next.
func (b Tab) Drop(name, content string) {
	b.T.Helper()
	b.Load(chromedp.Evaluate[chromedp.Void](`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([` + strconv.Quote(content) + `], ` + strconv.Quote(name) + `));
		void document.querySelector("main").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	}`))
}

// Set replaces the values of the fields with the names, given in turn with their values.
func (b Tab) Set(pairs ...string) {
	b.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		InTab(b, chromedp.SetValue(`//*[@name="`+pairs[i]+`"]`, pairs[i+1]))
	}
}

// RunAxe lists the serious and critical findings. It preloads nothing, since the page's policy would refuse that.
const RunAxe = `
axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
	.filter(({impact}) => impact === "serious" || impact === "critical")
	.map(({id, nodes}) => id + " at " + nodes[0].target + ": " + nodes[0].failureSummary))`

// LoadAxe returns the source of axe-core, or "" where it is not at hand.
func LoadAxe(t *testing.T) string {
	t.Helper()
	file := testenv.Axe.Find()
	if file == "" {
		t.Log("skipped", testenv.Axe)
		return ""
	}
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(source)
}
