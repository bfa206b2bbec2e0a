package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
)

// set replaces the values of the fields with the names, given in turn with their values.
func (b tab) set(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		inTab(b, chromedp.SetValue(`//*[@name="`+pairs[i]+`"]`, pairs[i+1]))
	}
}

func TestAPersonTakesBarsThroughTheLabToALesson(t *testing.T) {
	b, model := newTab(t), claudetest.New(t)
	owner := newTeam(t, serve(t, withModel(harness.Options{}, model)))
	file := filepath.Join(t.TempDir(), "PLANTED-1h.csv")
	require.NoError(t, os.WriteFile(file, []byte(plantedBars()), 0o600))
	b.signIn(owner)
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Lab")
	b.press("Add bars")
	b.inspect("lab-upload")
	inTab(b, chromedp.SetUploadFiles(`//input[@type="file"]`, []string{file}))
	inTab(b, chromedp.Click(`//input[@name="synthetic"]`))
	b.fill("symbol", "PLANTED")
	b.press("Upload")
	assert.Contains(t, b.text("//main"), "4,800")
	b.press("Open the series")
	b.inspect("lab-series")

	b.press("Backtest a pattern")
	b.set("_field0", "hour_utc", "_op0", "in", "_value0", "12, 13", "_field2", "rsi_14", "_op2", "between", "_value2", "10, 90", "_max_holding_bars", "3")
	b.press("Run backtest")
	assert.Contains(t, b.text("//main"), "long when hour_utc in [12, 13] and rsi_14 between [10, 90]; stop 1.5 ATR, target 3 ATR, at most 3 bars")
	b.inspect("lab-backtest")

	// The model holds each generation back until the page has shown the one before.
	next := make(chan claudetest.Reply)
	held := func(w http.ResponseWriter, r *http.Request) {
		select {
		case reply := <-next:
			reply(w, r)
		case <-r.Context().Done():
		}
	}
	start := func(generations string) {
		b.open(owner.URL + "/t/" + owner.Team + "/lab/runs/new")
		b.set("generator", "claude", "generations", generations, "population_size", "4")
		b.press("Start run")
	}
	model.Queue(held, held, held, held)
	start("2")
	next <- proposing(12, 3, 13, 20)
	b.text(`//p[.="Running: 1 of 2 generations done."]`)
	b.inspect("lab-running")
	b.load(func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		next <- proposing(11, 7)
		return chromedp.Void{}, nil
	})
	assert.Contains(t, b.text(`//*[@aria-label="Graduates"]`), "hour_utc = 12")
	b.inspect("lab-run")

	b.press("long when hour_utc = 3; at most 3 bars")
	b.inspect("lab-pattern")
	b.press("Add lesson")
	assert.Contains(t, b.text("//main"), "On synthetic PLANTED 1h bars, this pattern was eliminated")
	b.press("A pattern in the lab")
	b.press("Open in the editor")
	b.press("Run backtest")
	assert.Contains(t, b.text("//main"), "long when hour_utc = 3; at most 3 bars")

	start("3")
	next <- proposing(12)
	b.text(`//p[.="Running: 1 of 3 generations done."]`)
	inTab(b, chromedp.Click(`//button[@type="button" and normalize-space()="Cancel run"]`))
	b.press("Cancel run")
	assert.Contains(t, b.text("//main"), "Cancelled after 1 of 3 generations")
	b.press("All runs")
	b.inspect("lab-runs")
	b.press("Series")
	b.inspect("lab")
}
