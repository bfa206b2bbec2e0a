package e2e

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
	"github.com/ballast-desk/ballast/domain/memory"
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
	b, owner := newTab(t), newTeam(t, shared)
	b.signIn(owner)
	b.inspect("overview-new")
	// A reload would lose this.
	inTab(b, chromedp.Evaluate[bool]("window.neverReloaded = true"))

	session := connect(t, newAgent(t, owner).Client)
	assert.Contains(t, b.text(`//li[@class="done"][h2[contains(., "first call")]]`), "called through")
	call[memory.RememberTradeOutput](t, session, "remember_trade", plainTrade(7))
	assert.Contains(t, b.text(`//*[@data-done]`), "has arrived")
	assert.True(t, inTab(b, chromedp.Evaluate[bool]("window.neverReloaded === true")))
	b.inspect("overview-arrived")

	b.press("Open the overview")
	assert.Contains(t, b.text("//main"), "10,007.00")
}

func TestTheDemosStoryIsFoundByKeyboard(t *testing.T) {
	server := serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, _ := followDemoBanner(t, server)
	for id, want := range map[string][]string{
		"synthetic-followed": {"recall.answered", "check.answered full", "intent.captured", "intent.checked", "intent.filled", "trade.recorded", "lesson.added"},
		"synthetic-defied":   {"recall.answered", "check.answered skip", "trade.recorded", "lesson.added", "ban.added"},
	} {
		var told []string
		for _, step := range rest[desk.Timeline](t, owner.Client, http.MethodGet, "timelines/"+id, nil).Steps {
			told = append(told, strings.TrimSpace(step.Type+" "+step.Advice))
		}
		assert.Equal(t, want, told)
	}
	assert.True(t, rest[memory.StateOutput](t, owner.Client, http.MethodGet, "state", nil).CutsWinnersEarly)

	b := newTab(t)
	b.signIn(owner)
	for _, shown := range []string{"TSLA", "Triggered", "Demo agent", "RangeFade (short BTCUSDT"} {
		assert.Contains(t, b.text("//main"), shown)
	}
	b.inspect("overview")

	inTab(b, keystroke("/", "/"))
	inTab(b, chromedp.KeyEvent("twice as far"))
	require.Equal(t, "twice as far", inTab(b, chromedp.Evaluate[string]("document.activeElement.value")))
	assert.Contains(t, b.text(`//*[@role="option"][contains(., "XAUUSD")]`), "the target was twice as far")
	b.inspect("search-box")
	inTab(b, chromedp.KeyEvent(kb.ArrowDown))
	b.load(keystroke("Enter", "\r"))
	b.press("Timeline")
	assert.Contains(t, b.text("//main"), "Filled on paper")
	b.inspect("decision")

	inTab(b, chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	inTab(b, chromedp.KeyEvent("fade stop"))
	b.load(keystroke("Enter", "\r"))
	assert.Contains(t, b.text("//main"), "Lesson from RangeFade")
	b.inspect("search")

	b.press("Team")
	b.inspect("team-books")

	for _, height := range []int64{900, 780} {
		inTab(b, chromedp.EmulateViewport(1440, height))
		assert.Zero(t, inTab(b, chromedp.Evaluate[int](`(nav => nav.scrollHeight - nav.clientHeight)(document.querySelector(".sidebar nav"))`)), "the sidebar scrolls at %d", height)
	}
	b.snap("laptop")

	// The last section is in reach on a short screen.
	inTab(b, chromedp.EmulateViewport(1440, 480))
	b.press("Settings")
	assert.True(t, inTab(b, chromedp.Evaluate[bool](`[...document.querySelectorAll(".sidebar [aria-current], .account")].
		every((part) => part.getBoundingClientRect().bottom <= innerHeight)`)))
}

func TestAnImportedTradeHasATimeline(t *testing.T) {
	owner := newTeam(t, shared)
	importFile(t, owner.Client, "timezone=UTC&strategy=Swing", []byte(
		"symbol,direction,entry_time,exit_time,entry_price,exit_price,pnl\n"+
			"AAPL,long,2025-03-03T15:00:00Z,2025-03-04T15:00:00Z,200,204,40\nMSFT,long,2025-03-05T15:00:00Z,2025-03-06T15:00:00Z,400,397,-30\n"))
	hits := rest[desk.Results](t, owner.Client, http.MethodGet, "search?query=msft", nil).Hits
	require.Len(t, hits, 1)
	timeline := rest[desk.Timeline](t, owner.Client, http.MethodGet, "timelines/"+url.PathEscape(hits[0].ID), nil)
	require.Len(t, timeline.Steps, 1)
	assert.True(t, timeline.Verified)
	assert.Equal(t, []string{"trades.imported", "-30"}, []string{timeline.Steps[0].Type, timeline.Steps[0].Trade.PnL.String()})
}
