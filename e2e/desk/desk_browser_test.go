package desk

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// keystroke sends a key with its character, as a keyboard does. KeyEvent sends the character apart, where a page cannot hold it back.
func keystroke(key, character string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: character})
		return err
	})
}

func TestANewTeamWatchesItsFirstCallArrive(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	b.SignIn(owner)
	b.Inspect("overview-new")
	// A reload would lose this.
	e2e.InTab(b, chromedp.Evaluate[bool]("window.neverReloaded = true"))

	session := e2e.Connect(t, e2e.NewAgent(t, owner).Client)
	assert.Contains(t, b.Text(`//li[@class="done"][h2[contains(., "first call")]]`), "called through")
	e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", e2e.PlainTrade(7))
	assert.Contains(t, b.Text(`//li[@class="done"][h2[contains(., "first trade")]]`), "has arrived")
	assert.True(t, e2e.InTab(b, chromedp.Evaluate[bool]("window.neverReloaded === true")))
	b.Inspect("overview-arrived")

	b.Press("Open the overview")
	assert.Contains(t, b.Text("//main"), "10,007.00")
}

func TestTheDemosStoryIsFoundByKeyboard(t *testing.T) {
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, _ := e2e.FollowDemoBanner(t, server)
	for id, want := range map[string][]string{
		"synthetic-followed": {"recall.answered", "check.answered full", "intent.captured", "intent.checked", "intent.filled", "trade.recorded", "lesson.added"},
		"synthetic-defied":   {"recall.answered", "check.answered skip", "trade.recorded", "lesson.added", "ban.added"},
	} {
		var told []string
		for _, step := range e2e.REST[desk.Timeline](t, owner.Client, http.MethodGet, "timelines/"+id, nil).Steps {
			told = append(told, strings.TrimSpace(step.Type+" "+step.Advice))
		}
		assert.Equal(t, want, told)
	}
	assert.True(t, e2e.REST[ledger.StateOutput](t, owner.Client, http.MethodGet, "state", nil).CutsWinnersEarly)

	b := e2e.NewTab(t)
	b.SignIn(owner)
	for _, shown := range []string{"TSLA", "Triggered", "Demo agent", "RangeFade (short BTCUSDT"} {
		assert.Contains(t, b.Text("//main"), shown)
	}
	b.Inspect("overview")

	e2e.InTab(b, keystroke("/", "/"))
	e2e.InTab(b, chromedp.KeyEvent("twice as far"))
	require.Equal(t, "twice as far", e2e.InTab(b, chromedp.Evaluate[string]("document.activeElement.value")))
	assert.Contains(t, b.Text(`//*[@role="option"][contains(., "XAUUSD")]`), "the target was twice as far")
	b.Inspect("search-box")
	e2e.InTab(b, chromedp.KeyEvent(kb.ArrowDown))
	b.Load(keystroke("Enter", "\r"))
	b.Press("Timeline")
	assert.Contains(t, b.Text("//main"), "Filled on paper")
	b.Inspect("decision")

	e2e.InTab(b, chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	e2e.InTab(b, chromedp.KeyEvent("fade stop"))
	b.Load(keystroke("Enter", "\r"))
	assert.Contains(t, b.Text("//main"), "Lesson from RangeFade")
	b.Inspect("search")

	b.Go("Settings/Team")
	b.Inspect("team-books")

	for _, height := range []int64{900, 780} {
		e2e.InTab(b, chromedp.EmulateViewport(1440, height))
		assert.Zero(t, e2e.InTab(b, chromedp.Evaluate[int](`(nav => nav.scrollHeight - nav.clientHeight)(document.querySelector(".sidebar nav"))`)), "the sidebar scrolls at %d", height)
	}
	b.Snap("laptop")

	// The last section is in reach on a short screen.
	e2e.InTab(b, chromedp.EmulateViewport(1440, 480))
	b.Press("Settings")
	assert.True(t, e2e.InTab(b, chromedp.Evaluate[bool](`[...document.querySelectorAll(".sidebar [aria-current], .account")].
		every((part) => part.getBoundingClientRect().bottom <= innerHeight)`)))
}

func TestAnImportedTradeHasATimeline(t *testing.T) {
	owner := e2e.NewTeam(t, e2e.Shared)
	e2e.ImportFile(t, owner.Client, "timezone=UTC&strategy=Swing", []byte(
		"symbol,direction,entry_time,exit_time,entry_price,exit_price,pnl\n"+
			"AAPL,long,2025-03-03T15:00:00Z,2025-03-04T15:00:00Z,200,204,40\nMSFT,long,2025-03-05T15:00:00Z,2025-03-06T15:00:00Z,400,397,-30\n"))
	hits := e2e.REST[desk.Results](t, owner.Client, http.MethodGet, "search?query=msft", nil).Hits
	require.Len(t, hits, 1)
	timeline := e2e.REST[desk.Timeline](t, owner.Client, http.MethodGet, "timelines/"+url.PathEscape(hits[0].ID), nil)
	require.Len(t, timeline.Steps, 1)
	assert.True(t, timeline.Verified)
	assert.Equal(t, []string{"trades.imported", "-30"}, []string{timeline.Steps[0].Type, timeline.Steps[0].Trade.PnL.String()})
}
